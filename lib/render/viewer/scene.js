// All that follows from the state, for the views to draw. Each part is made again only when what it rests on changes.
import { rootBox } from "./box.js";
import { Filter } from "./filter.js";
import { lanesOf } from "./lanes.js";
import { Marks, matchingNames } from "./marks.js";
import { schemes } from "./schemes.js";
import { Selection } from "./selection.js";
import { spanOf } from "./state.js";
import { Theme } from "./theme.js";

export const darkSystem = matchMedia("(prefers-color-scheme: dark)");

/** Keeps the last result of each named computation. */
export class Memo {
    /** @type {Map<string, {inputs: unknown[], result: any}>} */
    #last = new Map();

    /** @template T @param {string} name @param {unknown[]} inputs @param {() => T} make @returns {T} */
    get(name, inputs, make) {
        let last = this.#last.get(name);
        if (!last || last.inputs.some((input, i) => input !== inputs[i])) {
            this.#last.set(name, (last = { inputs, result: make() }));
        }
        return last.result;
    }
}

export class Scene {
    #memo;

    /**
     * @param {import("./profile.js").Profile} profile
     * @param {import("./tree.js").Tree} tree
     * @param {import("./state.js").State} state
     * @param {Memo} memo Shared with the scenes before it.
     */
    constructor(profile, tree, state, memo) {
        this.#memo = memo;
        this.profile = profile;
        this.tree = tree;
        this.state = state;
        this.range = spanOf(state.range);

        const dark = state.theme ? state.theme === "dark" : darkSystem.matches;
        this.theme = memo.get("theme", [dark], () => new Theme(dark));

        const choice = [state.thread, state.step, state.label, state.state];
        const filter = (this.filter = memo.get("filter", choice, () => new Filter(profile, state)));
        const shares = memo.get("shares", [filter, state.range], () => filter.shares(this.range));
        const measure = state.measure === "change" ? "change" : state.measure === "before" ? 1 : +state.measure || 0;
        const selection = memo.get("selection", [tree, shares, measure], () => {
            return new Selection(profile, tree, shares, measure);
        });
        this.selection = selection;
        this.scheme = memo.get("scheme", [selection, state.color], () => schemes[state.color](selection));

        /** The name of the function that was picked; 0 for none. */
        this.picked = memo.get("picked", [state.function], () => {
            return Math.max(profile.names.indexOf(state.function, 1), 0);
        });
        this.found = memo.get("found", [selection, state.search], () => {
            return state.search ? new Marks(selection, matchingNames(profile.names, state.search)) : null;
        });
        const highlighted = state.view === "sandwich" ? 0 : this.picked;
        this.highlight = memo.get("highlight", [selection, highlighted], () => {
            if (!highlighted) return null;
            return new Marks(selection, new Uint8Array(profile.names.length).fill(1, highlighted, highlighted + 1));
        });
        this.marks = this.found ?? this.highlight;
    }

    /** @param {import("./box.js").Graph["kind"]} kind */
    root(kind = this.state.direction === "up" ? "from leaves" : "top down", name = 0) {
        const { selection } = this;
        const leftHeavy = name > 0 || this.state.order === "heavy";
        return this.#memo.get(kind, [selection, leftHeavy, name], () => rootBox({ selection, kind, leftHeavy }, name));
    }

    /** The picked function. A sandwich needs one, and until then takes the one with the most time of its own. */
    get subject() {
        if (this.picked || this.state.view !== "sandwich") return this.picked;
        const { self } = this.selection.byName();
        return self.reduce((best, own, id) => (own > self[best] || !best ? id : best), 0);
    }

    lanes() {
        return this.#memo.get("lanes", [this.filter, this.tree], () => lanesOf(this.profile, this.tree, this.filter));
    }

    /** @param {number} name @param {string} color Its colour when nothing is marked. */
    paint(name, color, faded = false) {
        if (this.marks?.names[name]) return this.theme.hit;
        return this.theme.paint(color, faded || this.marks !== null);
    }

    /** @param {import("./box.js").Box} box */
    paintOf(box, faded = false) {
        const isAll = box.name === 0 && this.state.color !== "change" && this.state.color !== "ratio";
        return this.paint(box.name, isAll ? this.profile.functionOf(0).color : this.scheme.color(box), faded);
    }
}
