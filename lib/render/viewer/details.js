// The panel about one box or function: its figures, its time for each source line, and its whole stack.
import { briefFigure, button, byId, div, element, fill, span, swatch, withBar } from "./dom.js";
import { boxFacts, factsGrid, fullNameOf, functionFacts, nameLine, whereText } from "./facts.js";
import { sourceLines } from "./lines.js";
import { Memo } from "./scene.js";
import { baseName, counted, percent } from "./words.js";

/** @typedef {import("./box.js").Box} Box */

const framesAtFirst = 200;

export class Details {
    #element = byId("details");
    #memo = new Memo();

    /** @param {import("./app.js").App} app */
    constructor(app) {
        this.app = app;
    }

    update() {
        const { scene, inspected } = this.app;
        const name = inspected ? inspected.name : scene.picked;
        this.#element.hidden = !name;
        if (!name) return;
        const inputs = [inspected, name, scene.selection, scene.theme, scene.scheme];
        this.#memo.get("content", inputs, () => this.#show(name, inspected));
    }

    /** @param {number} name @param {Box | null} box */
    #show(name, box) {
        const { app } = this;
        const { selection, profile } = app.scene;
        const frame = box ? box.frame : selection.frameOfName(name);
        const fullName = frame ? fullNameOf(profile, frame) : profile.names[name];
        const close = button("×", () => (box ? app.inspect(null) : app.pick(0)), "Close");
        const commands = app.menu.frameCommands(name, frame).map(([text, action]) => button(text, action));
        const lines = element("section", { className: "source" });
        fill(this.#element, [
            div("heading", div("name", profile.names[name]), Object.assign(close, { ariaLabel: "Close" })),
            fullName !== profile.names[name] && div("full-name", fullName),
            div("where", whereText(profile, frame, true)),
            factsGrid(box ? boxFacts(box) : functionFacts(selection, name)),
            div("commands", ...commands),
            lines,
            box && this.#stack(box),
        ]);
        this.#element.scrollTop = 0;
        if (app.scene.state.measure !== "change") this.#showLines(lines, name, box);
    }

    /** @param {HTMLElement} section @param {number} name @param {Box | null} box */
    async #showLines(section, name, box) {
        const { selection, profile, tree } = this.app.scene;
        if (!profile.head.sites) return;
        // The zoom that opened the panel is drawn first.
        await new Promise((resume) => setTimeout(resume));
        const ofBox = box?.graph.kind === "top down";
        const nodes = [];
        if (ofBox) nodes.push(box.node);
        else for (let node = 1; node < tree.size; node++) if (tree.name[node] === name) nodes.push(node);
        const lines = await sourceLines(selection, nodes);
        if (!lines.some(({ line }) => line > 0)) return;

        const whole = ofBox ? box.total : selection.byName().total[name];
        const rows = lines.map(({ file, line, self, total }) => {
            const text = profile.texts.sources[file]?.[line];
            const place = line ? `${text === undefined ? baseName(file) : ""}:${line}` : "no line";
            const cells = [
                span(self > 0 ? "figure" : "figure quiet", briefFigure(selection.amount(self))),
                withBar(
                    span("figure", briefFigure(selection.amount(total)), span("share", percent(total, whole))),
                    total / whole,
                ),
                span("text", span(text === undefined ? "" : "quiet", place), text && element("code", {}, ` ${text}`)),
            ];
            return Object.assign(div("line", ...cells), { title: `${file}:${line}\n${text ?? ""}`.trim() });
        });
        const heading = ofBox ? "Lines of this box" : "Lines of the function";
        const head = div("line quiet", span("figure", "Self"), span("figure", "Total"), span("text", "Line"));
        fill(section, [element("h2", {}, heading), head, ...rows]);
    }

    /** Innermost first, as a debugger prints it. @param {Box} box */
    #stack(box, most = framesAtFirst) {
        const { scene } = this.app;
        const boxes = [];
        for (let each = /** @type {Box | null} */ (box); each?.name; each = each.parent) boxes.push(each);
        if (box.upward) boxes.reverse();
        const rows = boxes.slice(0, most).map((each) => {
            const color = scene.theme.paint(scene.scheme.color(each)).fill;
            const name = span("name-line", swatch(color), ...nameLine(scene.profile, each.name));
            const row = div("frame", name, span("where", whereText(scene.profile, each.frame).split(" · ")[0]));
            return Object.assign(row, {
                title: fullNameOf(scene.profile, each.frame),
                onclick: () => this.app.inspect(each),
            });
        });
        const section = element("section", { className: "stack" });
        const more = button(`Show all ${counted(boxes.length, "frame")}`, () =>
            section.replaceWith(this.#stack(box, Infinity)),
        );
        return fill(section, [element("h2", {}, "Stack"), ...rows, boxes.length > most && more]);
    }
}
