// The whole run at a glance, and the handle of the time range: drag to select, drag the range to pan, wheel to zoom.
import { div } from "./dom.js";
import { clamp, moved, ticks } from "./numbers.js";
import { Painter } from "./painter.js";
import { Memo } from "./scene.js";
import { wheelScale } from "./surface.js";
import { placeText } from "./words.js";

/** @typedef {import("./numbers.js").Span} Span */

const narrowestBar = 3;
const widestBar = 12;
// With fewer, a bar shows more of the timer than of the program.
const samplesInBar = 6;
const barsTop = 17;
const edgeReach = 5;

export class Minimap {
    #painter = new Painter();
    #memo = new Memo();

    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
        this.element = div("minimap", this.#painter.canvas);
        this.element.title = "Drag to select a time range; double-click for the whole run";
        new ResizeObserver(() => this.draw()).observe(this.element);
        this.#listen();
    }

    draw() {
        const { clientWidth, clientHeight } = this.element;
        if (clientWidth === 0) return;
        const { scene, range } = this.app;
        const { theme, profile } = scene;
        const painter = this.#painter;
        painter.begin(clientWidth, clientHeight, theme);
        const { context, width, height } = painter;
        const count = Math.ceil(clamp(profile.size / samplesInBar, width / widestBar, width / narrowestBar));
        const kind = scene.state.color === "state" ? "states" : scene.state.color === "package" ? "packages" : "owners";
        const bars = this.#memo.get("bars", [scene.lanes(), count, kind], () => barsOf(scene, count, kind));
        const keys = profile.head.keys[kind];
        const [left, right] = range.map((time) => (time / profile.timeEnd) * width);

        const tops = new Float64Array(count).fill(height);
        bars.forEach((heights, key) => {
            heights.forEach((share, bar) => {
                if (share === 0) return;
                const [from, to] = [(bar * width) / count, ((bar + 1) * width) / count];
                const tall = share * (height - barsTop);
                const paint = theme.paint(keys[key].color, to < left || from > right);
                painter.rectangle(paint, from, to, (tops[bar] -= tall), tall);
            });
        });
        painter.flush();

        const { step, values } = ticks([0, profile.timeEnd], width / 110);
        context.font = `11px ${theme.font}`;
        for (const value of values) {
            const x = painter.snap((value / profile.timeEnd) * width);
            context.fillStyle = theme.rule;
            context.fillRect(x, 3, 1, barsTop - 5);
            context.fillStyle = theme.quiet;
            context.fillText(placeText(value, step, profile.timeUnit), x + 5, 13);
        }
        if (right - left > width - 0.01) return;
        const [x, across] = [painter.snap(left), Math.max(painter.snap(right - left), 2)];
        Object.assign(context, { fillStyle: `${theme.accent}1c`, strokeStyle: theme.accent, lineWidth: 2 });
        context.fillRect(x, 0, across, height);
        context.strokeRect(x, 1, across, height - 2);
    }

    /** @param {MouseEvent} event */
    #timeOf({ clientX }) {
        const { left, width } = this.element.getBoundingClientRect();
        return clamp((clientX - left) / width, 0, 1) * this.app.scene.profile.timeEnd;
    }

    /**
     * What a drag from here would do.
     * @param {MouseEvent} event
     * @returns {{cursor: string, to: (time: number) => Span}}
     */
    #gripAt(event) {
        const { timeEnd } = this.app.scene.profile;
        const { range } = this.app;
        const [from, to] = range;
        const start = this.#timeOf(event);
        const reach = (edgeReach * timeEnd) / this.#painter.width;
        /** @type {(anchor: number) => (time: number) => Span} */
        const stretch = (anchor) => (time) => [Math.min(anchor, time), Math.max(anchor, time)];
        if (to - from >= timeEnd || start < from - reach || start > to + reach)
            return { cursor: "text", to: stretch(start) };
        if (to - from > 3 * reach && start < from + reach) return { cursor: "ew-resize", to: stretch(to) };
        if (to - from > 3 * reach && start > to - reach) return { cursor: "ew-resize", to: stretch(from) };
        return { cursor: "grab", to: (time) => moved(range, timeEnd, { shift: (time - start) / (to - from) }) };
    }

    #listen() {
        const { element, app } = this;
        /** @type {{x: number, moved: boolean, to: (time: number) => Span} | null} */
        let drag = null;
        element.onpointerdown = (event) => {
            if (event.button !== 0) return;
            drag = { x: event.clientX, moved: false, to: this.#gripAt(event).to };
            element.setPointerCapture(event.pointerId);
        };
        element.onpointermove = (event) => {
            if (!drag) return void (element.style.cursor = this.#gripAt(event).cursor);
            drag.moved ||= Math.abs(event.clientX - drag.x) > 2;
            const range = drag.to(this.#timeOf(event));
            if (drag.moved && range[1] > range[0]) app.moveRange(range);
        };
        element.onpointerup = element.onpointercancel = () => {
            if (drag?.moved) app.setRange(app.range);
            drag = null;
        };
        element.ondblclick = () => app.go({ range: "" });
        const wheel = (/** @type {WheelEvent} */ event) => {
            event.preventDefault();
            const [from, to] = app.range;
            const about = clamp((this.#timeOf(event) - from) / (to - from), 0, 1);
            const sideways = Math.abs(event.deltaX) > Math.abs(event.deltaY);
            const move = sideways ? { shift: event.deltaX / 400 } : { scale: wheelScale(event), about };
            app.moveRange(moved(app.range, app.scene.profile.timeEnd, move));
        };
        element.addEventListener("wheel", wheel, { passive: false });
    }
}

/**
 * For each state, or each owner or package of the innermost frame, its height in each bar. Samples that have no times
 * fill the axis evenly, so for them it is the depth of the stacks that shows.
 * @param {import("./scene.js").Scene} scene
 * @param {number} count
 * @param {"states" | "owners" | "packages"} kind
 */
function barsOf(scene, count, kind) {
    const { profile, tree } = scene;
    const { head, samples } = profile;
    const bars = head.keys[kind].map(() => new Float64Array(count));
    const byState = kind === "states";
    const keyOfFrame = profile.frames.function.map(
        (id) => profile.texts.functions[id][kind === "owners" ? "owner" : "package"],
    );
    const scale = count / profile.timeEnd;
    for (const { samples: ids, nodes, starts, ends } of scene.lanes()) {
        for (let i = 0; i < ids.length; i++) {
            const heights = bars[byState ? samples.state[ids[i]] : keyOfFrame[tree.frame[nodes[i]]]];
            const from = starts[i] * scale;
            const to = Math.max(ends[i] * scale, from + 1e-6);
            const density = head.timed ? samples.values[0][ids[i]] / (to - from) : tree.depth[nodes[i]];
            for (let bar = Math.floor(from); bar < to && bar < count; bar++) {
                heights[bar] += density * (Math.min(to, bar + 1) - Math.max(from, bar));
            }
        }
    }
    const tallest = Math.max(...bars[0].map((_, bar) => bars.reduce((sum, heights) => sum + heights[bar], 0)));
    return bars.map((heights) => heights.map((height) => height / (tallest || 1)));
}
