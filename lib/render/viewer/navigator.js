// What graphs of boxes have in common: a box in focus, a cursor for the keyboard, and a walk through the search's hits.
import { mostHits } from "./marks.js";
import { Memo } from "./scene.js";
import { pathOf, pathText } from "./state.js";

/** @typedef {import("./box.js").Box} Box */

export class BoxNavigator {
    #memo = new Memo();

    /** @param {import("./app.js").App} app @param {"zoom" | "callers"} key Where the state keeps its focus. */
    constructor(app, key) {
        this.app = app;
        this.key = key;
        this.root = this.focused = app.scene.root("top down");
    }

    /** Returns whether the focus has moved. @param {Box} root */
    update(root) {
        const before = this.focused;
        this.root = root;
        this.focused = root.find(pathOf(this.app.scene.state[this.key]));
        if (this.focused === before) return false;
        if (this.focused !== root && !this.app.scene.highlight && !this.cursor) this.app.inspect(this.focused);
        return true;
    }

    /** The box that the panel shows, if it is one of this graph's. */
    get cursor() {
        const { inspected } = this.app;
        return inspected?.graph === this.root.graph ? inspected : null;
    }

    /** @param {Box} box */
    focus(box, inspected = box) {
        this.app.inspect(inspected.name ? inspected : null);
        this.app.go({ [this.key]: pathText(box), span: "" });
    }

    /** Returns the cursor's new box. @param {string} key @param {boolean} growsUp */
    press(key, growsUp) {
        const box = this.cursor ?? this.focused;
        if (key === "Enter") {
            this.focus(box);
            return box;
        }
        let next;
        if (key === "ArrowLeft" || key === "ArrowRight") {
            const siblings = box.parent?.children() ?? [];
            next = siblings[siblings.indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
        } else if ((key === "ArrowUp") === growsUp) {
            const [first, ...others] = box.children();
            next = others.reduce((a, b) => (b.total > a.total ? b : a), first);
        } else {
            next = box.parent;
        }
        if (!next) return box;
        if (next.depth <= this.focused.depth && next !== this.focused) this.focus(next);
        else this.app.inspect(next);
        return next;
    }

    /** Moves to the next or the previous hit, and says where it is among them. @param {1 | -1} step */
    nextHit(step) {
        const { marks } = this.app.scene;
        const hits = this.#memo.get("hits", [marks, this.root], () => marks?.boxes(this.root) ?? []);
        if (hits.length === 0) return "";
        const last = hits.indexOf(/** @type {Box} */ (this.cursor));
        const index = last < 0 && step < 0 ? hits.length - 1 : (last + step + hits.length) % hits.length;
        // A hit is shown among as many of its neighbours as leave it room for a label.
        const hit = hits[index];
        this.focus([this.root, ...hit.path()].find((box) => hit.total >= box.total / 12) ?? hit, hit);
        return `${index + 1} of ${hits.length}${hits.length === mostHits ? "+" : ""}`;
    }
}
