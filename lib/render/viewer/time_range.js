// Clips samples and step runs to a time range. model/time_range.cpp has the same rules, and both are tested against
// tests/analysis/time_ranges.txt.
import { clamp } from "./numbers.js";

/** @typedef {import("./numbers.js").Span} Span */

/**
 * A range that starts at 0 includes what a rotated file holds from before its start.
 * @param {Span | null} range
 * @returns {Span}
 */
export function getRangeBounds(range) {
    return [range?.[0] || -Infinity, range?.[1] ?? Infinity];
}

/**
 * The fraction of the interval from `start` to `end` that lies between `from` and `to`. It is 0 or 1 for an instant.
 * @param {number} start @param {number} end @param {number} from @param {number} to
 */
export function getOverlapFraction(start, end, from, to) {
    if (start === end) return +(from <= start && start < to);
    return Math.max(0, Math.min(end, to) - Math.max(start, from)) / (end - start);
}

/**
 * Returns the part of each step run that lies in `range`. `run` is its index in `profile.steps`.
 * @param {import("./profile.js").Profile} profile
 * @param {Span | null} range
 */
export function clipStepRuns(profile, range) {
    const { steps, runEnds, head } = profile;
    const [from, to] = getRangeBounds(range);
    /** @type {number[][]} */
    const runsByThread = head.threads.map(() => []);
    steps.thread.forEach((thread, run) => runsByThread[thread].push(run));

    return [...steps.start.keys()].flatMap((run) => {
        const fraction = getOverlapFraction(steps.start[run], runEnds[run], from, to);
        if (fraction === 0) return [];
        const selfFraction = getSelfFraction(profile, run, runsByThread[steps.thread[run]], [from, to]);
        return {
            run,
            start: Math.max(steps.start[run], from),
            end: Math.min(runEnds[run], to),
            duration: Math.round(steps.duration[run] * fraction),
            self: Math.round(steps.self[run] * selfFraction),
            count: Math.max(Math.round(steps.count[run] * fraction), Math.min(steps.count[run], 1)),
        };
    });
}

/**
 * The fraction of the self time of `run` that lies in the range. It is distributed over the time that no child covers.
 * @param {import("./profile.js").Profile} profile
 * @param {number} run
 * @param {number[]} threadRuns All runs on its thread.
 * @param {Span} bounds
 */
function getSelfFraction({ steps, runEnds, head }, run, threadRuns, [from, to]) {
    const [start, end] = [steps.start[run], runEnds[run]];
    const fraction = getOverlapFraction(start, end, from, to);
    if (fraction === 1 || steps.count[run] !== 1) return fraction;
    const { row } = head.contexts[steps.context[run]];
    let uncovered = steps.duration[run];
    let uncoveredInRange = uncovered * fraction;
    for (const child of threadRuns) {
        if (head.stepRows[head.contexts[steps.context[child]].row ?? -1]?.parent !== row) continue;
        const [childStart, childEnd, duration] = [steps.start[child], runEnds[child], steps.duration[child]];
        uncovered -= duration * getOverlapFraction(childStart, childEnd, start, end);
        uncoveredInRange -=
            duration * getOverlapFraction(childStart, childEnd, Math.max(start, from), Math.min(end, to));
    }
    return uncovered > 0 ? clamp(uncoveredInRange / uncovered, 0, 1) : fraction;
}
