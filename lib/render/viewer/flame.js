// A flame or icicle graph.
import { BoxNavigator } from "./navigator.js";
import { clamp, moved } from "./numbers.js";
import { rowHeight } from "./painter.js";
import { spanOf, spanText } from "./state.js";
import { Surface } from "./surface.js";
import { percent } from "./words.js";

/** @typedef {import("./box.js").Box} Box */

const narrowestBox = 1;
const glideTime = 160;
const calmMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class FlameGraph {
    /** The part of the root that is in sight, as shares of it. @type {import("./numbers.js").Span} */
    #span = [0, 1];
    /** @type {{from: import("./numbers.js").Span, since: number} | null} */
    #glide = null;
    /** @type {Box | null} */
    #lastCursor = null;

    /** @param {import("./app.js").App} app @param {"flame" | "callers" | "callees"} name */
    constructor(app, name) {
        this.app = app;
        this.keepsSpan = name === "flame";
        this.navigator = new BoxNavigator(app, name === "callers" ? "callers" : "zoom");
        this.surface = new Surface(app, this, name);
        this.element = this.surface.element;
    }

    update(root = this.app.scene.root(), growsUp = this.app.scene.state.shape === "flame") {
        const sameGraph = root === this.navigator.root && growsUp === this.surface.growsUp;
        const refocused = this.navigator.update(root);
        const { focused } = this.navigator;
        this.surface.growsUp = growsUp;
        if (refocused && sameGraph && !calmMotion.matches) this.#glide = { from: this.#span, since: performance.now() };
        if (refocused || this.keepsSpan) {
            const byHand = this.keepsSpan ? spanOf(this.app.scene.state.span) : null;
            const whole = root.total || 1;
            this.#span = byHand ?? [focused.start / whole, (focused.start + (focused.total || 1)) / whole];
        }
        if (refocused || !sameGraph) {
            // The focus's callers take no more than a third of the room, which is for what it calls.
            const room = this.surface.scroller.clientHeight;
            const top = focused.depth * rowHeight;
            const { offset } = this.surface;
            if (top < offset || top > offset + room / 2) this.#scrollTo(Math.max(0, top - room / 3));
        }
        this.surface.drawNow();
    }

    /** Keeps the cursor in sight. */
    followCursor() {
        const { cursor } = this.navigator;
        if (cursor && cursor !== this.#lastCursor) {
            const top = cursor.depth * rowHeight;
            const offset = clamp(this.surface.offset, top + 2 * rowHeight - this.surface.painter.height, top);
            if (offset !== this.surface.offset) this.#scrollTo(offset);
        }
        this.#lastCursor = cursor;
        this.surface.redraw();
    }

    /** @param {string} key */
    press(key) {
        this.navigator.press(key, this.surface.growsUp);
    }

    /** @param {1 | -1} step */
    nextHit(step) {
        return this.navigator.nextHit(step);
    }

    /** @param {Parameters<typeof moved>[2]} move */
    move(move) {
        this.#glide = null;
        this.#span = moved(this.#span, 1, move);
        this.surface.redraw();
        if (!this.keepsSpan) return;
        const span = spanText(this.#span, 1);
        this.app.goSoon(span ? { span } : { span, zoom: "" });
    }

    draw() {
        const { surface } = this;
        const { painter, offset } = surface;
        const { scene } = this.app;
        const { root, focused, cursor } = this.navigator;
        if (root.total <= 0) {
            surface.contentHeight = 0;
            return surface.say(this.app.whyEmpty());
        }

        const [from, to] = this.#shownSpan().map((share) => share * root.total);
        const scale = painter.width / (to - from);
        const firstRow = Math.floor(offset / rowHeight);
        const lastRow = Math.floor((offset + painter.height) / rowHeight);
        // Looking two screens ahead tells how far there is to scroll, without opening every box of a deep graph.
        const lastRowOpened = lastRow + 2 * (lastRow - firstRow);
        /** @type {[Box, number, number, number][]} */
        const mixed = [];
        // A figure that repeats its parent's is no news.
        const { figure = (box) => percent(box.total, scene.selection.total) } = scene.scheme;
        const figureOf = (/** @type {Box} */ box) => {
            return box.parent && box !== focused && figure(box) === figure(box.parent) ? "" : figure(box);
        };
        let rows = 0;
        for (let row = [root]; row.length > 0 && rows <= lastRowOpened; rows++) {
            const top = this.#topOf(rows, offset);
            const shown = rows >= firstRow && rows <= lastRow;
            const dust = new Dust(painter, top, scene.theme.dust, narrowestBox);
            const markedDust = new Dust(painter, top, scene.theme.hit, 0);
            const above = [];
            for (const box of row) {
                const left = Math.max((box.start - from) * scale, 0);
                const right = Math.min((box.start + box.total - from) * scale, painter.width);
                if (right <= left) continue;
                if (right - left < narrowestBox) {
                    if (shown) (scene.marks?.within(box) ? markedDust : dust).add(left, right);
                    continue;
                }
                for (const child of box.children()) above.push(child);
                if (!shown) continue;
                const faded = rows < focused.depth;
                const paint = scene.paintOf(box, faded);
                painter.box(paint, left, right, top);
                painter.label(scene.profile.texts.labels[box.name], paint.ink, { left, right, top }, () =>
                    figureOf(box),
                );
                if (scene.scheme.states && !scene.marks && !faded && right - left > 12)
                    mixed.push([box, left, right, top]);
            }
            dust.finish();
            markedDust.finish();
            row = above;
        }
        painter.flushRectangles();
        for (const place of mixed) this.#stripeStates(...place);
        painter.flush();
        if (cursor) surface.outline(this.#areaOf(cursor, [from, to]), scene.theme.text);
        surface.contentHeight = (rows > lastRowOpened ? scene.tree.height : rows) * rowHeight;
    }

    /** @param {number} x @param {number} y @returns {import("./surface.js").Target | null} */
    targetAt(x, y) {
        const { painter, offset, growsUp } = this.surface;
        const { root } = this.navigator;
        const [from, to] = this.#span.map((share) => share * root.total);
        const place = from + (x / painter.width) * (to - from);
        const depth = Math.floor(((growsUp ? painter.height - y : y) + offset) / rowHeight);
        const box = root.at(place, depth, (narrowestBox * (to - from)) / painter.width);
        return box && { box, area: this.#areaOf(box, [from, to]), focus: () => this.navigator.focus(box) };
    }

    /**
     * A box has the colour of its main state, and the shares of all along its foot.
     * @param {Box} box
     * @param {number[]} place
     */
    #stripeStates(box, ...[left, right, top]) {
        const { scheme, theme, profile } = this.app.scene;
        const parts = scheme.states?.(box) ?? [];
        if (Math.max(...parts) > 0.98 * box.total) return;
        const scale = (right - left - 1) / box.total;
        parts.forEach((part, state) => {
            const paint = theme.paint(profile.head.keys.states[state].color);
            if (part > 0) this.surface.painter.rectangle(paint, left, (left += part * scale), top + rowHeight - 3, 2);
        });
    }

    /** @param {number} offset */
    #scrollTo(offset) {
        const { surface } = this;
        surface.contentHeight = Math.max(surface.contentHeight, offset + surface.scroller.clientHeight);
        surface.offset = offset;
    }

    /** @param {number} depth @param {number} offset */
    #topOf(depth, offset) {
        const { painter, growsUp } = this.surface;
        return growsUp ? painter.height + offset - (depth + 1) * rowHeight : depth * rowHeight - offset + 1;
    }

    /** @param {Box} box @param {number[]} span In weights. */
    #areaOf(box, [from, to]) {
        const { painter, offset } = this.surface;
        const across = (/** @type {number} */ place) => clamp((place - from) / (to - from), 0, 1) * painter.width;
        return { left: across(box.start), right: across(box.start + box.total), top: this.#topOf(box.depth, offset) };
    }

    #shownSpan() {
        // The first picture of a glide has already moved, so that a click is answered at once.
        const progress = this.#glide ? (performance.now() - this.#glide.since + 16) / glideTime : 1;
        if (!this.#glide || progress >= 1) return this.#span;
        this.surface.redraw();
        const { from } = this.#glide;
        return this.#span.map((end, i) => end + (from[i] - end) * (1 - progress) ** 3);
    }
}

/** Joins the boxes of a row that are too narrow to draw, so that their width is still seen. */
class Dust {
    #left = 0;
    #right = -Infinity;

    /**
     * @param {import("./painter.js").Painter} painter
     * @param {number} top
     * @param {import("./theme.js").Paint} paint
     * @param {number} least The width above which a stretch is drawn.
     */
    constructor(painter, top, paint, least) {
        this.painter = painter;
        this.top = top;
        this.paint = paint;
        this.least = least;
    }

    /** @param {number} left @param {number} right */
    add(left, right) {
        if (left > this.#right + 0.5) {
            this.finish();
            this.#left = left;
        }
        this.#right = right;
    }

    finish() {
        if (this.#right - this.#left > this.least) this.painter.box(this.paint, this.#left, this.#right, this.top);
    }
}
