// Functions that stand out: those that match the search, or the one that was picked in the table.
import { firstAbove } from "./numbers.js";

export const mostHits = 999;

export class Marks {
    /** @param {import("./selection.js").Selection} selection @param {Uint8Array} names 1 for each marked name. */
    constructor(selection, names) {
        const { tree, width } = selection;
        this.names = names;
        /** For each node: whether it is marked or lies under a mark, and whether it is marked or leads to a mark. */
        this.under = new Uint8Array(tree.size);
        this.over = new Uint8Array(tree.size);
        /** Nested marks count once. */
        this.total = 0;
        for (const node of tree.outermost((name) => names[name] === 1)) {
            this.total += width.total[node];
            this.under.fill(1, node, tree.end[node]);
        }
        for (let node = tree.size - 1; node > 0; node--) {
            if (names[tree.name[node]] && width.total[node] > 0) this.over[node] = 1;
            this.over[tree.parent[node]] |= this.over[node];
        }
    }

    /** Whether this box, or one that grows from it, is marked. @param {import("./box.js").Box} box */
    within(box) {
        const marked = box.upward ? this.under : this.over;
        return box.nodes.some((node) => marked[node] === 1);
    }

    /** The widest of the outermost marked boxes above `root`, widest first. @param {import("./box.js").Box} root */
    boxes(root) {
        const hits = [];
        const waiting = [root];
        const totals = [root.total];
        for (let box; hits.length < mostHits && (box = waiting.pop());) {
            totals.pop();
            if (box !== root && this.names[box.name]) {
                hits.push(box);
                continue;
            }
            for (const child of box.children().toReversed()) {
                if (!this.within(child)) continue;
                const place = firstAbove(totals, child.total);
                waiting.splice(place, 0, child);
                totals.splice(place, 0, child.total);
            }
        }
        return hits;
    }
}

/**
 * A query without capitals ignores case. One that is no regular expression, such as `operator(`, is plain text.
 * @param {string[]} names
 * @param {string} query
 */
export function matchingNames(names, query) {
    const flags = /\p{Lu}/u.test(query.replace(/\\./g, "")) ? "" : "i";
    let pattern;
    try {
        pattern = new RegExp(query, flags);
    } catch {
        pattern = new RegExp(query.replace(/\W/g, "\\$&"), flags);
    }
    return Uint8Array.from(names, (name, id) => +(id > 0 && (name === query || pattern.test(name))));
}
