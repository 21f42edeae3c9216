// The unpacked profile: its tables, its samples and their places in time.
import { unpackTable } from "./payload.js";
import { amount, nanosecondsIn, percent } from "./words.js";

export class Profile {
    /** @type {Promise<Record<"back" | "frame", Uint32Array>> | undefined} */
    #sites;

    /**
     * @param {import("./payload.js").Head} head
     * @param {Awaited<ReturnType<typeof import("./payload.js").unpackHead>>} unpacked
     */
    constructor(head, { texts, frames, samples, steps }) {
        this.head = head;
        this.names = head.names;
        this.texts = texts;
        this.frames = frames;
        this.samples = samples;
        this.steps = steps;
        this.size = samples.stack.length;
        this.nameOfFrame = frames.function.map((id) => texts.functions[id].name);

        /** Where each sample ends. Without times, a thread's samples lie end to end, as long as they are heavy. */
        this.time = head.timed
            ? runningTimes(samples.pause, head.timeOrigin)
            : runningWeights(samples, head.threads.length);
        /** The length of the interval that ends at each sample's time; 0 for an instant. */
        this.durations = head.timed ? samples.duration : samples.values[0];
        /** The last end of each step run. */
        this.runEnds = steps.start.map((start, run) => start + Math.max(steps.duration[run] + steps.idleTime[run], 0));
        this.timeUnit = head.timed ? "nanoseconds" : head.metrics[0].unit;
        /** How much of the axis a weight of 1 covers; 0 if weights are not of its kind. */
        this.lengthOfWeight = head.timed ? nanosecondsIn(head.metrics[0].unit) : 1;
        let end = head.timed ? head.duration : 0;
        for (let i = 0; i < this.size; i++) if (this.time[i] > end) end = this.time[i];
        if (head.timed) end = this.runEnds.reduce((latest, runEnd) => Math.max(latest, runEnd), end);
        this.timeEnd = end || 1;
    }

    /** @param {number} frame */
    functionOf(frame) {
        return this.texts.functions[this.frames.function[frame]];
    }

    /** @param {number} value */
    amount(value, metric = 0) {
        const { unit, factor, asShare } = this.head.metrics[metric];
        return asShare ? percent(value * factor, 1) : amount(value * factor, unit);
    }

    /** Unpacked only when someone asks for lines. */
    sites() {
        return this.head.sites && (this.#sites ??= unpackTable(this.head.sites, Uint32Array));
    }
}

/** @param {Float64Array} pauses Microseconds since the sample before. @param {number} origin */
function runningTimes(pauses, origin) {
    const times = new Float64Array(pauses.length);
    for (let i = 0, time = origin; i < pauses.length; i++) times[i] = time += pauses[i] * 1000;
    return times;
}

/** @param {{thread: Uint32Array, values: Float64Array[]}} samples @param {number} threads */
function runningWeights({ thread, values: [weights] }, threads) {
    const ends = new Float64Array(threads);
    const places = new Float64Array(thread.length);
    for (let i = 0; i < thread.length; i++) places[i] = ends[thread[i]] += weights[i];
    return places;
}
