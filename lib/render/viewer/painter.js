// Draws boxes and their labels on a canvas, on whole device pixels, and a colour at a time.
import { Slivers } from "./slivers.js";

export const rowHeight = 18;
const labelPadding = 4;
const narrowestLabel = 24;
const figureRoom = 64;

export class Painter {
    /** @type {Map<import("./theme.js").Paint, number[]>} */
    #rectangles = new Map();
    /** @type {{text: string, x: number, y: number, ink: string}[]} */
    #labels = [];
    /** Measuring each label would cost more than drawing it. */
    #characterWidths = new Float32Array(0x10000);
    #slivers = new Slivers();

    canvas = document.createElement("canvas");
    context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    width = 0;
    height = 0;
    scale = 1;

    /** Starts a picture. @param {number} width @param {number} height @param {import("./theme.js").Theme} theme */
    begin(width, height, theme) {
        const { canvas, context } = this;
        const scale = (this.scale = devicePixelRatio);
        const [columns, rows] = [Math.floor(width * scale), Math.floor(height * scale)];
        if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
        canvas.style.width = `${(this.width = columns / scale)}px`;
        canvas.style.height = `${(this.height = rows / scale)}px`;
        this.#slivers.resize(Math.max(columns, 1), Math.ceil(height / rowHeight) + 4);
        context.setTransform(scale, 0, 0, scale, 0, 0);
        context.clearRect(0, 0, width, height);
        context.font = `12px ${theme.font}`;
        context.textBaseline = "alphabetic";
        context.textAlign = "left";
    }

    /** @param {number} position */
    snap(position) {
        return Math.round(position * this.scale) / this.scale;
    }

    /**
     * @param {import("./theme.js").Paint} paint
     * @param {number} left
     * @param {number} right
     * @param {number} top
     * @param {number} height
     */
    rectangle(paint, left, right, top, height) {
        const x = this.snap(left);
        const y = this.snap(top);
        const list = this.#rectangles.get(paint) ?? [];
        if (list.length === 0) this.#rectangles.set(paint, list);
        list.push(x, y, Math.max(this.snap(right) - x, 1 / this.scale), this.snap(top + height) - y);
    }

    /**
     * A box of a row, with a gap after it.
     * @param {import("./theme.js").Paint} paint
     * @param {number} left
     * @param {number} right
     * @param {number} top
     */
    box(paint, left, right, top) {
        this.piece(paint, left, right - left >= 3 ? right - 1 : right, top);
    }

    /** @type {Painter["box"]} */
    piece(paint, left, right, top) {
        if (right - left >= 3) return this.rectangle(paint, left, right, top, rowHeight - 1);
        const { scale } = this;
        const x = Math.round(left * scale);
        this.#slivers.add(paint, x, Math.max(Math.round(right * scale), x + 1), Math.round(top * scale));
    }

    /**
     * @param {string[]} forms
     * @param {string} ink
     * @param {import("./surface.js").Area} area
     * @param {() => string} [figure] For the right end, if the whole name leaves room.
     */
    label(forms, ink, { left, right, top }, figure) {
        if (right - left < narrowestLabel) return;
        const room = right - left - 2 * labelPadding;
        const text = this.fitted(forms, room);
        const y = this.snap(top + 13);
        if (text) this.#labels.push({ text, ink, x: this.snap(left + labelPadding), y });
        if (!figure || text !== forms[0] || room - this.#widthOf(text) < figureRoom) return;
        const end = figure();
        this.#labels.push({
            text: end,
            ink: `${ink}b0`,
            x: this.snap(right - labelPadding - 1 - this.#widthOf(end)),
            y,
        });
    }

    /** Draws the rectangles that have been collected, so that later ones lie over them. */
    flushRectangles() {
        const { context } = this;
        for (const [{ fill }, list] of this.#rectangles) {
            context.fillStyle = fill;
            for (let i = 0; i < list.length; i += 4) context.fillRect(list[i], list[i + 1], list[i + 2], list[i + 3]);
        }
        this.#rectangles.clear();
        this.#slivers.flush(context, Math.round((rowHeight - 1) * this.scale));
    }

    /** Draws all that has been collected. */
    flush() {
        const { context } = this;
        this.flushRectangles();
        let lastInk = "";
        for (const { text, x, y, ink } of this.#labels) {
            if (ink !== lastInk) context.fillStyle = lastInk = ink;
            context.fillText(text, x, y);
        }
        this.#labels = [];
    }

    /** The first form that fits, or else the start of the last. @param {string[]} forms @param {number} room */
    fitted(forms, room) {
        const whole = forms.find((form) => this.#fittingLength(form, room) === form.length);
        if (whole !== undefined) return whole;
        const last = forms[forms.length - 1];
        const start = last.slice(0, this.#fittingLength(last, room - this.#widthAt("…", 0)));
        return start.length < 2 ? "" : `${start}…`;
    }

    /** @param {string} text */
    #widthOf(text) {
        let width = 0;
        for (let at = 0; at < text.length; at++) width += this.#widthAt(text, at);
        return width;
    }

    /** @param {string} text @param {number} room */
    #fittingLength(text, room) {
        let length = 0;
        while (length < text.length && (room -= this.#widthAt(text, length)) >= 0) length++;
        return length;
    }

    /**
     * The second half of a surrogate pair has no width, so no cut falls before it.
     * @param {string} text
     * @param {number} at
     */
    #widthAt(text, at) {
        const code = text.charCodeAt(at);
        if (code >= 0xdc00 && code <= 0xdfff) return 0;
        const length = code >= 0xd800 && code <= 0xdbff ? 2 : 1;
        return (this.#characterWidths[code] ||= this.context.measureText(text.slice(at, at + length)).width);
    }
}
