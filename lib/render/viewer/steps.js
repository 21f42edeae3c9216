// The table of steps: the runs of each path of steps that the filters leave, with their exact times.
import { briefFigure, div, span, withBar } from "./dom.js";
import { clamp } from "./numbers.js";
import { Table } from "./table.js";
import { clipStepRuns } from "./time_range.js";
import { amount, withCommas } from "./words.js";

/**
 * @typedef {object} StepRow
 * @property {string[]} path
 * @property {number} order Its place among the rows, which puts children under their parent.
 * @property {StepRow[]} children
 * @property {number} start Since the start of the time range; Infinity if the filters leave nothing of the step.
 * @property {number} end
 * @property {number} duration
 * @property {number} self
 * @property {number} count
 * @property {number} sampled
 */

export class StepsTable {
    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
        /** @type {Table<StepRow>} */
        this.table = new Table("Steps", {
            sort: (steps) => app.go({ steps }, { replace: true }),
            pick: ({ path }) => app.go({ view: "flame", step: path[path.length - 1] }),
        });
        this.element = this.table.element;
        this.element.classList.add("steps");
    }

    update() {
        const { scene } = this.app;
        const rows = getStepRows(scene);
        const longest = rows.reduce((most, { duration }) => Math.max(most, duration), 1);
        const nested = scene.state.steps === "start";
        const rangeLength = scene.range ? scene.range[1] - scene.range[0] : scene.profile.timeEnd;
        /** @typedef {import("./table.js").Column<StepRow>} StepColumn */
        /** @type {(key: "duration" | "self", heading: string) => StepColumn} */
        const timeColumn = (key, heading) => ({
            key,
            heading,
            width: key === "self" ? "124px" : "100px",
            compare: (a, b) => b[key] - a[key],
            cell: (row) => {
                const text = row.count > 0 ? amount(row[key], "nanoseconds") : "–";
                return withBar(div("figure", span("", text)), row[key] / longest);
            },
        });
        /** @type {StepColumn[]} */
        const columns = [
            {
                key: "name",
                heading: "Step",
                width: "minmax(120px, 1fr)",
                text: true,
                compare: (a, b) => a.path.join().localeCompare(b.path.join()),
                cell: ({ path }) => {
                    const cell = div("text", nested ? path[path.length - 1] : path.join(" › "));
                    if (nested) cell.style.paddingLeft = `${10 + 16 * (path.length - 1)}px`;
                    return Object.assign(cell, { title: "Show this step's flame graph" });
                },
            },
            {
                key: "count",
                heading: "Runs",
                width: "64px",
                compare: (a, b) => b.count - a.count,
                cell: ({ count }) => div("figure", withCommas(count)),
            },
            timeColumn("duration", "Duration"),
            timeColumn("self", "Without children"),
            {
                key: "sampled",
                heading: "Sampled",
                width: "76px",
                compare: (a, b) => b.sampled - a.sampled,
                cell: ({ sampled }) => div("figure", briefFigure(scene.selection.amount(sampled))),
            },
            {
                key: "start",
                heading: scene.range ? "Start in range" : "Start",
                width: "minmax(120px, 1fr)",
                text: true,
                compare: (a, b) => a.order - b.order,
                cell: ({ start, end }) => {
                    const stretch = withBar(
                        span("stretch"),
                        Math.max(end / rangeLength, start / rangeLength + 0.005),
                        start / rangeLength,
                    );
                    return div("start", span("", amount(start, "nanoseconds")), stretch);
                },
            },
        ];
        this.table.show(columns, rows, scene.state.steps);
    }
}

/** The rows of `wick top --steps` for the same filters and time range. @param {import("./scene.js").Scene} scene */
function getStepRows({ profile, filter, range, selection }) {
    const { steps, head, samples, time, durations } = profile;
    const origin = range && head.timed ? range[0] : 0;
    /** @type {(path: string[]) => StepRow} */
    const makeRow = (path) => {
        return { path, order: 0, children: [], start: Infinity, end: 0, duration: 0, self: 0, count: 0, sampled: 0 };
    };
    const root = makeRow([]);
    /** @type {StepRow[]} */
    const rows = [];
    for (const { name, parent } of head.stepRows) {
        const parentRow = parent === null ? root : rows[parent];
        const row = makeRow([...parentRow.path, name]);
        rows.push(row);
        parentRow.children.push(row);
    }

    const rowOfContext = head.contexts.map(({ row }) => rows[row ?? -1]);
    for (const { run, start, end, duration, self, count } of clipStepRuns(profile, range)) {
        const row = rowOfContext[steps.context[run]];
        if (!row || !filter.keepsRun(run)) continue;
        row.start = clamp(start - origin, 0, row.start);
        row.end = Math.max(row.end, end - origin);
        row.duration += duration;
        row.self += self;
        row.count += count;
    }
    // A step with no run of its own starts with the first sample or step inside it.
    selection.weights.forEach((weight, i) => {
        const row = rowOfContext[samples.context[i]];
        const share = selection.shares?.[i] ?? 1;
        if (!row || share === 0) return;
        row.sampled += weight * share;
        if (row.count === 0) row.start = head.timed ? clamp(time[i] - durations[i] - origin, 0, row.start) : 0;
    });
    for (const row of rows.toReversed()) {
        for (const child of row.children) {
            row.sampled += child.sampled;
            if (row.count === 0) row.start = Math.min(row.start, child.start);
        }
    }
    return listDescendants(root).map((row, order) => ({ ...row, order }));
}

/** In preorder, with siblings by start and then by name. @param {StepRow} row @returns {StepRow[]} */
function listDescendants({ children, path: { length: depth } }) {
    return children
        .filter(({ start }) => start < Infinity)
        .sort((a, b) => a.start - b.start || (a.path[depth] < b.path[depth] ? -1 : 1))
        .flatMap((child) => [child, ...listDescendants(child)]);
}
