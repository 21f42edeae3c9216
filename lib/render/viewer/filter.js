// Which samples the chosen thread, step, label, state and time range leave.
import { getOverlapFraction, getRangeBounds } from "./time_range.js";

export const offCpu = "off CPU";

export class Filter {
    /**
     * @param {import("./profile.js").Profile} profile
     * @param {Pick<import("./state.js").State, "thread" | "step" | "label" | "state">} choice
     */
    constructor(profile, { thread, step, label, state }) {
        const { threads, contexts, keys } = profile.head;
        this.profile = profile;
        this.keepsAll = !(thread || step || label || state);
        this.threads = Uint8Array.from(threads, (each) => +(!thread || thread === each.name || thread === each.label));
        this.contexts = Uint8Array.from(
            contexts,
            (each) => +((!step || each.steps.includes(step)) && (!label || each.labels.includes(label))),
        );
        this.states = Uint8Array.from(keys.states, ({ name }, index) => {
            return +(!state || state === name || (state === offCpu && index > 0));
        });
    }

    /** @param {number} sample */
    keeps(sample) {
        const { thread, context, state } = this.profile.samples;
        return (this.threads[thread[sample]] & this.contexts[context[sample]] & this.states[state[sample]]) !== 0;
    }

    /** @param {number} run Of a step. */
    keepsRun(run) {
        const { thread, context } = this.profile.steps;
        return (this.threads[thread[run]] & this.contexts[context[run]]) !== 0;
    }

    /**
     * How much of each sample counts, from 0 to 1; nothing if all of them do.
     * @param {import("./numbers.js").Span | null} range
     */
    shares(range) {
        if (this.keepsAll && !range) return null;
        const { size, time, durations } = this.profile;
        const [from, to] = getRangeBounds(range);
        const shares = new Float64Array(size);
        for (let i = 0; i < size; i++) {
            if (this.keeps(i)) shares[i] = getOverlapFraction(time[i] - durations[i], time[i], from, to);
        }
        return shares;
    }
}
