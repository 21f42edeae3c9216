// A function's time for each of its source lines.
import { unpack } from "./payload.js";

/** @typedef {{file: string, line: number, self: number, total: number}} SourceLine */

/** @type {WeakMap<import("./tree.js").Tree, Promise<Uint32Array>>} */
const sitesOfTrees = new WeakMap();

/**
 * In the order of the source. A line counts once for each sample, however often a recursion passes it.
 * @param {import("./selection.js").Selection} selection
 * @param {number[]} nodes The function's nodes that count.
 */
export async function sourceLines({ profile, tree, weightOfStack }, nodes) {
    const sites = await profile.sites();
    if (!sites || !tree.siteOfStack) return [];
    const unpacking = sitesOfTrees.get(tree) ?? unpack(tree.siteOfStack, Uint32Array);
    sitesOfTrees.set(tree, unpacking);
    const siteOfStack = await unpacking;

    const counts = new Uint8Array(tree.size);
    const within = new Uint8Array(tree.size);
    for (const node of nodes) {
        counts[node] = 1;
        if (!within[node]) within.fill(1, node, tree.end[node]);
    }

    /** @type {Map<string, SourceLine & {lastStack: number}>} */
    const lines = new Map();
    /** @type {(SourceLine & {lastStack: number})[]} */
    const lineOfFrame = [];
    const lineAt = (/** @type {number} */ frame) => {
        const { file = "" } = profile.functionOf(frame);
        const line = profile.frames.line[frame];
        const key = `${line} ${file}`;
        const entry = lines.get(key) ?? { file, line, self: 0, total: 0, lastStack: -1 };
        lines.set(key, entry);
        return entry;
    };
    weightOfStack.forEach((weight, stack) => {
        const leaf = tree.nodeOfStack[stack];
        // A stack's sites and its nodes run in step.
        for (let node = leaf, site = siteOfStack[stack]; weight > 0 && within[node]; node = tree.parent[node]) {
            if (counts[node]) {
                const entry = (lineOfFrame[sites.frame[site]] ??= lineAt(sites.frame[site]));
                if (node === leaf) entry.self += weight;
                if (entry.lastStack !== stack) entry.total += weight;
                entry.lastStack = stack;
            }
            site -= sites.back[site];
        }
    });
    return [...lines.values()].sort((a, b) => a.file.localeCompare(b.file) || a.line - b.line);
}
