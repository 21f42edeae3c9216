// The bars around the graph: tabs, search, options, filters, legend and the line of trust.
import { button, byId, div, element, fill, span, swatch } from "./dom.js";
import { download } from "./exports.js";
import { Memo } from "./scene.js";
import { percent, placeText, samplesText } from "./words.js";

/** @typedef {import("./state.js").StateKey} StateKey */

/** The views that an option bears on; the others bear on all. @type {Partial<Record<StateKey, string[]>>} */
const viewsOfOption = { shape: ["flame"], order: ["flame", "sunburst"], direction: ["flame", "sunburst"] };

export class Controls {
    /** @type {((state: import("./state.js").State) => void)[]} */
    #updaters = [];
    #memo = new Memo();
    #search = /** @type {HTMLInputElement} */ (byId("search"));
    #range = button("", () => this.app.go({ range: "" }), "Show the whole run");

    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
        const { head } = app.profile;
        document.title = `${head.title} – wick`;
        fill(byId("title"), [head.title, head.subtitle && span("quiet", head.subtitle)]).title = head.title;
        fill(
            byId("trust"),
            head.trust.map((line) => div("", line)),
        );
        fill(byId("tabs"), [this.#switch("view")]);
        this.#range.className = "active";
        fill(byId("options"), [
            head.diff ? this.#switch("measure") : this.#select("measure", "Widths"),
            ...["shape", "order", "direction", "frames"].map((key) => this.#switch(/** @type {StateKey} */ (key))),
            this.#recursion(),
            div(
                "filters",
                this.#range,
                this.#select("thread", "Thread"),
                this.#select("step", "Step"),
                this.#select("label", "Label"),
                this.#select("state", "State"),
            ),
        ]);
        fill(byId("color"), ["Colour by", this.#select("color", "Colour")]);

        this.#search.oninput = () => app.go({ search: this.#search.value }, { replace: Boolean(app.state.search) });
        this.#search.onkeydown = (event) => {
            if (event.key === "Enter") this.nextHit(event.shiftKey ? -1 : 1);
            if (event.key !== "Escape") return;
            app.go({ search: "" });
            this.#search.blur();
        };
        byId("previous").onclick = () => this.nextHit(-1);
        byId("next").onclick = () => this.nextHit(1);
        byId("reset").onclick = () => app.resetZoom();
        byId("theme").onclick = () => app.toggleTheme();
        byId("table").onclick = () => app.toggleTable();
        byId("export").onclick = () => this.offerExports();
    }

    update() {
        const { scene } = this.app;
        const { state, selection, marks, range, profile } = scene;
        for (const update of this.#updaters) update(state);
        if (this.#search.value !== this.app.state.search) this.#search.value = this.app.state.search;
        byId("hits").hidden = !marks;
        byId("matched").textContent = marks ? percent(marks.total, selection.total) : "";
        this.#memo.get("hit", [state.search, state.function, state.view], () => (byId("hit").textContent = ""));
        byId("reset").hidden = !(state.zoom || state.span || state.callers) || ["time", "steps"].includes(state.view);
        byId("side").hidden = state.table !== "shown";
        byId("table").ariaPressed = String(state.table === "shown");

        this.#range.hidden = !range;
        if (range) {
            const ends = range.map((time) => placeText(time, (range[1] - range[0]) / 50, profile.timeUnit));
            this.#range.textContent = `${ends.join(" – ")}  ×`;
        }
        this.#memo.get("legend", [scene.scheme, scene.theme], () => this.#showLegend());
        this.#memo.get("summary", [selection], () => (byId("summary").textContent = this.#summary()));
    }

    startSearch() {
        this.#search.select();
        this.#search.focus();
    }

    /** @param {1 | -1} step */
    nextHit(step) {
        byId("hit").textContent = this.app.view.nextHit?.(step) ?? "";
    }

    offerExports() {
        const { left, bottom } = byId("export").getBoundingClientRect();
        this.app.menu.offer(left, bottom + 4, [
            ["Folded text", () => download(this.app.scene, ".folded")],
            ["speedscope JSON", () => download(this.app.scene, ".speedscope.json")],
        ]);
    }

    #summary() {
        const { selection, profile, tree } = this.app.scene;
        if (tree.changes) return profile.texts.changes[tree.changes.ofNode[0]].description;
        const { name, unit } = profile.head.metrics[selection.metric];
        const { weights } = selection;
        const whole = selection.shares && this.#memo.get("whole", [weights], () => weights.reduce((a, b) => a + b, 0));
        const amount = selection.amount(selection.total) + (whole === null ? "" : ` of ${selection.amount(whole)}`);
        const clock = name === "cpu" ? "CPU time" : name === "wall" ? "wall time" : null;
        if (unit === "count") return `${amount} ${name}`;
        return [`${amount} ${clock ?? name}`, samplesText(selection.hitCount())].filter(Boolean).join(" · ");
    }

    #showLegend() {
        const { scheme, theme } = this.app.scene;
        const { scale, keys } = scheme;
        const gradient = `linear-gradient(to right, ${scale?.colors.map((color) => theme.paint(color).fill).join()})`;
        fill(byId("legend"), [
            scale && span("key", scale.low, swatch(gradient, "scale"), scale.high),
            ...keys.map(({ name, color }) => span("key", swatch(theme.paint(color).fill), name)),
        ]);
    }

    /** Nothing where there is no choice. @param {StateKey} key */
    #switch(key) {
        const choices = this.app.choices.get(key) ?? [];
        const buttons = choices.map(([value, text, hint]) => button(text, () => this.app.choose(key, value), hint));
        const group = Object.assign(div("switch", ...buttons), { role: "group", ariaLabel: key });
        this.#updaters.push((state) => {
            group.hidden = !(viewsOfOption[key]?.includes(state.view) ?? true);
            buttons.forEach((each, i) => (each.ariaPressed = String(choices[i][0] === state[key])));
        });
        return choices.length > 1 && group;
    }

    /** Nothing where there is no choice. @param {StateKey} key @param {string} name */
    #select(key, name) {
        const choices = this.app.choices.get(key) ?? [];
        const select = fill(
            element("select", { ariaLabel: name, title: name }),
            choices.map(([value, text]) => new Option(text, value)),
        );
        select.onchange = () => {
            this.app.choose(key, select.value);
            select.blur();
        };
        this.#updaters.push((state) => {
            select.value = state[key];
            select.classList.toggle("active", choices[0][0] === "" && state[key] !== "");
        });
        return choices.length > 1 && select;
    }

    #recursion() {
        const box = element("input", { type: "checkbox", onchange: () => this.app.cycle("recursion") });
        this.#updaters.push((state) => (box.checked = state.recursion === "collapse"));
        const recurs = Object.values(this.app.profile.head.treeOf).some(({ collapse, expand }) => collapse !== expand);
        return (
            recurs &&
            element("label", { title: "A function that calls itself takes one row" }, box, "Collapse recursion")
        );
    }
}
