// The choices that a profile offers for each part of the state.
import { offCpu } from "./filter.js";

/** @typedef {[value: string, text: string, hint?: string]} Choice */

/** @param {string} all @param {string[]} values @returns {Choice[]} */
function oneOf(all, values) {
    return [["", all], ...[...new Set(values)].sort().map((value) => /** @type {Choice} */ ([value, value]))];
}

/** @param {[boolean, ...Choice][]} entries Each starts with whether it is on offer. @returns {Choice[]} */
function offered(entries) {
    return entries.filter(([on]) => on).map(([, ...choice]) => choice);
}

/**
 * @param {import("./profile.js").Profile} profile
 * @returns {Partial<Record<import("./state.js").StateKey, Choice[]>>}
 */
export function choicesOf({ head, samples }) {
    // A diff's verdicts are about all its samples, so it has no filters.
    const { diff } = head;
    const contexts = diff ? [] : head.contexts;
    const threads = diff ? [] : head.threads.slice(1);
    const states = head.keys.states.filter((_, state) => !diff && state > 0 && samples.state.includes(state));
    const hasStates = states.length > 0 || head.defaults.color === "state";
    /** @type {Map<string, number>} */
    const namesakes = new Map();
    for (const { name } of threads) namesakes.set(name, (namesakes.get(name) ?? 0) + 1);
    const threadNames = threads.flatMap(({ name, label }) => (namesakes.get(name) === 1 ? [name] : [name, label]));

    return {
        view: offered([
            [true, "flame", "Flame", "All samples, merged by stack"],
            [!diff, "time", "Time order", "Each thread's samples as they came"],
            [true, "sandwich", "Sandwich", "One function's callers and callees"],
            [true, "sunburst", "Sunburst", "The merged stacks in rings"],
            [head.stepRows.length > 0, "steps", "Steps", "The exact times of the program's steps"],
        ]),
        measure: diff
            ? [
                  ["before", "Before"],
                  ["after", "After"],
                  ["change", "Change", "As wide as both sides together"],
              ]
            : head.metrics.map(({ name }, index) => [String(index), name, "Widths"]),
        shape: [
            ["flame", "Flame", "The root at the bottom"],
            ["icicle", "Icicle", "The root at the top"],
        ],
        order: [
            ["name", "By name"],
            ["heavy", "Left-heavy", "The widest box first"],
        ],
        direction: [
            ["down", "Top-down", "Merged from the root"],
            ["up", "From leaves", "Merged from the innermost function"],
        ],
        frames: offered([
            ["mine" in head.treeOf, "mine", "My code", "Your own functions alone; other time goes to its caller"],
            ["tidy" in head.treeOf, "tidy", "Tidy", "Without start-up code and call wrappers"],
            [true, "all", "All frames"],
        ]),
        recursion: [
            ["collapse", "Collapse recursion"],
            ["expand", "Show each level"],
        ],
        color: offered([
            [diff, "change", "change"],
            [Boolean(head.ratio), "ratio", head.ratio?.name ?? ""],
            [hasStates, "state", "thread state"],
            [true, "owner", head.byName ? "name" : "owner"],
            [true, "package", "package"],
            [!diff, "value", "value"],
        ]),
        thread: oneOf("All threads", threads.length > 1 ? threadNames : []),
        step: oneOf(
            "All steps",
            contexts.flatMap((context) => context.steps),
        ),
        label: oneOf(
            "All labels",
            contexts.flatMap((context) => context.labels),
        ),
        state: oneOf(
            "All states",
            states.length > 0 ? [offCpu, head.keys.states[0].name, ...states.map(({ name }) => name)] : [],
        ),
    };
}
