// The flame chart of one thread. A box is an unbroken run of samples that share its stack.
import { clamp, firstAbove } from "./numbers.js";

/**
 * @typedef {import("./lanes.js").Lane} Lane
 *
 * @typedef {object} Cell A sample, or the samples that share one narrow stretch of the screen.
 * @property {number} left
 * @property {number} right
 * @property {number} node The stack of the sample in its middle.
 * @property {number} state
 * @property {number} busy The share of that sample's stretch that its weight accounts for.
 * @property {number} lowest The least and the greatest of its nodes: a box covers the cell if it holds both.
 * @property {number} highest
 */

const narrowestCell = 2;

/**
 * @param {Lane} lane
 * @param {import("./numbers.js").Span} span
 * @param {number} width
 * @param {import("./profile.js").Profile} profile
 */
export function cellsOf({ starts, ends, nodes, samples }, [from, to], width, profile) {
    const { state: states, values } = profile.samples;
    const scale = width / (to - from);
    /** @type {Cell[]} */
    const cells = [];
    for (let first = firstAbove(ends, from); first < ends.length && starts[first] < to;) {
        const start = Math.max(starts[first], from);
        // A wide sample keeps a cell of its own.
        const end = firstAbove(ends, start + narrowestCell / scale, first + 1);
        let lowest = nodes[first];
        let highest = lowest;
        for (let i = first + 1; i < end; i++) {
            if (nodes[i] < lowest) lowest = nodes[i];
            if (nodes[i] > highest) highest = nodes[i];
        }
        const middle = clamp(firstAbove(ends, (start + ends[end - 1]) / 2, first), first, end - 1);
        const [left, right] = [(start - from) * scale, (Math.min(ends[end - 1], to) - from) * scale];
        const length = values[0][samples[middle]] * profile.lengthOfWeight;
        const busy = length > 0 ? Math.min(length / (ends[middle] - starts[middle]), 1) : 1;
        cells.push({ left, right, node: nodes[middle], state: states[samples[middle]], busy, lowest, highest });
        first = end;
    }
    return cells;
}

/**
 * Calls `draw` for each box between two depths, with its first cell and the one past its last.
 * @param {Cell[]} cells
 * @param {import("./tree.js").Tree} tree
 * @param {import("./numbers.js").Span} depths
 * @param {(node: number, first: number, end: number) => void} draw
 */
export function forEachRun(cells, { parent, depth, end }, [shallowest, deepest], draw) {
    /** The boxes that reach the cell before, from the root on, and the cells where they began. @type {number[]} */
    const open = [];
    /** @type {number[]} */
    const firsts = [];
    /** @type {number[]} */
    const opening = [];
    for (let i = 0; i <= cells.length; i++) {
        const last = i > 0 ? cells[i - 1] : null;
        const cell = i < cells.length ? cells[i] : null;
        const touches = last && cell && cell.left - last.right < 1;
        const lowest = touches ? Math.min(last.lowest, cell.lowest) : -1;
        const highest = touches ? Math.max(last.highest, cell.highest) : -1;
        while (open.length > 0) {
            const node = open[open.length - 1];
            if (node <= lowest && highest < end[node]) break;
            open.pop();
            draw(node, /** @type {number} */ (firsts.pop()), i);
        }
        if (!cell) break;
        for (let node = cell.node; depth[node] >= shallowest + open.length; node = parent[node]) {
            if (depth[node] <= deepest) opening.push(node);
        }
        for (; opening.length > 0; firsts.push(i)) open.push(/** @type {number} */ (opening.pop()));
    }
}

/**
 * The first sample of the run around a sample, and the one past its last.
 * @param {Lane} lane
 * @param {number} index
 * @param {(node: number) => boolean} holds Whether a sample with this stack belongs to it.
 * @param {number} slack The longest pause that does not break it.
 */
export function runAround({ starts, ends, nodes }, index, holds, slack) {
    let [first, end] = [index, index + 1];
    while (first > 0 && holds(nodes[first - 1]) && starts[first] - ends[first - 1] <= slack) first--;
    while (end < nodes.length && holds(nodes[end]) && starts[end] - ends[end - 1] <= slack) end++;
    return [first, end];
}
