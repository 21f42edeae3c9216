// Each thread's samples in time order, with the stretch of the axis that each of them covers.
import { layOutSamples } from "./sample_layout.js";

/**
 * @typedef {object} Lane
 * @property {number} thread
 * @property {Uint32Array} samples
 * @property {Uint32Array} nodes
 * @property {Float64Array} starts
 * @property {Float64Array} ends
 * @property {number} total
 * @property {number} depth Of its deepest stack.
 * @property {number[][]} steps The runs of steps at each level of nesting, by their start.
 */

/**
 * The busiest thread comes first.
 * @param {import("./profile.js").Profile} profile
 * @param {import("./tree.js").Tree} tree
 * @param {import("./filter.js").Filter} filter
 */
export function lanesOf(profile, tree, filter) {
    const { head, size, samples } = profile;
    const [weights] = samples.values;
    const counts = new Uint32Array(head.threads.length);
    for (let i = 0; i < size; i++) counts[samples.thread[i]]++;

    /** @type {Lane[]} */
    const lanes = Array.from(counts, (count, thread) => {
        const [ids, nodes] = [new Uint32Array(count), new Uint32Array(count)];
        const [starts, ends] = [new Float64Array(count), new Float64Array(count)];
        return { thread, samples: ids, nodes, starts, ends, total: 0, depth: 0, steps: [] };
    });
    const running = new Float64Array(lanes.length);
    counts.fill(0);
    const layout = layOutSamples(profile);
    for (let i = 0; i < size; i++) {
        if (Number.isNaN(layout.starts[i]) || (!filter.keepsAll && !filter.keeps(i))) continue;
        const thread = samples.thread[i];
        const lane = lanes[thread];
        const at = counts[thread]++;
        const node = tree.nodeOfStack[samples.stack[i]];
        lane.samples[at] = i;
        lane.nodes[at] = node;
        lane.starts[at] = layout.starts[i];
        lane.ends[at] = layout.ends[i];
        lane.total += weights[i];
        if (samples.state[i] === 0) running[thread] += weights[i];
        if (tree.depth[node] > lane.depth) lane.depth = tree.depth[node];
    }
    for (const lane of lanes) {
        const count = counts[lane.thread];
        lane.samples = lane.samples.subarray(0, count);
        lane.nodes = lane.nodes.subarray(0, count);
        lane.starts = lane.starts.subarray(0, count);
        lane.ends = lane.ends.subarray(0, count);
    }
    if (head.timed) addSteps(lanes, profile, filter);
    return lanes
        .filter((lane) => lane.samples.length > 0 || lane.steps.length > 0)
        .sort((a, b) => running[b.thread] - running[a.thread] || b.total - a.total);
}

/**
 * @param {Lane[]} lanes By thread.
 * @param {import("./profile.js").Profile} profile
 * @param {import("./filter.js").Filter} filter
 */
function addSteps(lanes, { steps, head }, filter) {
    // The individual runs of a merged entry have no known start.
    const runs = [...steps.start.keys()].filter((run) => steps.count[run] === 1 && filter.keepsRun(run));
    for (const run of runs.sort((a, b) => steps.start[a] - steps.start[b])) {
        const levels = lanes[steps.thread[run]].steps;
        const depth = head.contexts[steps.context[run]].steps.length;
        while (levels.length < depth) levels.push([]);
        levels[depth - 1]?.push(run);
    }
}
