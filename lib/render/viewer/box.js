// The boxes of a graph. A box merges nodes of the call tree, and finds its children only when they are first drawn, so
// that merging from the leaves or around one function costs no more than the screen shows.

/**
 * @typedef {object} Graph
 * @property {import("./selection.js").Selection} selection
 * @property {"top down" | "from leaves" | "callers" | "callees"} kind
 * @property {boolean} leftHeavy
 */

export class Box {
    /** @type {Box[] | undefined} */
    #children;

    /**
     * @param {Graph} graph
     * @param {Box | null} parent
     * @param {number[]} nodes They share a name.
     * @param {number[]} origins For each of `nodes`, the node whose weight came to it: itself, or one that it calls.
     */
    constructor(graph, parent, nodes, origins = nodes) {
        const { tree, width } = graph.selection;
        const weights = graph.kind === "from leaves" ? width.self : width.total;
        let total = 0;
        let heaviest = 0;
        for (let i = 0; i < origins.length; i++) {
            total += weights[origins[i]];
            if (weights[origins[i]] > weights[origins[heaviest]]) heaviest = i;
        }

        this.graph = graph;
        this.parent = parent;
        this.nodes = nodes;
        this.origins = origins;
        /** @type {number} */
        this.depth = parent ? parent.depth + 1 : 0;
        /** The heaviest of `nodes`, which stands for them all. */
        this.node = nodes[heaviest] ?? 0;
        this.name = tree.name[this.node];
        this.frame = tree.frame[this.node];
        this.total = total;
        /** The weight to its left. */
        this.start = 0;
    }

    /** Whether its children are its callers. */
    get upward() {
        return this.graph.kind === "from leaves" || this.graph.kind === "callers";
    }

    /** Its part of other sums than the widths. @param {import("./selection.js").Sums} sums */
    sum(sums, own = this.graph.kind === "from leaves") {
        const values = own ? sums.self : sums.total;
        let sum = 0;
        for (const node of this.origins) sum += values[node];
        return sum;
    }

    children() {
        if (this.#children) return this.#children;
        const children = this.upward ? this.#callers() : this.#callees();
        children.sort((a, b) => (this.graph.leftHeavy && b.total - a.total) || a.name - b.name);
        let start = this.start;
        for (const child of children) {
            child.start = start;
            start += child.total;
        }
        return (this.#children = children);
    }

    /** From the root's child down to this box. */
    path() {
        const boxes = [];
        for (let box = /** @type {Box} */ (this); box.parent; box = box.parent) boxes.push(box);
        return boxes.reverse();
    }

    /** The box at the end of a path of names, or the last one on the way that exists. @param {number[]} names */
    find(names) {
        let box = /** @type {Box} */ (this);
        for (const name of names) {
            const child = box.children().find((each) => each.name === name);
            if (!child) break;
            box = child;
        }
        return box;
    }

    /**
     * The box at a place and a depth, if it is no narrower than `least`.
     * @param {number} place
     * @param {number} depth
     * @param {number} least
     */
    at(place, depth, least) {
        /** @type {Box | undefined} */
        let box = this;
        while (box && box.total >= least && box.depth < depth) {
            box = box.children().find((child) => place >= child.start && place < child.start + child.total);
        }
        return box && box.total >= least && box.total > 0 ? box : null;
    }

    #callees() {
        const { tree, width } = this.graph.selection;
        const callees = [];
        for (const node of this.nodes) {
            for (let child = node + 1; child < tree.end[node]; child = tree.end[child]) {
                if (width.total[child] > 0) callees.push(child);
            }
        }
        if (this.nodes.length === 1) return callees.map((node) => new Box(this.graph, this, [node]));
        return this.#merged(callees, callees);
    }

    #callers() {
        const { parent } = this.graph.selection.tree;
        const isRootOfLeaves = this.graph.kind === "from leaves" && !this.parent;
        return this.#merged(isRootOfLeaves ? this.origins : this.nodes.map((node) => parent[node]), this.origins);
    }

    /** @param {number[]} nodes @param {number[]} origins */
    #merged(nodes, origins) {
        const { name } = this.graph.selection.tree;
        /** @type {Map<number, [number[], number[]]>} */
        const groups = new Map();
        for (let i = 0; i < nodes.length; i++) {
            if (nodes[i] === 0) continue;
            const group = groups.get(name[nodes[i]]);
            if (group) {
                group[0].push(nodes[i]);
                group[1].push(origins[i]);
            } else {
                groups.set(name[nodes[i]], [[nodes[i]], [origins[i]]]);
            }
        }
        return Array.from(groups.values(), (group) => new Box(this.graph, this, group[0], group[1]));
    }
}

/** @param {Graph} graph @param {number} name The function whose callers or callees it shows. */
export function rootBox(graph, name = 0) {
    const { tree, width } = graph.selection;
    if (graph.kind === "top down") return new Box(graph, null, [0]);
    if (graph.kind === "from leaves") {
        const leaves = [];
        for (let node = 0; node < tree.size; node++) if (width.self[node] > 0) leaves.push(node);
        return new Box(
            graph,
            null,
            leaves.map(() => 0),
            leaves,
        );
    }
    return new Box(
        graph,
        null,
        tree.outermost((id) => id === name).filter((node) => width.total[node] > 0),
    );
}

/** One node and its callers as boxes, with no place in a graph. @param {Graph} graph @param {number} node */
export function boxOfNode(graph, node) {
    return graph.selection.tree.path(node).reduce((box, next) => new Box(graph, box, [next]), rootBox(graph));
}
