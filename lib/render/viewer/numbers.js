// Small tools for numbers and arrays of them.

/** @typedef {[number, number]} Span From and to. */

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
    return Math.max(low, Math.min(value, high));
}

/** The index of the first number above `value`. @param {ArrayLike<number>} sorted @param {number} value */
export function firstAbove(sorted, value, low = 0) {
    for (let high = sorted.length; low < high;) {
        const middle = (low + high) >>> 1;
        if (sorted[middle] > value) high = middle;
        else low = middle + 1;
    }
    return low;
}

/**
 * Scales a span about a point of it and then moves it, within 0 to `limit`.
 * @param {Span} span
 * @param {number} limit
 * @param {{scale?: number, about?: number, shift?: number}} move `about` and `shift` are shares of the span.
 * @returns {Span}
 */
export function moved([from, to], limit, { scale = 1, about = 0.5, shift = 0 }) {
    const length = clamp((to - from) * scale, limit * 1e-9, limit);
    const start = clamp(from + (to - from - length) * about + shift * length, 0, limit - length);
    return [start, start + length];
}

/** Multiples of a round step, about `count` of them. @param {Span} span @param {number} count */
export function ticks([from, to], count) {
    const rough = (to - from) / Math.max(count, 1);
    const power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((times) => times * power >= rough) ?? 10);
    const values = [];
    for (let index = Math.ceil(from / step); index * step < to; index++) values.push(index * step + 0);
    return { step, values };
}
