// The samples that the filters leave, summed for each node and for each function.

/** @typedef {{self: Float64Array, total: Float64Array}} Sums */

export class Selection {
    /** @type {Map<string, Sums>} */
    #byNode = new Map();
    /** @type {Map<Sums, Sums>} */
    #byName = new Map();
    /** @type {Uint32Array | undefined} */
    #frameOfName;

    /**
     * @param {import("./profile.js").Profile} profile
     * @param {import("./tree.js").Tree} tree
     * @param {Float64Array | null} shares See `Filter.shares`.
     * @param {number | "change"} measure The metric that gives widths. A change is as wide as both its sides.
     */
    constructor(profile, tree, shares, measure) {
        const { values } = profile.samples;
        this.profile = profile;
        this.tree = tree;
        this.shares = shares;
        this.metric = measure === "change" ? 0 : measure;
        this.weights = measure === "change" ? values[0].map((after, i) => after + values[1][i]) : values[measure];
        this.weightOfStack = this.#byStack(this.weights);
        this.width = this.#spread(this.weightOfStack);
        this.total = this.width.total[0];
        if (measure !== "change") this.#byNode.set(`value ${measure}`, this.width);
    }

    /** @param {number} value A width. */
    amount(value) {
        return this.profile.amount(value, this.metric);
    }

    /** @param {number} metric */
    values(metric) {
        return this.#sums(`value ${metric}`, () => this.profile.samples.values[metric]);
    }

    /** The observations in which a metric is not zero. */
    hits(metric = this.metric) {
        const { hits, values } = this.profile.samples;
        return this.#sums(`hits ${metric}`, () => hits.map((count, i) => (values[metric][i] === 0 ? 0 : count)));
    }

    /** The observations behind the total. */
    hitCount() {
        const { hits } = this.profile.samples;
        const { weights, shares } = this;
        let count = 0;
        for (let i = 0; i < hits.length; i++) if (weights[i] !== 0) count += shares ? hits[i] * shares[i] : hits[i];
        return count;
    }

    /** @param {number} state */
    inState(state) {
        const states = this.profile.samples.state;
        return this.#sums(`state ${state}`, () => this.weights.map((weight, i) => (states[i] === state ? weight : 0)));
    }

    /** The same sums by function. A recursive function counts once for each sample. @param {Sums} sums */
    byName(sums = this.width) {
        let named = this.#byName.get(sums);
        if (named) return named;
        const { size, name, end } = this.tree;
        const count = this.profile.names.length;
        named = { self: new Float64Array(count), total: new Float64Array(count) };
        const countedUpTo = new Uint32Array(count);
        for (let node = 0; node < size; node++) {
            const id = name[node];
            named.self[id] += sums.self[node];
            if (node < countedUpTo[id]) continue;
            named.total[id] += sums.total[node];
            countedUpTo[id] = end[node];
        }
        this.#byName.set(sums, named);
        return named;
    }

    /** The frame of a function's widest box. @param {number} id A name. */
    frameOfName(id) {
        if (!this.#frameOfName) {
            const { size, name, frame } = this.tree;
            const { total } = this.width;
            const widest = new Float64Array(this.profile.names.length).fill(-1);
            this.#frameOfName = new Uint32Array(widest.length);
            for (let node = 1; node < size; node++) {
                if (total[node] <= widest[name[node]]) continue;
                widest[name[node]] = total[node];
                this.#frameOfName[name[node]] = frame[node];
            }
        }
        return this.#frameOfName[id];
    }

    /**
     * The profile's ratio over some of the samples; nothing where they are too few to tell.
     * @param {(sums: Sums) => number} sum Adds up those samples.
     */
    ratio(sum) {
        const scale = this.profile.head.ratio;
        if (!scale || sum(this.hits(scale.numerator)) + sum(this.hits(scale.denominator)) < scale.enoughHits)
            return null;
        const [above, below] = [this.values(scale.numerator), this.values(scale.denominator)];
        // An event that was never counted gives no figure, rather than 0 or ∞.
        if (above.total[0] <= 0 || below.total[0] <= 0) return null;
        return sum(above) > 0 ? (scale.factor * sum(above)) / sum(below) : 0;
    }

    /** @param {string} key @param {() => Float64Array} valuesOfSamples */
    #sums(key, valuesOfSamples) {
        let sums = this.#byNode.get(key);
        if (!sums) this.#byNode.set(key, (sums = this.#spread(this.#byStack(valuesOfSamples()))));
        return sums;
    }

    /** @param {Float64Array} values One for each sample. */
    #byStack(values) {
        const { shares } = this;
        const { stack } = this.profile.samples;
        const sums = new Float64Array(this.tree.nodeOfStack.length);
        for (let i = 0; i < values.length; i++) sums[stack[i]] += shares ? values[i] * shares[i] : values[i];
        return sums;
    }

    /** @param {Float64Array} values One for each stack. */
    #spread(values) {
        const { size, parent, nodeOfStack } = this.tree;
        const self = new Float64Array(size);
        for (let stack = 0; stack < values.length; stack++) self[nodeOfStack[stack]] += values[stack];
        const total = self.slice();
        for (let node = size - 1; node > 0; node--) total[parent[node]] += total[node];
        return { self, total };
    }
}
