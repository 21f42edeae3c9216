// Sums in words. They change with each filter, so the page has to spell them itself; it spells them as `wick top` does.
import { clamp } from "./numbers.js";

/** @type {Record<string, [number, string][]>} */
const unitScales = {
    nanoseconds: [
        [1, "ns"],
        [1e3, "µs"],
        [1e6, "ms"],
        [1e9, "s"],
    ],
    bytes: [
        [1, "B"],
        [2 ** 10, "KiB"],
        [2 ** 20, "MiB"],
        [2 ** 30, "GiB"],
    ],
};

const timeUnits = new Map(Object.entries({ nanoseconds: 1, microseconds: 1e3, milliseconds: 1e6, seconds: 1e9 }));

/** 0 for a unit that is not one of time. @param {string} unit */
export function nanosecondsIn(unit) {
    return timeUnits.get(unit) ?? 0;
}

/** A small fraction keeps two digits. @param {number} number */
function decimalsFor(number) {
    return clamp(1 - Math.floor(Math.log10(Math.abs(number))), 2, 6);
}

/** Without `toLocaleString`, whose first call holds up the page. @param {number} number */
export function withCommas(number, decimals = decimalsFor(number)) {
    const [whole, fraction] = String(Number(number.toFixed(decimals))).split(".");
    return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

/** @param {number} value @param {string} unit */
function scaleOf(value, unit) {
    const scales = unitScales[unit];
    return scales.findLast(([size]) => Math.abs(value) >= size * 0.9995) ?? scales[0];
}

/** "1.25 s", "4.20 MiB", "1,200". @param {number} value @param {string} unit @returns {string} */
export function amount(value, unit) {
    if (nanosecondsIn(unit) > 1) return amount(value * nanosecondsIn(unit), "nanoseconds");
    if (!Object.hasOwn(unitScales, unit)) return withCommas(value) + (unit && unit !== "count" ? ` ${unit}` : "");
    const [size, symbol] = scaleOf(value, unit);
    const number = value / size;
    const whole = Math.abs(number) >= 99.95 || (size === 1 && Number.isInteger(number));
    return `${whole ? withCommas(number, 0) : number.toFixed(Math.abs(number) >= 9.995 ? 1 : 2)} ${symbol}`;
}

/** "6.80 G", for a million or more. @param {number} number */
export function withPrefix(number) {
    const power = clamp(Math.floor(Math.log10(number / 0.9995) / 3), 2, 6);
    return `${(number / 1000 ** power).toPrecision(3)} ${"MGTPE"[power - 2]}`;
}

/** A place on an axis, to the nearest `step`. @param {number} value @param {number} step @param {string} unit */
export function placeText(value, step, unit) {
    const nanoseconds = nanosecondsIn(unit);
    if (nanoseconds > 0) [value, step] = [value * nanoseconds, step * nanoseconds];
    const [size, symbol] = nanoseconds > 0 && value > 0 ? scaleOf(value, "nanoseconds") : [1, ""];
    const decimals = Math.min(Math.max(0, Math.ceil(-Math.log10(step / size) - 1e-9)), 12);
    return `${withCommas(value / size, decimals)} ${symbol}`.trim();
}

/** @param {number} part @param {number} whole */
export function percent(part, whole) {
    const share = whole > 0 ? (100 * part) / whole : 0;
    return share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

/** "1 sample", "1,200 samples". @param {number} count @param {string} noun */
export function counted(count, noun) {
    return `${withCommas(count, 0)} ${noun}${Math.round(count) === 1 ? "" : "s"}`;
}

/** Nothing for weights that were measured. @param {number} hits */
export function samplesText(hits) {
    return hits > 0 ? counted(hits, "sample") : "";
}

/** @param {number} ratio */
export function ratioText(ratio) {
    if (ratio === Infinity) return "∞";
    if (ratio >= 100 || ratio <= 0) return withCommas(ratio, 0);
    return ratio >= 0.1 ? ratio.toFixed(2) : ratio.toPrecision(2);
}

/** @param {string} path */
export function baseName(path) {
    return path.slice(path.lastIndexOf("/") + 1);
}
