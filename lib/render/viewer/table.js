// A sortable table that keeps only the rows in sight in the page.
import { button, div, fill } from "./dom.js";
import { clamp } from "./numbers.js";

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} key
 * @property {string} heading
 * @property {string} width A CSS grid track.
 * @property {(a: Row, b: Row) => number} compare The order of a first click.
 * @property {(row: Row) => HTMLElement} cell
 * @property {boolean} [text] Aligned left, and ascending at first.
 */

const lineHeight = 22;

/** @template Row */
export class Table {
    #head = div("row head");
    #lines = div("lines");
    #body = div("body", this.#lines);
    /** @type {Row[]} */
    #rows = [];
    /** @type {Column<Row>[]} */
    #columns = [];
    /** @type {(row: Row) => boolean} */
    #isPicked = () => false;

    /**
     * @param {string} name
     * @param {object} actions
     * @param {(sort: string) => void} actions.sort Gets a column's key, after a minus if it is reversed.
     * @param {(row: Row) => void} actions.pick
     * @param {(row: Row) => void} [actions.open]
     * @param {(row: Row, event: MouseEvent) => void} [actions.menu]
     */
    constructor(name, actions) {
        this.actions = actions;
        this.element = Object.assign(div("table", this.#head, this.#body), { role: "table", ariaLabel: name });
        this.#head.role = "row";
        this.#body.tabIndex = 0;
        this.#body.onscroll = () => this.#showLines();
        new ResizeObserver(() => this.#showLines()).observe(this.#body);

        // The rows are made anew all the time, so it is the body that listens.
        /** @param {(row: Row, event: MouseEvent) => void} [action] */
        const onRow = (action) => (/** @type {MouseEvent} */ event) => {
            const row = this.#rows[Math.floor((event.clientY - this.#lines.getBoundingClientRect().top) / lineHeight)];
            if (row === undefined || !action) return;
            event.preventDefault();
            action(row, event);
        };
        this.#lines.onclick = onRow((row, { detail }) => (detail > 1 ? actions.open : actions.pick)?.(row));
        this.#lines.oncontextmenu = onRow(actions.menu);
        this.#body.onkeydown = (event) => this.#press(event);
    }

    /** @param {Column<Row>[]} columns @param {Row[]} rows @param {string} sort */
    show(columns, rows, sort) {
        const reversed = sort.startsWith("-");
        const sorted = columns.find(({ key }) => key === sort.slice(+reversed)) ?? columns[0];
        this.#columns = columns;
        this.#rows = rows.sort(reversed ? (a, b) => sorted.compare(b, a) : sorted.compare);
        this.element.style.setProperty("--columns", columns.map(({ width }) => width).join(" "));
        this.element.ariaRowCount = String(rows.length + 1);
        const headings = columns.map((column) => {
            const next = column === sorted && !reversed ? `-${column.key}` : column.key;
            const heading = div(
                column.text ? "text" : "",
                button(column.heading, () => this.actions.sort(next)),
            );
            heading.role = "columnheader";
            if (column === sorted) heading.ariaSort = reversed === Boolean(column.text) ? "descending" : "ascending";
            return heading;
        });
        fill(this.#head, headings);
        this.#lines.style.height = `${rows.length * lineHeight}px`;
        this.#showLines();
    }

    /** Marks the picked rows, and brings the first into sight. @param {(row: Row) => boolean} isPicked */
    mark(isPicked) {
        this.#isPicked = isPicked;
        const top = this.#rows.findIndex(isPicked) * lineHeight;
        const body = this.#body;
        if (top >= 0) body.scrollTop = clamp(body.scrollTop, top + lineHeight - body.clientHeight, top);
        this.#showLines();
    }

    /** @param {KeyboardEvent} event */
    #press(event) {
        const index = this.#rows.findIndex(this.#isPicked);
        const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
        if (step === undefined) return;
        event.preventDefault();
        const row = this.#rows[index + step];
        if (row !== undefined) (step === 0 ? this.actions.open : this.actions.pick)?.(row);
    }

    #showLines() {
        const first = Math.max(Math.floor(this.#body.scrollTop / lineHeight) - 4, 0);
        const rows = this.#rows.slice(first, first + Math.ceil(this.#body.clientHeight / lineHeight) + 8);
        const lines = rows.map((row) => {
            const cells = this.#columns.map(({ cell }) => Object.assign(cell(row), { role: "cell" }));
            return Object.assign(div(this.#isPicked(row) ? "row picked" : "row", ...cells), { role: "row" });
        });
        this.#lines.style.paddingTop = `${first * lineHeight}px`;
        fill(this.#lines, lines);
    }
}
