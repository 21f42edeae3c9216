// The keyboard, and the help card that lists it.
import { byId, div, element, fill, span } from "./dom.js";

/**
 * @typedef {import("./app.js").App} App
 * @typedef {{keys: string[], shown?: string[], text: string, run?: (app: App, key: string) => void}} Shortcut
 */

/** @type {Record<string, Shortcut[]>} */
const shortcuts = {
    Views: [
        {
            keys: ["1", "2", "3", "4", "5"],
            shown: ["1", "…", "5"],
            text: "Switch view",
            run: (app, key) => app.go({ view: app.choices.get("view")?.[+key - 1]?.[0] ?? app.state.view }),
        },
        { keys: ["i"], text: "Flame or icicle", run: (app) => app.cycle("shape") },
        { keys: ["l"], text: "By name or left-heavy", run: (app) => app.cycle("order") },
        { keys: ["v"], text: "Top-down or from leaves", run: (app) => app.cycle("direction") },
        { keys: ["m"], text: "My code, tidy or all frames", run: (app) => app.cycle("frames") },
        { keys: ["r"], text: "Collapse recursion", run: (app) => app.cycle("recursion") },
        { keys: ["c"], text: "Next colouring", run: (app) => app.cycle("color") },
        { keys: ["w"], text: "Next width, or side of a diff", run: (app) => app.cycle("measure") },
        { keys: ["t"], text: "Show or hide the table", run: (app) => app.toggleTable() },
        { keys: ["d"], text: "Light or dark", run: (app) => app.toggleTheme() },
    ],
    "In the graph": [
        { keys: ["/"], text: "Search by regular expression", run: (app) => app.controls.startSearch() },
        {
            keys: ["n", "N"],
            text: "Next and previous hit",
            run: (app, key) => app.controls.nextHit(key === "n" ? 1 : -1),
        },
        {
            keys: ["ArrowLeft", "ArrowUp", "ArrowDown", "ArrowRight"],
            shown: ["←", "↑", "↓", "→"],
            text: "Move between boxes",
            run: (app, key) => app.view.press?.(key),
        },
        { keys: ["Enter"], text: "Focus on the box", run: (app, key) => app.view.press?.(key) },
        {
            keys: ["s"],
            text: "Its sandwich",
            run: (app) => app.pick(app.inspected?.name ?? app.scene.picked, "sandwich"),
        },
        {
            keys: ["+", "=", "-"],
            shown: ["+", "−"],
            text: "Zoom in and out",
            run: (app, key) => app.view.move?.({ scale: key === "-" ? 2 : 0.5 }),
        },
        { keys: ["0"], text: "Reset the zoom", run: (app) => app.resetZoom() },
        { keys: ["Escape"], shown: ["Esc"], text: "Undo search, highlight, zoom", run: (app) => app.backOut() },
        { keys: ["e"], text: "Export", run: (app) => app.controls.offerExports() },
        { keys: ["?"], text: "This card", run: () => helpCard().showModal() },
    ],
    Pointer: [
        { keys: [], shown: ["Click"], text: "Focus; in time order, details" },
        { keys: [], shown: ["Right-click"], text: "A frame's menu" },
        { keys: [], shown: ["Ctrl", "Wheel"], text: "Zoom, as a pinch does" },
        { keys: [], shown: ["Drag"], text: "Pan; on the timeline, select a range" },
        { keys: [], shown: ["Double-click"], text: "In time order, zoom to a box; in the table, sandwich" },
    ],
};

function helpCard() {
    return /** @type {HTMLDialogElement} */ (byId("help"));
}

/** @param {App} app */
export function listenToKeys(app) {
    const card = helpCard();
    const sections = Object.entries(shortcuts).map(([heading, entries]) => {
        const rows = entries.map(({ keys, shown = keys, text }) => {
            return div("shortcut", span("keys", ...shown.map((key) => element("kbd", {}, key))), text);
        });
        return element("section", {}, element("h2", {}, heading), ...rows);
    });
    fill(card, [div("columns", ...sections)]);
    card.onclick = () => card.close();
    byId("show-help").onclick = () => card.showModal();

    addEventListener("keydown", (event) => {
        const { key } = event;
        const target = /** @type {HTMLElement} */ (event.target);
        if ((event.ctrlKey || event.metaKey) && key === "f") {
            event.preventDefault();
            return app.controls.startSearch();
        }
        if (card.open) return key === "?" ? card.close() : undefined;
        const isTaken = target.matches("#search, select") || (key === "Enter" && target.matches("button"));
        if (isTaken || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
        const shortcut = Object.values(shortcuts)
            .flat()
            .find(({ keys }) => keys.includes(key));
        if (!shortcut) return;
        event.preventDefault();
        shortcut.run?.(app, key);
    });
    // A button that was clicked gives the keyboard back, or Enter would press it again.
    addEventListener("click", ({ detail, target }) => {
        if (detail > 0 && target instanceof HTMLButtonElement) target.blur();
    });
}
