// What the page shows. All of it lives in the URL's fragment, so that Back and links work.

const plainState = {
    view: "flame",
    shape: "flame",
    order: "name",
    direction: "down",
    frames: "tidy",
    recursion: "collapse",
    color: "owner",
    /** The metric that gives widths, by its index; in a diff "before", "after" or "change". */
    measure: "0",
    thread: "",
    step: "",
    label: "",
    state: "",
    /** "from,to" on the time axis. */
    range: "",
    /** The path of names to the box in focus, and to the one among a sandwich's callers. */
    zoom: "",
    callers: "",
    /** "from,to" as shares of the whole graph, after zooming or panning by hand. */
    span: "",
    /** The threads whose lanes have been clicked. */
    lanes: "",
    function: "",
    search: "",
    sort: "self",
    steps: "start",
    table: "shown",
    theme: "",
};

/** @typedef {typeof plainState} State */
/** @typedef {keyof State} StateKey */

export class Address {
    /**
     * @param {Partial<State>} defaults
     * @param {Partial<Record<StateKey, string[]>>} allowed A link's other values fall back to the default.
     */
    constructor(defaults, allowed) {
        this.defaults = { ...plainState, ...defaults };
        this.allowed = allowed;
        this.keys = /** @type {StateKey[]} */ (Object.keys(plainState));
    }

    read() {
        const given = new URLSearchParams(location.hash.slice(1));
        const state = { ...this.defaults };
        for (const key of this.keys) {
            const value = given.get(key);
            if (value !== null && (this.allowed[key]?.includes(value) ?? true)) state[key] = value;
        }
        return state;
    }

    /** @param {State} state @param {boolean} replace Leaves no step for Back. */
    write(state, replace) {
        const changed = this.keys.filter((key) => state[key] !== this.defaults[key]);
        const hash = new URLSearchParams(changed.map((key) => [key, state[key]])).toString().replaceAll("%2C", ",");
        if (hash === location.hash.slice(1)) return;
        history[replace ? "replaceState" : "pushState"](null, "", `${location.href.split("#")[0]}#${hash}`);
    }
}

/** @param {import("./box.js").Box} box */
export function pathText(box) {
    return box
        .path()
        .map(({ name }) => name.toString(36))
        .join(".");
}

/** @param {string} text */
export function pathOf(text) {
    return text ? text.split(".").map((name) => parseInt(name, 36)) : [];
}

/** Nothing for the whole. @param {import("./numbers.js").Span} span @param {number} limit */
export function spanText([from, to], limit) {
    if (to - from >= limit * (1 - 1e-12)) return "";
    const decimals = Math.max(0, Math.ceil(4 - Math.log10(to - from)));
    return [from, to].map((end) => Number(end.toFixed(Math.min(decimals, 20)))).join();
}

/** @param {string} text @returns {import("./numbers.js").Span | null} */
export function spanOf(text) {
    const [from, to] = text.split(",").map(Number);
    return from >= 0 && to - from > to * 1e-12 && to < Infinity ? [from, to] : null;
}
