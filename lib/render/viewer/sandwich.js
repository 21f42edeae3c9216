// One function, with its callers above it and its callees below.
import { div, fill, span } from "./dom.js";
import { FlameGraph } from "./flame.js";
import { percent } from "./words.js";

export class Sandwich {
    #filling = div("filling");

    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
        this.callers = new FlameGraph(app, "callers");
        this.callees = new FlameGraph(app, "callees");
        this.element = div("sandwich", this.callers.element, this.#filling, this.callees.element);
    }

    update() {
        const { scene } = this.app;
        const { selection } = scene;
        const { self, total } = selection.byName();
        const name = scene.subject;
        const figure = (/** @type {number} */ value) =>
            `${selection.amount(value)} (${percent(value, selection.total)})`;
        const summary = scene.profile.head.diff ? "" : `total ${figure(total[name])}, self ${figure(self[name])}`;
        fill(this.#filling, [
            span("quiet", "↑ callers"),
            span("name", name > 0 && scene.profile.names[name]),
            span("quiet figures", name > 0 && summary),
            span("quiet", "callees ↓"),
        ]);
        this.callers.update(scene.root("callers", name), true);
        this.callees.update(scene.root("callees", name), false);
    }

    followCursor() {
        this.callers.followCursor();
        this.callees.followCursor();
    }

    /** @param {string} key */
    press(key) {
        const { cursor, root } = this.#active.navigator;
        const atFilling = !cursor || cursor === root;
        const vertical = { ArrowUp: this.callers, ArrowDown: this.callees }[key];
        ((atFilling && vertical) || this.#active).press(key);
    }

    /** @param {Parameters<FlameGraph["move"]>[0]} move */
    move(move) {
        this.#active.move(move);
    }

    /** @param {1 | -1} step */
    nextHit(step) {
        return this.callees.nextHit(step) || this.callers.nextHit(step);
    }

    get #active() {
        return this.callers.navigator.cursor ? this.callers : this.callees;
    }
}
