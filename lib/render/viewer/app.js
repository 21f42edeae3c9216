// Holds the state, and has the parts of the page show it.
import { choicesOf } from "./choices.js";
import { Controls } from "./controls.js";
import { Details } from "./details.js";
import { byId, fill } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { listenToKeys } from "./keys.js";
import { Menu } from "./menu.js";
import { Minimap } from "./minimap.js";
import { Sandwich } from "./sandwich.js";
import { darkSystem, Memo, Scene } from "./scene.js";
import { Address, spanText } from "./state.js";
import { StepsTable } from "./steps.js";
import { Sunburst } from "./sunburst.js";
import { TimeOrder } from "./time_order.js";
import { Tooltip } from "./tooltip.js";
import { TopTable } from "./top.js";
import { unpackTree } from "./tree.js";

/**
 * @typedef {import("./state.js").State} State
 * @typedef {import("./numbers.js").Span} Span
 *
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {() => void} update
 * @property {() => void} [followCursor]
 * @property {() => void} [followRange] Shows a range that is still being dragged.
 * @property {(key: string) => void} [press] An arrow, or Enter.
 * @property {(step: 1 | -1) => string} [nextHit]
 * @property {import("./surface.js").Drawer["move"]} [move]
 */

/** @type {Record<string, (app: App) => View>} */
const viewMakers = {
    flame: (app) => new FlameGraph(app, "flame"),
    time: (app) => new TimeOrder(app),
    sandwich: (app) => new Sandwich(app),
    sunburst: (app) => new Sunburst(app),
    steps: (app) => new StepsTable(app),
};

// How long a gesture has to rest before it goes into the address, and the other views follow it.
const restTime = 150;

export class App {
    #memo = new Memo();
    /** @type {Promise<import("./tree.js").Tree>[]} */
    #trees = [];
    /** @type {Partial<State>} */
    #pending = {};
    #timer = 0;
    /** @type {Span | null} */
    #movingRange = null;
    /** The box that the panel shows. @type {import("./box.js").Box | null} */
    inspected = null;
    /** Set before anything is drawn. */
    scene = /** @type {Scene} */ (/** @type {unknown} */ (null));

    /** @param {import("./profile.js").Profile} profile */
    constructor(profile) {
        this.profile = profile;
        const entries = Object.entries(choicesOf(profile));
        this.choices = new Map(entries);
        const allowed = entries.map(([key, choices]) => [key, choices.map(([value]) => value)]);
        this.address = new Address(profile.head.defaults, { ...Object.fromEntries(allowed), theme: ["light", "dark"] });
        this.state = this.address.read();
        this.tooltip = new Tooltip();
        this.menu = new Menu(this);
        this.controls = new Controls(this);
        this.details = new Details(this);
        this.minimap = new Minimap(this);
        this.top = new TopTable(this);
    }

    async start() {
        await this.#show();
        listenToKeys(this);
        addEventListener("hashchange", () => {
            this.#takePending();
            this.inspected = null;
            this.state = this.address.read();
            this.#show();
        });
        darkSystem.addEventListener("change", () => this.#show());
        // Moving to a denser screen, or zooming the page, changes no size in CSS pixels.
        const watchDensity = () => {
            const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
            query.addEventListener("change", () => this.#show().then(watchDensity), { once: true });
        };
        watchDensity();
    }

    /** @returns {View} */
    get view() {
        const { view } = this.scene.state;
        return this.#memo.get(`view ${view}`, [], () => viewMakers[view](this));
    }

    /** The time range, also while it is being dragged. @returns {Span} */
    get range() {
        return this.#movingRange ?? this.scene.range ?? [0, this.profile.timeEnd];
    }

    /** @param {Partial<State>} change */
    go(change, { replace = false } = {}) {
        const before = this.state;
        const after = { ...before, ...this.#takePending(), ...change };
        const changed = (/** @type {(keyof State)[]} */ ...keys) => keys.some((key) => before[key] !== after[key]);
        // A path belongs to one graph, and a span to one set of widths.
        const aroundFunction = after.view === "sandwich";
        const sandwichChanged =
            (before.view === "sandwich") !== aroundFunction || (aroundFunction && changed("function"));
        if (sandwichChanged || changed("direction", "frames", "recursion"))
            after.zoom = after.callers = after.span = "";
        if (changed("order", "measure", "thread", "step", "label", "state", "range")) after.span = "";
        this.state = after;
        this.address.write(after, replace);
        this.#show();
    }

    /** For a gesture that is still under way. @param {Partial<State>} change */
    goSoon(change) {
        this.#pending = change;
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.go({}), restTime);
    }

    /** @param {keyof State} key @param {string} value */
    choose(key, value) {
        this.go(Object.fromEntries([[key, value]]));
    }

    /** Moves on to the next choice. @param {keyof State} key */
    cycle(key) {
        const values = this.address.allowed[key] ?? [];
        this.choose(key, values[(values.indexOf(this.state[key]) + 1) % values.length]);
    }

    /** @param {Span} range */
    setRange(range) {
        this.go({ range: spanText(range, this.profile.timeEnd) });
    }

    /** @param {Span} range */
    moveRange(range) {
        this.#movingRange = range;
        this.minimap.draw();
        this.view.followRange?.();
        this.goSoon({ range: spanText(range, this.profile.timeEnd) });
    }

    /** @param {number} name 0 for none. */
    pick(name, view = this.state.view) {
        this.inspected = null;
        this.go({ function: name ? this.profile.names[name] : "", view });
    }

    /** @param {import("./box.js").Box | null} box */
    inspect(box) {
        this.inspected = box;
        this.details.update();
        this.view.followCursor?.();
    }

    resetZoom() {
        this.inspected = null;
        this.go(this.state.view === "time" ? { range: "" } : { zoom: "", callers: "", span: "" });
    }

    /** Undoes one thing at a time. */
    backOut() {
        if (this.menu.close()) return;
        if (this.state.search) return this.go({ search: "" });
        if (this.scene.highlight) return this.pick(0);
        if (this.state.zoom || this.state.callers || this.state.span || this.inspected) {
            this.inspected = null;
            return this.go({ zoom: "", callers: "", span: "" });
        }
        this.go({ range: "" });
    }

    toggleTheme() {
        this.go({ theme: this.scene.theme.dark ? "light" : "dark" }, { replace: true });
    }

    toggleTable() {
        this.go({ table: this.state.table === "shown" ? "hidden" : "shown" }, { replace: true });
    }

    whyEmpty() {
        const { selection } = this.scene;
        if (selection.total > 0) return "This function has no samples here.";
        return selection.shares ? "No samples pass these filters." : "This profile has no samples.";
    }

    #takePending() {
        const pending = this.#pending;
        clearTimeout(this.#timer);
        this.#pending = {};
        return pending;
    }

    async #show() {
        const { profile, state } = this;
        const index = profile.head.treeOf[state.frames][state.recursion];
        document.body.ariaBusy = "true";
        const tree = await (this.#trees[index] ??= unpackTree(profile, profile.head.trees[index]));
        if (state !== this.state) return;

        const scene = (this.scene = new Scene(profile, tree, state, this.#memo));
        this.#movingRange = null;
        if (this.inspected?.graph.selection !== scene.selection) this.inspected = null;
        this.controls.update();
        const hasTimeline = !profile.head.diff && (profile.head.timed || state.view === "time" || scene.range !== null);
        this.#place("timeline", hasTimeline && profile.size > 0 ? this.minimap.element : null);
        this.#place("view", this.view.element);
        this.#place("top", this.top.element);
        this.view.update();
        this.minimap.draw();
        this.details.update();
        this.top.update();
        document.body.ariaBusy = "false";
    }

    /** @param {string} id @param {HTMLElement | null} content */
    #place(id, content) {
        if (byId(id).firstChild !== content) fill(byId(id), [content]);
    }
}
