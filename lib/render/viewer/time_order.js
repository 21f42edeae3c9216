// Samples in the order in which they were taken, in a lane for each thread. What is in sight is the time range.
import { Box, boxOfNode } from "./box.js";
import { cellsOf, forEachRun, runAround } from "./lane_chart.js";
import { clamp, firstAbove, moved, ticks } from "./numbers.js";
import { rowHeight } from "./painter.js";
import { Memo } from "./scene.js";
import { Surface } from "./surface.js";
import { amount, counted, placeText, samplesText } from "./words.js";

/**
 * @typedef {import("./lanes.js").Lane} Lane
 * @typedef {import("./surface.js").Target} Target
 * @typedef {{lane: Lane, depth: number, top: number, stackTop: number, bottom: number}} Row `depth` is what it shows.
 */

const axisHeight = 20;
const headingHeight = 28;
const laneGap = 6;
const shallowestLane = 5;

export class TimeOrder {
    #memo = new Memo();
    /** @type {Row[]} */
    #rows = [];

    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
        this.surface = new Surface(app, this, "time order");
        this.element = this.surface.element;
    }

    update() {
        const { scene } = this.app;
        const lanes = scene.lanes();
        const toggled = scene.state.lanes.split(",");
        const fairDepth =
            lanes.length > 1 ? depthThatFits(lanes, this.surface.scroller.clientHeight - axisHeight) : Infinity;
        let top = axisHeight;
        this.#rows = lanes.map((lane) => {
            // A click shows all of a lane that is cut short, and shuts one that is whole.
            const afterClick = lane.depth > fairDepth ? lane.depth : -1;
            const depth = toggled.includes(String(lane.thread)) ? afterClick : Math.min(lane.depth, fairDepth);
            const stackTop = top + headingHeight + lane.steps.length * rowHeight;
            return { lane, depth, top, stackTop, bottom: (top += depth < 0 ? headingHeight : laneHeight(lane, depth)) };
        });
        this.surface.contentHeight = top;
        this.surface.drawNow();
    }

    followRange() {
        this.surface.redraw();
    }

    /** @param {Parameters<typeof moved>[2]} move */
    move(move) {
        this.app.moveRange(moved(this.app.range, this.app.scene.profile.timeEnd, move));
    }

    /** @param {string} key */
    press(key) {
        if (key === "ArrowLeft" || key === "ArrowRight") this.move({ shift: key === "ArrowLeft" ? -0.2 : 0.2 });
        if (key === "ArrowUp" || key === "ArrowDown") this.surface.offset += (key === "ArrowUp" ? -3 : 3) * rowHeight;
    }

    /** Brings the next or the previous run of a marked function to the middle. @param {1 | -1} step */
    nextHit(step) {
        const { marks, tree } = this.app.scene;
        const lanes = this.app.scene.lanes();
        if (!marks) return "";
        const walk = this.#memo.get("hits", [marks.names.join(""), lanes], () => {
            const hits = [];
            for (const lane of lanes) {
                for (let i = 0; i < lane.nodes.length; i++) {
                    if (!marks.under[lane.nodes[i]]) continue;
                    const [, end] = runAround(lane, i, (node) => marks.under[node] === 1, 0);
                    hits.push({ lane, node: lane.nodes[i], from: lane.starts[i], to: lane.ends[(i = end - 1)] });
                }
            }
            return { hits: hits.sort((a, b) => a.from - b.from), index: -1 };
        });
        const { hits } = walk;
        if (hits.length === 0) return "";
        walk.index = walk.index < 0 && step < 0 ? hits.length - 1 : (walk.index + step + hits.length) % hits.length;
        const { lane, node, from, to } = hits[walk.index];
        const row = /** @type {Row} */ (this.#rows.find((each) => each.lane === lane));
        this.app.setRange(moved([from, to], this.app.scene.profile.timeEnd, { scale: 6 }));
        const depth = tree.path(node).findIndex((id) => marks.names[tree.name[id]]) + 1;
        if (row.depth < depth) this.#toggle(lane);
        const bottom = row.stackTop + rowHeight * (depth + 1);
        this.surface.contentHeight = Math.max(this.surface.contentHeight, bottom);
        this.surface.offset = Math.max(row.top - axisHeight, bottom - this.surface.painter.height);
        return `${walk.index + 1} of ${hits.length}`;
    }

    draw() {
        const { painter, offset } = this.surface;
        const { context, width, height } = painter;
        const { theme, profile } = this.app.scene;
        if (this.#rows.length === 0) return this.surface.say(this.app.whyEmpty());

        const { step, values } = ticks(this.app.range, width / 110);
        context.fillStyle = theme.panel;
        for (const value of values) context.fillRect(painter.snap(this.#across(value)), 0, 1, height);
        for (const row of this.#rows) if (row.bottom > offset && row.top < offset + height) this.#drawLane(row, offset);

        context.fillStyle = theme.page;
        context.fillRect(0, 0, width, axisHeight);
        for (const value of values) {
            const x = painter.snap(this.#across(value));
            context.fillStyle = theme.rule;
            context.fillRect(x, 4, 1, axisHeight - 4);
            context.fillStyle = theme.quiet;
            context.fillText(placeText(value, step, profile.timeUnit), x + 5, 15);
        }
    }

    /** @param {number} x @param {number} y @returns {Target | null} */
    targetAt(x, y) {
        const { painter, offset } = this.surface;
        const row = y < axisHeight ? null : this.#rows.find(({ bottom }) => bottom > y + offset);
        if (!row) return null;
        const { lane } = row;
        const [from, to] = this.app.range;
        const time = from + (x / painter.width) * (to - from);
        const level = Math.floor((y + offset - row.top - headingHeight) / rowHeight);
        const top = row.top + headingHeight + level * rowHeight - offset;
        if (level < 0) return { focus: () => this.#toggle(lane) };
        if (level < lane.steps.length) return this.#stepAt(lane.steps[level], time, top);
        return level - lane.steps.length < row.depth ? this.#runAt(lane, level - lane.steps.length, time, top) : null;
    }

    /** @param {Row} row @param {number} offset */
    #drawLane({ lane, depth, top, stackTop }, offset) {
        const { painter } = this.surface;
        const { scene } = this.app;
        const { theme, profile, tree } = scene;
        const { head, steps, texts } = profile;
        const cells = cellsOf(lane, this.app.range, painter.width, profile);
        const stateColor = (/** @type {number} */ cell) => head.keys.states[cells[cell].state].color;

        const y = top - offset;
        painter.rectangle(theme.band, 0, painter.width, y, headingHeight - 2);
        painter.flush();
        const hidden = lane.depth - Math.max(depth, 0);
        const { label } = head.threads[lane.thread];
        const heading = `${hidden > 0 ? "▸" : "▾"} ${label}   ${profile.amount(lane.total)}`;
        const hint = () => (hidden > 0 ? `click for ${counted(hidden, "more row")}` : "");
        painter.label([heading], theme.text, { left: 2, right: painter.width, top: y + 2 }, hint);
        // The stacks close up over a thread's waits for a processor. This strip's height keeps the truth.
        cells.forEach(({ left, right, busy }, cell) => {
            const height = Math.max(painter.snap(6 * busy), 1);
            painter.rectangle(theme.paint(stateColor(cell)), left, right, y + 26 - height, height);
        });
        if (depth < 0) return painter.flush();

        lane.steps.forEach((runs, level) => {
            const rowTop = y + headingHeight + level * rowHeight;
            if (rowTop < -rowHeight || rowTop > painter.height) return;
            let drawnUpTo = -1;
            for (const run of runs) {
                const left = this.#across(steps.start[run]);
                const right = this.#across(profile.runEnds[run]);
                if (right <= Math.max(drawnUpTo, 0) || left >= painter.width) continue;
                drawnUpTo = Math.ceil(right);
                painter.box(theme.step, left, right, rowTop);
                painter.label(head.contexts[steps.context[run]].steps.slice(-1), theme.step.ink, {
                    left,
                    right,
                    top: rowTop,
                });
            }
        });

        const { graph } = scene.root("top down");
        const paints = this.#memo.get("paints", [scene.scheme, scene.marks, theme], () => new Map());
        const depthAt = (/** @type {number} */ down) => Math.floor((offset + down - stackTop) / rowHeight) + 1;
        forEachRun(
            cells,
            tree,
            [Math.max(depthAt(0), 1), Math.min(depthAt(painter.height), depth)],
            (node, first, end) => {
                const rowTop = stackTop - offset + (tree.depth[node] - 1) * rowHeight;
                const { left } = cells[first];
                const { right } = cells[end - 1];
                const name = tree.name[node];
                let paint;
                if (scene.scheme.states) {
                    // Each stretch of one state has its own colour.
                    const edge = right - left >= 3 ? right - 1 : right;
                    for (let i = first + 1, from = first; i <= end; i++) {
                        if (i < end && cells[i].state === cells[from].state) continue;
                        const [start, stop] = [cells[from].left, i < end ? Math.min(cells[i].left, edge) : edge];
                        if (stop > start) painter.piece(scene.paint(name, stateColor(from)), start, stop, rowTop);
                        from = i;
                    }
                    paint = scene.paint(name, stateColor(first));
                } else {
                    // But for a ratio, a frame has the same colour in every stack.
                    const key = scene.state.color === "ratio" ? node : tree.frame[node];
                    paint = paints.get(key);
                    if (!paint) paints.set(key, (paint = scene.paintOf(new Box(graph, null, [node]))));
                    painter.box(paint, left, right, rowTop);
                }
                painter.label(texts.labels[name], paint.ink, { left, right, top: rowTop });
            },
        );
        painter.flush();
    }

    /** @param {number[]} runs @param {number} time @param {number} top @returns {Target | null} */
    #stepAt(runs, time, top) {
        const { steps, runEnds, head } = this.app.scene.profile;
        const run = runs.findLast((each) => steps.start[each] <= time);
        if (run === undefined || time > runEnds[run]) return null;
        const { steps: path, labels } = head.contexts[steps.context[run]];
        const target = this.#stretch(steps.start[run], runEnds[run], top);
        target.facts.push(["Without children", amount(steps.self[run], "nanoseconds")]);
        for (const label of labels) target.facts.push(["Label", label]);
        return { ...target, title: path.join(" › ") };
    }

    /** @param {Lane} lane @param {number} level @param {number} time @param {number} top @returns {Target | null} */
    #runAt(lane, level, time, top) {
        const { scene, range } = this.app;
        const { tree, profile } = scene;
        const index = firstAbove(lane.ends, time);
        const node = lane.starts[index] <= time && tree.path(lane.nodes[index])[level];
        if (!node) return null;
        const pixel = (range[1] - range[0]) / this.surface.painter.width;
        const [first, end] = runAround(lane, index, (other) => other >= node && other < tree.end[node], pixel);
        const { values, hits, state } = profile.samples;
        const sum = (/** @type {Float64Array} */ column) => {
            return lane.samples.subarray(first, end).reduce((total, sample) => total + column[sample], 0);
        };
        const box = boxOfNode(scene.root("top down").graph, node);
        const target = this.#stretch(lane.starts[first], lane.ends[end - 1], top);
        if (!profile.head.timed) target.facts = [];
        target.facts.unshift(["This run", profile.amount(sum(values[0])), samplesText(sum(hits))]);
        if (scene.scheme.states)
            target.facts.push(["State", profile.head.keys.states[state[lane.samples[index]]].name]);
        return { ...target, box, click: () => this.app.inspect(box) };
    }

    /** @param {number} from @param {number} to @param {number} top */
    #stretch(from, to, top) {
        const { timeUnit, timeEnd } = this.app.scene.profile;
        // A thread's first sample, or a step in a rotated file, can start before 0.
        from = clamp(0, from, to);
        return {
            /** @type {NonNullable<Target["facts"]>} */
            facts: [
                ["Starts at", placeText(from, Math.max((to - from) / 100, 1), timeUnit)],
                ["Lasts", amount(to - from, timeUnit)],
            ],
            area: { left: this.#across(from), right: this.#across(to), top },
            focus: () => this.app.setRange(moved([from, to], timeEnd, { scale: 1.1 })),
        };
    }

    /** @param {number} time */
    #across(time) {
        const [from, to] = this.app.range;
        return clamp((time - from) / (to - from), 0, 1) * this.surface.painter.width;
    }

    /** @param {Lane} lane */
    #toggle({ thread }) {
        const toggled = new Set(this.app.state.lanes.split(",").filter(Boolean));
        if (!toggled.delete(String(thread))) toggled.add(String(thread));
        this.app.go({ lanes: [...toggled].join() }, { replace: true });
    }
}

/** @param {Lane} lane @param {number} depth */
function laneHeight(lane, depth) {
    return headingHeight + (lane.steps.length + Math.min(lane.depth, depth)) * rowHeight + laneGap;
}

/** One deep stack is not to push the other threads out of sight. @param {Lane[]} lanes @param {number} room */
function depthThatFits(lanes, room) {
    const fits = (/** @type {number} */ depth) => lanes.reduce((sum, lane) => sum + laneHeight(lane, depth), 0) <= room;
    let depth = shallowestLane;
    while (depth < room / rowHeight && fits(depth + 1)) depth++;
    return depth;
}
