// What there is to say about a box or a function, for the tooltip and the panel alike.
import { div, span } from "./dom.js";
import { changeOfBox, changeOfName } from "./schemes.js";
import { baseName, percent, ratioText, samplesText } from "./words.js";

/**
 * @typedef {import("./selection.js").Selection} Selection
 * @typedef {[string, ...string[]]} Fact A heading and its figures.
 * @typedef {(sums: import("./selection.js").Sums) => number} Adder
 */

/** @param {Selection} selection @param {string} heading @param {Adder} sum @returns {Fact} */
function amountFact(selection, heading, sum) {
    const value = sum(selection.width);
    const hits = sum(selection.hits());
    const { name, unit } = selection.profile.head.metrics[selection.metric];
    const share = percent(value, selection.total);
    if (unit !== "count") return [heading, selection.amount(value), share, samplesText(hits)];
    const figure = `${selection.amount(value)} ${name === "samples" && value === 1 ? "sample" : name}`;
    return [heading, figure, share, name === "samples" ? "" : samplesText(hits)];
}

/** @param {Selection} selection @param {Adder} sum */
function mixFacts(selection, sum, withStates = true) {
    const { ratio, keys, defaults } = selection.profile.head;
    /** @type {Fact[]} */
    const facts = [];
    if (ratio) {
        const value = selection.ratio(sum);
        facts.push([`· ${ratio.name}`, value === null ? "too few samples" : ratioText(value)]);
    }
    if (defaults.color !== "state" || !withStates) return facts;
    keys.states.forEach(({ name }, state) => {
        const part = sum(selection.inState(state));
        if (part > 0) facts.push([`· ${name}`, selection.amount(part), percent(part, sum(selection.width))]);
    });
    return facts;
}

/** @param {Selection} selection @param {Adder} sum */
function selfFacts(selection, sum) {
    return [amountFact(selection, "Self", sum), ...(sum(selection.width) > 0 ? mixFacts(selection, sum, false) : [])];
}

/** @param {Selection} selection @param {number} name @returns {Fact[]} */
export function functionFacts(selection, name) {
    const change = changeOfName(selection, name);
    if (change) return [["Function", change.description]];
    /** @type {Adder} */
    const total = (sums) => selection.byName(sums).total[name];
    const self = selfFacts(selection, (sums) => selection.byName(sums).self[name]);
    return [amountFact(selection, "Total", total), ...mixFacts(selection, total), ...self];
}

/** @param {import("./box.js").Box} box @returns {Fact[]} */
export function boxFacts(box) {
    const { selection, kind } = box.graph;
    const { profile } = selection;
    const elsewhere = selection.byName().total[box.name] > box.total * (1 + 1e-9);
    /** @type {Fact[]} */
    let facts;
    if (profile.head.diff) {
        const [after, before] = [0, 1].map((side) => profile.amount(box.sum(selection.values(side))));
        facts = [["Here", kind === "top down" ? String(changeOfBox(box)?.description) : `${before} → ${after}`]];
        return elsewhere || kind !== "top down" ? [...facts, ...functionFacts(selection, box.name)] : facts;
    }
    /** @type {Adder} */
    const total = (sums) => box.sum(sums);
    const heading =
        !box.upward || !box.parent ? "Total" : kind === "from leaves" && box.depth === 1 ? "Self" : "This way";
    facts = [amountFact(selection, heading, total), ...mixFacts(selection, total)];
    if (!box.upward && box.name) facts.push(...selfFacts(selection, (sums) => box.sum(sums, true)));
    if (elsewhere) facts.push(amountFact(selection, "Everywhere", (sums) => selection.byName(sums).total[box.name]));
    return facts;
}

/** @param {Fact[]} facts */
export function factsGrid(facts) {
    const rows = facts.map(([heading, ...figures]) => {
        const cells = figures.map((figure) => span(figures.length === 1 ? "long" : "figure", figure));
        return div("fact", span("quiet", heading), ...cells);
    });
    return div("facts", ...rows);
}

/**
 * A name on one line. Where room is short its scopes give way first.
 * @param {import("./profile.js").Profile} profile
 * @param {number} id
 */
export function nameLine(profile, id) {
    const name = profile.names[id];
    const forms = profile.texts.labels[id];
    const scopes = name.slice(0, Math.max(name.lastIndexOf(forms[forms.length - 1]), 0));
    return [scopes && span("text scopes", scopes), span("text", name.slice(scopes.length))];
}

/** "parser.cpp:12 · libjson.so · inlined" @param {import("./profile.js").Profile} profile @param {number} frame */
export function whereText(profile, frame, wholePath = false) {
    const { file, line, module } = profile.functionOf(frame);
    const at = line ?? profile.frames.line[frame];
    const place = file && `${wholePath ? file : baseName(file)}${at ? `:${at}` : ""}`;
    return [place, module && baseName(module), profile.frames.inlined[frame] && "inlined"].filter(Boolean).join(" · ");
}

/** @param {import("./profile.js").Profile} profile @param {number} frame */
export function fullNameOf(profile, frame) {
    const { fullName, name } = profile.functionOf(frame);
    return fullName ?? profile.names[name];
}
