// The graph in rings around the box in focus.
import { BoxNavigator } from "./navigator.js";
import { clamp, firstAbove } from "./numbers.js";
import { Surface } from "./surface.js";

/** @typedef {import("./box.js").Box} Box */

const fullTurn = 2 * Math.PI;
const labelledRing = 14;
const mostRings = 90;
// The narrowest arc that is drawn, as a share of the turn.
const narrowestArc = 1 / 1000;

export class Sunburst {
    /** The outer radius of the hub and of each ring. */
    #radii = [0];

    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
        this.navigator = new BoxNavigator(app, "zoom");
        this.surface = new Surface(app, this, "sunburst");
        this.element = this.surface.element;
    }

    update() {
        this.navigator.update(this.app.scene.root());
        this.surface.drawNow();
    }

    followCursor() {
        this.surface.redraw();
    }

    /** @param {string} key */
    press(key) {
        this.navigator.press(key, true);
    }

    /** @param {1 | -1} step */
    nextHit(step) {
        return this.navigator.nextHit(step);
    }

    draw() {
        const { scene } = this.app;
        const { focused, cursor } = this.navigator;
        const { painter } = this.surface;
        const { context, width, height } = painter;
        if (focused.total <= 0) return this.surface.say(this.app.whyEmpty());

        const radius = Math.max(Math.min(width, height) / 2 - 12, 40);
        const hub = Math.min(radius * 0.2, 64);
        const rings = this.#boxesByRing();
        this.#radii = [hub];
        for (const thickness of thicknesses(rings, radius - hub, focused.total)) {
            this.#radii.push(this.#radii[this.#radii.length - 1] + thickness);
        }

        context.translate(width / 2, height / 2);
        Object.assign(context, { strokeStyle: scene.theme.page, textAlign: "center" });
        for (const box of [focused, ...rings.flat()]) {
            const paint = scene.paintOf(box);
            context.fillStyle = paint.fill;
            this.#trace(box);
            context.fill();
            const { inner, outer } = this.#shapeOf(box);
            context.lineWidth = outer - inner < 6 ? 0.5 : 1;
            if (box.total > 4 * narrowestArc * focused.total) context.stroke();
            context.fillStyle = paint.ink;
            if (box !== focused) this.#label(box);
        }
        context.fillStyle = scene.paintOf(focused).ink;
        context.fillText(painter.fitted(scene.profile.texts.labels[focused.name], 2 * hub - 12), 0, -3);
        if (scene.state.measure !== "change") context.fillText(scene.selection.amount(focused.total), 0, 13);
        if (cursor && rings.flat().includes(cursor)) {
            Object.assign(context, { strokeStyle: scene.theme.text, lineWidth: 2 });
            this.#trace(cursor);
            context.stroke();
        }
    }

    /** @param {number} x @param {number} y @returns {import("./surface.js").Target | null} */
    targetAt(x, y) {
        const { focused } = this.navigator;
        const { width, height } = this.surface.painter;
        const [across, up] = [x - width / 2, height / 2 - y];
        const ring = firstAbove(this.#radii, Math.hypot(across, up));
        const turn = (Math.atan2(across, up) / fullTurn + 1) % 1;
        const least = narrowestArc * focused.total;
        const box =
            ring < this.#radii.length && focused.at(focused.start + turn * focused.total, focused.depth + ring, least);
        if (!box) return null;
        // The hub leads back out.
        return { box, focus: () => this.navigator.focus(box === focused ? (box.parent ?? box) : box) };
    }

    #boxesByRing() {
        const { focused } = this.navigator;
        const rings = [];
        for (let ring = [focused]; rings.length < mostRings; rings.push(ring)) {
            ring = ring.flatMap((box) => box.children()).filter((box) => box.total >= narrowestArc * focused.total);
            if (ring.length === 0) break;
        }
        return rings;
    }

    /** Angles run clockwise from the top. @param {Box} box */
    #shapeOf(box) {
        const { focused } = this.navigator;
        const from = ((box.start - focused.start) / focused.total) * fullTurn - Math.PI / 2;
        const ring = box.depth - focused.depth;
        const [inner, outer] = [this.#radii[ring - 1] ?? 0, this.#radii[ring]];
        return { from, to: from + (box.total / focused.total) * fullTurn, inner, outer };
    }

    /** @param {Box} box */
    #trace(box) {
        const { context } = this.surface.painter;
        const { from, to, inner, outer } = this.#shapeOf(box);
        context.beginPath();
        context.arc(0, 0, outer, from, to);
        if (box !== this.navigator.focused) context.arc(0, 0, inner, to, from, true);
        context.closePath();
    }

    /** Along the arc or across it, whichever is longer, and never upside down. @param {Box} box */
    #label(box) {
        const { painter } = this.surface;
        const { context } = painter;
        const { from, to, inner, outer } = this.#shapeOf(box);
        const [angle, radius] = [(from + to) / 2, (inner + outer) / 2];
        const length = Math.min(to - from, fullTurn / 3) * radius;
        const thickness = outer - inner;
        if ((to - from) * inner < 12 || thickness < labelledRing - 1) return;
        const forms = this.app.scene.profile.texts.labels[box.name];
        const write = (/** @type {string} */ text, /** @type {number} */ at, /** @type {number} */ tilt) => {
            context.save();
            context.translate(radius * Math.cos(at), radius * Math.sin(at));
            context.rotate(at + tilt);
            context.fillText(text, 0, 4);
            context.restore();
        };
        if (length < thickness) {
            return write(painter.fitted(forms, thickness - 8), angle, Math.cos(angle) < 0 ? Math.PI : 0);
        }

        const way = Math.sin(angle) > 0 ? -1 : 1;
        const letters = [...painter.fitted(forms, length - 10)];
        const widths = letters.map((letter) => context.measureText(letter).width);
        let along = -widths.reduce((a, b) => a + b, 0) / 2;
        letters.forEach((letter, i) => {
            write(letter, angle + (way * (along + widths[i] / 2)) / radius, (way * Math.PI) / 2);
            along += widths[i];
        });
    }
}

/**
 * Where not all rings can be thick enough for labels, those go to the rings in which the time divides. The trunk of
 * callers before that and the far rim become thin.
 * @param {Box[][]} rings
 * @param {number} room
 * @param {number} total
 */
function thicknesses(rings, room, total) {
    if (rings.length * labelledRing <= room) return rings.map(() => room / rings.length);
    const thin = Math.min(4, room / 3 / rings.length);
    const count = Math.floor((room - rings.length * thin) / (labelledRing - thin));
    const trunk = rings.findLastIndex((ring) => ring.some((box) => box.total > 0.8 * total));
    const first = clamp(trunk, 0, rings.length - count);
    const thick = (room - (rings.length - count) * thin) / Math.max(count, 1);
    return rings.map((_, ring) => (ring >= first && ring < first + count ? thick : thin));
}
