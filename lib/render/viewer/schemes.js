// What a box's colour stands for, and the legend that says so.
import { clamp } from "./numbers.js";
import { percent, ratioText } from "./words.js";

/**
 * @typedef {import("./box.js").Box} Box
 * @typedef {import("./selection.js").Selection} Selection
 *
 * @typedef {object} Scheme
 * @property {(box: Box) => string} color
 * @property {import("./payload.js").Key[]} keys
 * @property {{low: string, high: string, colors: string[]}} [scale]
 * @property {(box: Box) => string} [figure] What a wide box says in place of its share.
 * @property {(box: Box) => number[]} [states] Each state's part of the box.
 */

/** @param {string[]} colors @param {number} position From 0 to 1. */
function colorAt(colors, position) {
    return colors[Math.round(clamp(position, 0, 1) * (colors.length - 1))];
}

/** @param {Selection} selection @returns {Scheme} */
function byOwner({ profile }) {
    return { color: (box) => profile.functionOf(box.frame).color, keys: profile.head.keys.code };
}

/** @param {Selection} selection @returns {Scheme} */
function byPackage({ profile }) {
    const keys = profile.head.keys.packages;
    return { color: (box) => keys[profile.functionOf(box.frame).package].color, keys };
}

/** @param {Selection} selection @returns {Scheme} */
function byValue(selection) {
    const colors = selection.profile.head.scales.value;
    const { self } = selection.byName();
    const most = self.reduce((a, b) => Math.max(a, b), 0);
    return {
        color: (box) => colorAt(colors, most > 0 ? Math.sqrt(self[box.name] / most) : 0),
        keys: [],
        scale: { low: "0%", high: `${percent(most, selection.total)} in the function itself`, colors },
    };
}

/** @param {Selection} selection @returns {Scheme} */
function byState(selection) {
    const keys = selection.profile.head.keys.states;
    const sums = keys.map((_, state) => selection.inState(state));
    const states = (/** @type {Box} */ box) => sums.map((each) => box.sum(each));
    const color = (/** @type {Box} */ box) => {
        const parts = states(box);
        return keys[parts.indexOf(Math.max(...parts))].color;
    };
    return { color, states, keys: keys.filter((_, state) => sums[state].total[0] > 0) };
}

/** @param {Selection} selection @returns {Scheme} */
function byRatio(selection) {
    const { ratio: scale, scales } = selection.profile.head;
    const { low = 1, high = 1 } = scale ?? {};
    const color = (/** @type {Box} */ box) => {
        const ratio = selection.ratio((sums) => box.sum(sums));
        return ratio === null ? scales.unsure : colorAt(scales.ratio, Math.log(ratio / low) / Math.log(high / low));
    };
    return {
        color,
        figure: (box) => {
            const ratio = selection.ratio((sums) => box.sum(sums));
            return ratio === null ? "" : ratioText(ratio);
        },
        keys: [{ name: "too few samples", color: scales.unsure }],
        scale: { low: ratioText(low), high: ratioText(high), colors: scales.ratio },
    };
}

/** @param {Selection} selection @returns {Scheme} */
function byChange({ profile }) {
    const { scales } = profile.head;
    return {
        color: (box) => changeOfBox(box)?.color ?? scales.unsure,
        figure: (box) => {
            const change = changeOfBox(box);
            return change && !change.noise ? change.relative : "";
        },
        keys: [{ name: "within noise", color: scales.unsure }],
        scale: { low: "shrank", high: "grew", colors: scales.diff },
    };
}

/** @param {Selection} selection @param {number} name */
export function changeOfName({ profile, tree }, name) {
    return tree.changes && profile.texts.changes[tree.changes.ofName[name]];
}

/** Verdicts exist for whole stacks and for functions. A box that merges stacks gets its function's. @param {Box} box */
export function changeOfBox({ graph: { selection, kind }, node, name }) {
    const { profile, tree } = selection;
    if (kind !== "top down") return changeOfName(selection, name);
    return tree.changes && profile.texts.changes[tree.changes.ofNode[node]];
}

/** @type {Record<string, (selection: Selection) => Scheme>} */
export const schemes = {
    owner: byOwner,
    package: byPackage,
    value: byValue,
    state: byState,
    ratio: byRatio,
    change: byChange,
};
