// The table of functions beside the graph.
import { Box } from "./box.js";
import { briefFigure, div, span, swatch, withBar } from "./dom.js";
import { fullNameOf, nameLine } from "./facts.js";
import { Memo } from "./scene.js";
import { changeOfName } from "./schemes.js";
import { Table } from "./table.js";
import { percent, ratioText } from "./words.js";

/**
 * @typedef {import("./table.js").Column<number>} NameColumn
 * @typedef {import("./scene.js").Scene} Scene
 */

export class TopTable {
    #memo = new Memo();

    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
        /** @type {Table<number>} */
        this.table = new Table("Functions", {
            sort: (sort) => app.go({ sort }, { replace: true }),
            pick: (name) => app.pick(name === app.scene.picked && app.state.view !== "sandwich" ? 0 : name),
            open: (name) => app.pick(name, "sandwich"),
            menu: (name, event) => app.menu.offerFrame(event, name, app.scene.selection.frameOfName(name)),
        });
        this.element = this.table.element;
    }

    update() {
        const { scene } = this.app;
        const { selection, found, state, subject, profile } = scene;
        const inputs = [selection, found, state.sort, scene.scheme, scene.theme];
        this.#memo.get("rows", inputs, () => {
            const { total } = selection.byName();
            const names = [...total.keys()].filter((id) => id > 0 && total[id] > 0 && (!found || found.names[id]));
            const figures = profile.head.diff ? changeColumns(scene) : amountColumns(scene);
            this.table.show([...figures, nameColumn(scene)], names, state.sort);
        });
        this.#memo.get("mark", [subject, state.table], () => this.table.mark((name) => name === subject));
    }
}

/** @param {Scene} scene @returns {NameColumn[]} */
function amountColumns({ selection, profile }) {
    const sums = selection.byName();
    /** @type {(key: "self" | "total", heading: string, tie: Float64Array) => NameColumn} */
    const column = (key, heading, tie) => ({
        key,
        heading,
        width: "108px",
        compare: (a, b) => sums[key][b] - sums[key][a] || tie[b] - tie[a] || a - b,
        cell: (name) => {
            const value = sums[key][name];
            if (value === 0) return div("figure quiet", "0", span("share"));
            const figures = [briefFigure(selection.amount(value)), span("share", percent(value, selection.total))];
            return withBar(div("figure", ...figures), value / selection.total);
        },
    });
    const columns = [column("self", "Self", sums.total), column("total", "Total", sums.self)];
    const { ratio } = profile.head;
    if (!ratio) return columns;
    const ratioOf = (/** @type {number} */ name) => selection.ratio((each) => selection.byName(each).total[name]);
    const cell = (/** @type {number} */ name) => {
        const value = ratioOf(name);
        return div("figure", value === null ? "–" : ratioText(value));
    };
    const heading = ratio.name.length > 6 ? "Ratio" : ratio.name;
    return [
        ...columns,
        { key: "ratio", heading, width: "56px", cell, compare: (a, b) => (ratioOf(b) ?? -1) - (ratioOf(a) ?? -1) },
    ];
}

/** @param {Scene} scene @returns {NameColumn[]} */
function changeColumns({ selection }) {
    const sides = [0, 1].map((side) => selection.byName(selection.values(side)));
    const [after, before] = sides.map(({ total }) => total);
    // Of a chain of calls that changed alike, the one whose own code changed comes first.
    const own = (/** @type {number} */ name) => Math.abs(sides[0].self[name] - sides[1].self[name]);
    const change = (/** @type {number} */ name) =>
        /** @type {import("./payload.js").Change} */ (changeOfName(selection, name));
    const size = (/** @type {number} */ name) => Math.abs(after[name] - before[name]);
    /** @type {(key: "before" | "after", heading: string, values: Float64Array) => NameColumn} */
    const side = (key, heading, values) => ({
        key,
        heading,
        width: "62px",
        compare: (a, b) => values[b] - values[a] || a - b,
        cell: (name) => div("figure", briefFigure(change(name)[key])),
    });
    /** @type {NameColumn} */
    const difference = {
        key: "change",
        heading: "Change",
        width: "120px",
        compare: (a, b) =>
            +change(a).noise - +change(b).noise || size(b) - size(a) || own(b) - own(a) || after[b] - after[a],
        cell: (name) => {
            const { noise, delta, relative, description } = change(name);
            const verdict = noise ? "quiet" : after[name] > before[name] ? "grew" : "shrank";
            const cell = div(`figure ${verdict}`, briefFigure(delta), span("share wide", noise ? "noise" : relative));
            return Object.assign(cell, { title: description });
        },
    };
    return [side("before", "Before", before), side("after", "After", after), difference];
}

/** @param {Scene} scene @returns {NameColumn} */
function nameColumn({ selection, profile, theme, scheme, state }) {
    /** @type {import("./box.js").Graph} */
    const graph = { selection, kind: "callees", leftHeavy: false };
    const cell = (/** @type {number} */ name) => {
        const frame = selection.frameOfName(name);
        const box = Object.assign(new Box(graph, null, []), { name, frame });
        // The function's sums stand in for those of a box.
        box.sum = (sums) => selection.byName(sums).total[name];
        const content = div("name-line", swatch(theme.paint(scheme.color(box)).fill), ...nameLine(profile, name));
        return Object.assign(content, { title: fullNameOf(profile, frame) });
    };
    return {
        key: "name",
        heading: state.search ? "Matching functions" : "Function",
        width: "minmax(0, 1fr)",
        text: true,
        compare: (a, b) => a - b,
        cell,
    };
}
