// A call tree in preorder: the nodes below `node` are those from `node + 1` up to `end[node]`.
import { unpackTable } from "./payload.js";

export class Tree {
    /**
     * @param {import("./profile.js").Profile} profile
     * @param {Record<"depth" | "frame" | "nodeOfStack", Uint32Array>} columns
     * @param {Record<"ofNode" | "ofName", Uint32Array>} [changes]
     * @param {import("./payload.js").Packed} [siteOfStack]
     */
    constructor(profile, { depth, frame, nodeOfStack }, changes, siteOfStack) {
        const size = depth.length;
        const parent = new Uint32Array(size);
        const end = new Uint32Array(size);
        const name = new Uint32Array(size);
        const lastAtDepth = [0];
        for (let node = 1; node < size; node++) {
            parent[node] = lastAtDepth[depth[node] - 1];
            lastAtDepth[depth[node]] = node;
            name[node] = profile.nameOfFrame[frame[node]];
        }
        for (let node = size - 1; node >= 0; node--) {
            end[node] ||= node + 1;
            end[parent[node]] ||= end[node];
        }

        this.size = size;
        this.height = lastAtDepth.length;
        this.depth = depth;
        this.frame = frame;
        this.parent = parent;
        this.end = end;
        this.name = name;
        this.nodeOfStack = nodeOfStack;
        this.siteOfStack = siteOfStack;
        this.changes = changes;
    }

    /** The nodes from the root's child down to `node`. @param {number} node */
    path(node) {
        const nodes = [];
        for (; node !== 0; node = this.parent[node]) nodes.push(node);
        return nodes.reverse();
    }

    /** The nodes with a wanted name that lie under no other such node. @param {(name: number) => boolean} wanted */
    outermost(wanted) {
        const nodes = [];
        for (let node = 1; node < this.size;) {
            if (wanted(this.name[node])) {
                nodes.push(node);
                node = this.end[node];
            } else {
                node++;
            }
        }
        return nodes;
    }
}

/** @param {import("./profile.js").Profile} profile @param {import("./payload.js").PackedTree} packed */
export async function unpackTree(profile, { siteOfStack, changes, ...columns }) {
    const verdicts = changes && (await unpackTable(changes, Uint32Array));
    return new Tree(profile, await unpackTable(columns, Uint32Array), verdicts, siteOfStack);
}
