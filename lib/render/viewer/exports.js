// Saves what the filters leave, with the frames that are shown, as folded text or for speedscope.
import { element } from "./dom.js";
import { nanosecondsIn } from "./words.js";

/** @typedef {import("./scene.js").Scene} Scene */

/** @param {Scene} scene @returns {string[]} */
function foldedLines({ profile, tree, selection }) {
    const { diff, imported, metrics } = profile.head;
    const period = metrics[selection.metric].period || 1;
    const sides = diff ? [selection.values(1), selection.values(0)] : [selection.width];
    // The format has no escapes, and a number after a space would be read as a count.
    const names = profile.names.map((name) =>
        name.replaceAll(";", ":").replace(/^# | (?=[\d.]+$)/g, (at) => at.replace(" ", "_")),
    );
    // Where all lines have one leaf, or a name had to change, only a tab tells a diff's first count from a name.
    const leaves = new Set(tree.name.filter((_, node) => sides.some(({ self }) => self[node] > 0)));
    const separator = diff && (leaves.size < 2 || names.some((name, id) => name !== profile.names[id])) ? "\t" : " ";
    const paths = ["[unknown]"];
    const lines = [];
    // As in formats/folded_writer.cpp, wick's own counts are rounded to whole periods, with a carry.
    const roundsCounts = !imported && !diff && metrics[selection.metric].period > 0;
    const totalCount = sides[0].self.reduce((sum, value) => sum + value, 0) / period;
    let carry = totalCount < 0.5 ? 0.5 - totalCount / 2 : 0;
    for (let node = 0; node < tree.size; node++) {
        const depth = tree.depth[node];
        if (depth > 0) paths[depth] = (depth > 1 ? `${paths[depth - 1]};` : "") + names[tree.name[node]];
        const counts = sides.map(({ self }) => Number((self[node] / period).toFixed(6)));
        if (roundsCounts && counts[0] > 0) {
            carry += counts[0];
            counts[0] = Math.round(carry);
            carry -= counts[0];
        }
        if (counts.some((count) => count > 0)) lines.push(`${paths[depth]}${separator}${counts.join(" ")}\n`);
    }
    return lines;
}

/** One profile for each thread, or for each side of a diff. @param {Scene} scene @returns {string[]} */
function speedscopeParts({ profile, tree, selection }) {
    const { head, samples, names } = profile;
    const { unit } = head.metrics[selection.metric];
    const titles = head.diff ? ["After", "Before"] : head.threads.map(({ label }) => label);
    /** @type {{stacks: string[], weights: number[]}[]} */
    const groups = titles.map(() => ({ stacks: [], weights: [] }));
    /** @type {string[]} */
    const stackTexts = [];
    for (let i = 0; i < profile.size; i++) {
        const metric = head.diff ? +(samples.values[0][i] === 0) : selection.metric;
        const weight = samples.values[metric][i] * (selection.shares?.[i] ?? 1);
        if (weight <= 0) continue;
        const stack = samples.stack[i];
        const group = groups[head.diff ? metric : samples.thread[i]];
        group.stacks.push(
            (stackTexts[stack] ??= `[${
                tree
                    .path(tree.nodeOfStack[stack])
                    .map((node) => tree.name[node])
                    .join() || 0
            }]`),
        );
        group.weights.push(weight);
    }

    const frames = names.map((name, id) => {
        const { file, line } = profile.functionOf(selection.frameOfName(id));
        return { name: id ? name : "[unknown]", file, line };
    });
    const open = (/** @type {object} */ fields) => JSON.stringify(fields).slice(0, -1);
    const $schema = "https://www.speedscope.app/file-format-schema.json";
    // With these titles, it tells wick to read the two profiles as a diff rather than add them up.
    const exporter = head.diff ? "wick@viewer" : undefined;
    const parts = [open({ $schema, exporter, name: head.title, shared: { frames } }), ',"profiles":['];
    const filled = [...groups.keys()].filter((index) => head.diff || groups[index].weights.length > 0);
    for (const index of filled.length > 0 ? filled : [0]) {
        const { stacks, weights } = groups[index];
        const endValue = weights.reduce((a, b) => a + b, 0);
        const known = nanosecondsIn(unit) > 0 || unit === "bytes" ? unit : "none";
        const fields = { type: "sampled", name: titles[index], unit: known, startValue: 0, endValue, weights };
        parts.push(index > filled[0] ? "," : "", open(fields), ',"samples":[');
        for (let i = 0; i < stacks.length; i += 10_000) parts.push(i ? "," : "", stacks.slice(i, i + 10_000).join());
        parts.push("]}");
    }
    return [...parts, "]}\n"];
}

/** @param {Scene} scene @param {".folded" | ".speedscope.json"} extension */
export function download(scene, extension) {
    const parts = extension === ".folded" ? foldedLines(scene) : speedscopeParts(scene);
    const href = URL.createObjectURL(new Blob(parts, { type: "application/octet-stream" }));
    element("a", { href, download: scene.profile.head.fileName + extension }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
