// Lays out each thread's samples on the time axis. Their intervals can overlap or leave small gaps, and boxes must not.

// Timers jitter, and threads are preempted. A gap is closed if it is at most `maxGapFactor` times the thread's median
// sample spacing. That spacing is long for a thread that mostly sleeps, so the gap is also limited in nanoseconds.
const maxGapFactor = 2;
const maxGapNanoseconds = 50e6;

/**
 * @typedef {object} SampleLayout
 * @property {Float64Array} starts NaN for a sample that is not drawn.
 * @property {Float64Array} ends
 * @property {Int32Array} previous The index of the preceding drawn sample on the same thread, or -1.
 * @property {Int32Array} lastOfThread The index of each thread's last drawn sample, or -1.
 */

/** @param {import("./profile.js").Profile} profile @returns {SampleLayout} */
export function layOutSamples(profile) {
    const layout = closeGaps(profile);
    for (const last of layout.lastOfThread) resolveOverlaps(layout, last, profile.samples.values[0]);
    return layout;
}

/** @param {import("./profile.js").Profile} profile @returns {SampleLayout} */
function closeGaps(profile) {
    const { head, size, time, durations, samples } = profile;
    const [weights] = samples.values;
    const isSampled = head.timed && !head.traced;
    const spacings = getMedianSpacings(profile);
    const starts = new Float64Array(size).fill(NaN);
    const ends = time.slice();
    const previous = new Int32Array(size);
    const lastOfThread = new Int32Array(head.threads.length).fill(-1);
    // For each thread, the last sample whose timestamp is before the current one.
    const earlierOfThread = lastOfThread.slice();
    for (let i = 0; i < size; i++) {
        // Unsampled time has no stack to draw.
        if (weights[i] <= 0 || (isSampled && samples.hits[i] === 0)) continue;
        const thread = samples.thread[i];
        previous[i] = lastOfThread[thread];
        lastOfThread[thread] = i;
        if (previous[i] >= 0 && time[previous[i]] < time[i]) earlierOfThread[thread] = previous[i];
        const earlier = earlierOfThread[thread];
        const earlierTime = earlier >= 0 ? time[earlier] : -Infinity;

        const instantWidth = Math.min(spacings[thread], maxGapNanoseconds);
        starts[i] = time[i] - (durations[i] || Math.min(instantWidth, time[i] - earlierTime));
        const period = head.metrics[0].period * profile.lengthOfWeight;
        const maxGap = Math.max(maxGapFactor * period, Math.min(maxGapFactor * spacings[thread], maxGapNanoseconds));
        const gap = starts[i] - earlierTime;
        if (!isSampled || gap <= 0 || gap > maxGap) continue;
        // A wait lasts beyond the last poll that saw it, so the gap after it is not running code.
        if (samples.state[earlier] === 0) starts[i] = earlierTime;
        else ends[earlier] = starts[i];
    }
    return { starts, ends, previous, lastOfThread };
}

/**
 * Samples that mostly overlap, as in a merged timeline, divide their common interval by weight. A smaller overlap is
 * removed from the earlier sample.
 * @param {SampleLayout} layout
 * @param {number} last The index of one thread's last sample.
 * @param {Float64Array} weights
 */
function resolveOverlaps({ starts, ends, previous }, last, weights) {
    for (let i = last, start = Infinity; i >= 0;) {
        const end = Math.min(ends[i], start);
        start = starts[i];
        let totalWeight = weights[i];
        let next = previous[i];
        for (; next >= 0 && (starts[next] + ends[next]) / 2 > start; next = previous[next]) {
            start = Math.min(start, starts[next]);
            totalWeight += weights[next];
        }
        for (let position = end; i !== next; i = previous[i]) {
            ends[i] = position;
            starts[i] = position -= (end - start) * (weights[i] / totalWeight);
        }
    }
}

/** For each thread, among its first samples. @param {import("./profile.js").Profile} profile */
function getMedianSpacings({ size, time, samples, head }) {
    const lastTimes = new Float64Array(head.threads.length).fill(NaN);
    /** @type {number[][]} */
    const spacings = head.threads.map(() => []);
    for (let i = 0; i < size; i++) {
        const thread = samples.thread[i];
        if (samples.values[0][i] <= 0 || spacings[thread].length >= 500) continue;
        if (time[i] > lastTimes[thread]) spacings[thread].push(time[i] - lastTimes[thread]);
        lastTimes[thread] = time[i];
    }
    return spacings.map((each) => each.sort((a, b) => a - b)[each.length >> 1] ?? 1000);
}
