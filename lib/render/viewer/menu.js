// The menu of a frame, and other short lists of commands.
import { button, byId, fill, placeNear } from "./dom.js";
import { fullNameOf } from "./facts.js";

export class Menu {
    element = byId("menu");

    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
        addEventListener(
            "pointerdown",
            ({ target }) => this.element.contains(/** @type {Node} */ (target)) || this.close(),
        );
        this.element.onkeydown = (event) => {
            const item = /** @type {HTMLElement} */ (event.target);
            const next = { ArrowDown: item.nextElementSibling, ArrowUp: item.previousElementSibling }[event.key];
            if (next === undefined) return;
            event.preventDefault();
            /** @type {HTMLElement | null} */ (next)?.focus();
        };
    }

    /** @param {number} x @param {number} y @param {[string, () => void][]} commands */
    offer(x, y, commands) {
        const items = commands.map(([text, action]) => {
            const item = button(text, () => {
                this.close();
                action();
            });
            return Object.assign(item, { role: "menuitem" });
        });
        placeNear(fill(this.element, items), x, y);
        items[0].focus();
    }

    /** @param {MouseEvent} event @param {number} name @param {number} frame @param {() => void} [focus] */
    offerFrame({ clientX, clientY }, name, frame, focus) {
        this.offer(clientX, clientY, this.frameCommands(name, frame, focus));
    }

    /** @param {number} name @param {number} frame @param {() => void} [focus] */
    frameCommands(name, frame, focus) {
        const { app } = this;
        const { profile } = app.scene;
        const fullName = fullNameOf(profile, frame);
        /** @type {[string, () => void][]} */
        const commands = [
            ["Sandwich", () => app.pick(name, "sandwich")],
            ["Highlight", () => app.pick(name, app.state.view === "sandwich" ? "flame" : app.state.view)],
            ["Copy name", () => this.#copy(profile.names[name])],
        ];
        if (focus) commands.unshift(["Focus", focus]);
        if (fullName !== profile.names[name]) commands.push(["Copy full name", () => this.#copy(fullName)]);
        return commands;
    }

    /** Returns whether it was open. */
    close() {
        return !this.element.hidden && (this.element.hidden = true);
    }

    /** Pages served over plain HTTP have no `navigator.clipboard`, but they all have this. @param {string} text */
    #copy(text) {
        const give = (/** @type {ClipboardEvent} */ event) => {
            event.clipboardData?.setData("text/plain", text);
            event.preventDefault();
        };
        document.addEventListener("copy", give);
        document.execCommand("copy");
        document.removeEventListener("copy", give);
    }
}
