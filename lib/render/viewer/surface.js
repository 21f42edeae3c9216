// A canvas that scrolls, and turns the pointer's gestures into calls of the view that draws on it.
import { div } from "./dom.js";
import { Painter, rowHeight } from "./painter.js";

/**
 * @typedef {{left: number, right: number, top: number}} Area
 *
 * @typedef {object} Target What lies under the pointer.
 * @property {import("./box.js").Box} [box]
 * @property {[string, ...string[]][]} [facts] Rows for the tooltip, in place of the box's own.
 * @property {string} [title] For what is no box.
 * @property {Area} [area]
 * @property {() => void} focus
 * @property {() => void} [click] Where a click is not to focus.
 *
 * @typedef {object} Drawer
 * @property {() => void} draw
 * @property {(x: number, y: number) => Target | null} targetAt
 * @property {(move: {scale?: number, about?: number, shift?: number}) => void} [move]
 */

export class Surface {
    painter = new Painter();
    #spacer = div("spacer");
    #hover = div("hover");
    #frame = 0;
    #height = 0;

    /** @param {import("./app.js").App} app @param {Drawer} drawer @param {string} name */
    constructor(app, drawer, name) {
        this.app = app;
        this.drawer = drawer;
        this.scroller = div("scroller", this.#spacer);
        this.element = div("surface", this.painter.canvas, this.#hover, this.scroller);
        this.element.dataset.graph = name;
        Object.assign(this.painter.canvas, { role: "img", ariaLabel: `${name} graph; the table has its figures` });
        this.#hover.hidden = true;
        new ResizeObserver(() => this.#isStale() && this.drawNow()).observe(this.scroller);
        this.scroller.onscroll = () => this.redraw();
        this.#listen();
    }

    /** How far it is scrolled from its root's edge. */
    get offset() {
        return Math.abs(this.scroller.scrollTop);
    }

    set offset(offset) {
        this.scroller.scrollTop = this.growsUp ? -offset : offset;
    }

    get growsUp() {
        return this.scroller.classList.contains("up");
    }

    set growsUp(up) {
        this.scroller.classList.toggle("up", up);
    }

    /** @param {number} height */
    set contentHeight(height) {
        if (height !== this.#height) this.#spacer.style.height = `${(this.#height = height)}px`;
    }

    get contentHeight() {
        return this.#height;
    }

    /** Draws at the next frame. */
    redraw() {
        this.#frame ||= requestAnimationFrame(() => this.drawNow());
    }

    drawNow() {
        cancelAnimationFrame(this.#frame);
        this.#frame = 0;
        if (!this.element.isConnected) return;
        this.#point(null);
        this.painter.begin(this.scroller.clientWidth, this.scroller.clientHeight, this.app.scene.theme);
        const { offset } = this;
        this.drawer.draw();
        this.element.classList.toggle("more", this.#height > offset + this.painter.height + 2);
    }

    /** @param {Area} area @param {string} color */
    outline({ left, right, top }, color) {
        const { painter } = this;
        const x = painter.snap(left);
        Object.assign(painter.context, { strokeStyle: color, lineWidth: 2 });
        painter.context.strokeRect(x + 1, painter.snap(top), Math.max(painter.snap(right) - x - 3, 1), rowHeight - 1);
    }

    /** @param {string} text Why there is nothing to draw. */
    say(text) {
        const { context, width, height } = this.painter;
        Object.assign(context, { fillStyle: this.app.scene.theme.quiet, textAlign: "center" });
        context.fillText(text, width / 2, height / 2);
    }

    #isStale() {
        const { painter, scroller } = this;
        return Math.abs(painter.width - scroller.clientWidth) + Math.abs(painter.height - scroller.clientHeight) >= 1;
    }

    /** @param {MouseEvent} event */
    #targetOf({ clientX, clientY }) {
        const { left, top } = this.scroller.getBoundingClientRect();
        return clientX - left < this.painter.width ? this.drawer.targetAt(clientX - left, clientY - top) : null;
    }

    /** @param {MouseEvent | null} event */
    #point(event) {
        const target = event && this.#targetOf(event);
        this.scroller.style.cursor = target ? "pointer" : "";
        this.#hover.hidden = !target?.area;
        if (target?.area) {
            const { left, right, top } = target.area;
            const size = `width:${Math.max(right - left - 1, 2)}px;height:${rowHeight - 1}px`;
            this.#hover.style.cssText = `left:${left}px;top:${top}px;${size}`;
        }
        this.app.tooltip.show(target, event);
    }

    #listen() {
        const { scroller, drawer, painter } = this;
        /** @type {{x: number, y: number, moved: boolean} | null} */
        let drag = null;
        scroller.onpointerdown = (event) => {
            const onCanvas = event.button === 0 && event.offsetX < painter.width;
            drag = onCanvas ? { x: event.clientX, y: event.clientY, moved: false } : null;
            if (drag) scroller.setPointerCapture(event.pointerId);
        };
        scroller.onpointermove = (event) => {
            if (!drag) return this.#point(event);
            const [across, down] = [event.clientX - drag.x, event.clientY - drag.y];
            if (!drag.moved && Math.hypot(across, down) < 5) return;
            drag = { x: event.clientX, y: event.clientY, moved: true };
            scroller.scrollTop -= down;
            if (across !== 0) drawer.move?.({ shift: -across / painter.width });
        };
        scroller.onpointerup = (event) => {
            const target = drag && !drag.moved ? this.#targetOf(event) : null;
            drag = null;
            (target?.click ?? target?.focus)?.();
        };
        scroller.onpointercancel = () => (drag = null);
        scroller.onpointerleave = () => this.#point(null);
        scroller.ondblclick = (event) => {
            const target = this.#targetOf(event);
            if (target?.click) target.focus();
        };
        scroller.oncontextmenu = (event) => {
            const target = this.#targetOf(event);
            if (!target?.box?.name) return;
            event.preventDefault();
            this.#point(null);
            this.app.menu.offerFrame(event, target.box.name, target.box.frame, target.focus);
        };
        scroller.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    }

    /** A pinch arrives as a wheel with Ctrl. @param {WheelEvent} event */
    #wheel(event) {
        if (!this.drawer.move) return;
        const { width } = this.painter;
        if (event.ctrlKey || event.metaKey) {
            this.drawer.move({ scale: wheelScale(event), about: event.offsetX / width });
        } else if (event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
            this.drawer.move({ shift: (event.deltaX || event.deltaY) / width });
        } else {
            return;
        }
        event.preventDefault();
    }
}

/** @param {WheelEvent} event */
export function wheelScale({ deltaY }) {
    return Math.exp((Math.sign(deltaY) * Math.min(Math.abs(deltaY), 30)) / 100);
}
