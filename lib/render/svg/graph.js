// Hover, zoom and search for wick's SVG flame graph. The picture is whole without this script.
(() => {
    "use strict";

    /**
     * @typedef {object} Box
     * @property {SVGGElement} element
     * @property {number} index Boxes are in depth-first order, so its callees are those from here to `end`.
     * @property {number} end
     * @property {Box | undefined} parent
     * @property {number} entry Its function, in `functions`.
     * @property {number} line
     * @property {number} start
     * @property {number} width
     * @property {boolean} shown
     * @property {boolean} hit
     */

    const svg = /** @type {SVGSVGElement} */ (document.currentScript?.closest("svg"));
    const part = (/** @type {string} */ id) => /** @type {SVGGElement} */ (svg.getElementById(id));
    const frames = part("frames");
    const header = part("header");
    const setting = (/** @type {string} */ name) => Number(frames.dataset[name]);
    const [margin, span, padding] = ["left", "span", "padding"].map(setting);
    const drawn = { width: svg.viewBox.baseVal.width, height: svg.viewBox.baseVal.height };
    const page = { ...drawn };
    const standsAlone = svg === document.querySelector(":root") && window === window.top;

    const functions = [...part("functions").children].map((entry) => ({
        forms: (entry.textContent ?? "").split("\n"),
        facts: /** @type {SVGElement} */ (entry).dataset,
    }));
    const boxes = readBoxes();
    const state = { zoom: boxes[0], search: "", ignoreCase: false };

    function readBoxes() {
        /** @type {Box[]} */
        const all = [];
        /** @type {Box[]} */
        const path = [];
        for (let next = frames.firstElementChild; next; next = next.nextElementSibling) {
            const element = /** @type {SVGGElement} */ (next);
            const [depth, entry, line, start, width] = (element.dataset.box ?? "").split(" ").map(Number);
            const index = all.length;
            for (const closed of path.splice(depth)) closed.end = index;
            const parent = path.at(-1);
            path.push({ element, index, end: 0, parent, entry, line, start, width, shown: true, hit: false });
            all.push(path[depth]);
        }
        for (const closed of path) closed.end = all.length;
        return all;
    }

    /**
     * @param {Element} parent
     * @param {string} tag An HTML tag starts with `html:`.
     * @param {Record<string, string | number>} attributes
     * @param {string} [text]
     * @returns {any}
     */
    function add(parent, tag, attributes = {}, text = "") {
        const space = tag.startsWith("html:") ? "http://www.w3.org/1999/xhtml" : svg.namespaceURI;
        const element = document.createElementNS(space, tag.replace("html:", ""));
        set(element, attributes);
        element.textContent = text;
        return parent.appendChild(element);
    }

    /** @type {(element: Element, attributes: Record<string, string | number>) => void} */
    function set(element, attributes) {
        for (const name in attributes) element.setAttribute(name, String(attributes[name]));
    }

    const rectOf = (/** @type {Box} */ box) => /** @type {SVGRectElement} */ (box.element.querySelector("rect"));

    // Labels

    const fontSize = Number(svg.getAttribute("font-size"));
    const hasLabels = rectOf(boxes[0]).height.baseVal.value >= fontSize;
    const ruler = /** @type {CanvasRenderingContext2D} */ (
        add(document.createElementNS(svg.namespaceURI, "g"), "html:canvas").getContext("2d")
    );
    ruler.font = `${fontSize}px ${getComputedStyle(svg).fontFamily}`;
    const measure = (/** @type {string} */ text) => ruler.measureText(text).width;

    /** @type {(text: string, room: number) => string} */
    function cut(text, room) {
        const letters = [...text.slice(0, room)];
        let [fits, over] = [0, letters.length];
        while (over - fits > 1) {
            const middle = (fits + over) >> 1;
            if (measure(`${letters.slice(0, middle).join("")}…`) <= room) fits = middle;
            else over = middle;
        }
        return fits < 3 ? "" : `${letters.slice(0, fits).join("")}…`;
    }

    /** @type {(box: Box) => string} */
    function figureOf(box) {
        const share = box.width / span;
        const isRound = share >= 0.0995 && (share < 0.995 || share >= 0.9995);
        return box.element.dataset.figure ?? (share < 0.0005 ? "<0.1%" : `${(100 * share).toFixed(isRound ? 0 : 1)}%`);
    }

    /** @type {(box: Box, x: number, width: number) => void} */
    function label(box, x, width) {
        for (const text of box.element.querySelectorAll("text")) text.remove();
        const room = width - 2 * padding;
        if (room < fontSize || !hasLabels) return;
        const { forms } = functions[box.entry];
        const own = forms[forms.length - 1];
        const form = forms.find((text) => measure(text) <= room);
        const words = form ?? cut(own, room);
        if (!words) return;
        const y = Number(rectOf(box).getAttribute("y")) + setting("baseline");
        const scopes = words.endsWith(own) ? words.length - own.length : 0;
        const text = add(box.element, "text", { x: x + padding, y });
        if (scopes) add(text, "tspan", {}, words.slice(0, scopes));
        text.append(words.slice(scopes));

        const figure = figureOf(box);
        if (!form || !figure || measure(form + figure) + setting("figureRoom") > room) return;
        if (box.parent && figure === figureOf(box.parent)) return;
        add(box.element, "text", { class: "figure", x: x + width - padding, y, "text-anchor": "end" }, figure);
    }

    // Zoom and search

    const placed = { zoom: boxes[0], width: drawn.width };

    function place() {
        const { zoom } = state;
        if (placed.zoom === zoom && placed.width === page.width) return;
        Object.assign(placed, { zoom, width: page.width });
        const full = page.width - 2 * margin;
        const leastWide = setting("leastWide");
        for (const box of boxes) {
            const isCaller = box.index < zoom.index && box.end >= zoom.end;
            const shown = isCaller || (box.index >= zoom.index && box.index < zoom.end);
            if (shown !== box.shown) box.element.classList.toggle("away", !shown);
            box.shown = shown;
            if (!shown) continue;
            const x = margin + (isCaller ? 0 : (full * (box.start - zoom.start)) / zoom.width);
            const width = isCaller ? full : (full * box.width) / zoom.width;
            box.element.classList.toggle("caller", isCaller);
            box.element.classList.toggle("wide", width >= leastWide);
            for (const rect of box.element.querySelectorAll("rect")) set(rect, { x, width });
            label(box, x, width);
        }
    }

    /** Text that is no valid expression, such as `operator(`, is sought as it stands. */
    function pattern() {
        const flags = state.ignoreCase ? "i" : "";
        try {
            return new RegExp(state.search, flags);
        } catch {
            return new RegExp(state.search.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
        }
    }

    /** The width of the hits from `top` upwards, in which a hit inside another counts once. */
    function widthOfHits(/** @type {Box} */ top) {
        let sum = 0;
        for (let i = top.index; i < top.end; i = boxes[i].hit ? boxes[i].end : i + 1) {
            if (boxes[i].hit) sum += boxes[i].width;
        }
        return sum;
    }

    function search() {
        const wanted = pattern();
        const matches = functions.map(({ forms }, entry) => entry > 0 && state.search !== "" && wanted.test(forms[0]));
        for (const box of boxes) {
            if (box.hit !== matches[box.entry]) box.hit = box.element.classList.toggle("hit");
        }
        svg.classList.toggle("searching", state.search !== "");
        const percent = (/** @type {Box} */ top) => `${((100 * widthOfHits(top)) / top.width).toFixed(2)}%`;
        const omits = frames.dataset.omits === "true";
        if (!state.search) matched.textContent = "";
        else if (!matches.includes(true)) matched.textContent = omits ? "No match among the boxes drawn" : "No match";
        else {
            const inView = state.zoom.parent ? ` of all, ${percent(state.zoom)} of this view` : "";
            matched.textContent = `Matched: ${omits ? "at least " : ""}${percent(boxes[0])}${inView}`;
        }
    }

    function show() {
        leave();
        place();
        search();
        reset.hidden = !state.zoom.parent;
        if (field.value !== state.search) field.value = state.search;
        set(caseButton, { "aria-pressed": String(!state.ignoreCase) });
    }

    /** A zoom is a step that Back undoes. */
    function change(/** @type {Partial<typeof state>} */ changes) {
        const zooms = changes.zoom !== undefined && changes.zoom !== state.zoom;
        Object.assign(state, changes);
        show();
        if (!standsAlone) return;
        const saved = new URLSearchParams();
        if (state.zoom.parent) saved.set("zoom", String(state.zoom.index));
        if (state.search) saved.set("s", state.search);
        if (state.ignoreCase) saved.set("i", "1");
        history[zooms ? "pushState" : "replaceState"](null, "", `#${saved}`);
    }

    /** flamegraph.pl's links have the search in the query. */
    function restore() {
        const saved = new URLSearchParams(location.href.includes("#") ? location.hash.slice(1) : location.search);
        state.zoom = boxes[Number(saved.get("zoom"))] ?? boxes[0];
        state.search = saved.get("s") ?? "";
        state.ignoreCase = saved.has("i");
        show();
    }

    // Hover

    const boxOf = new Map(boxes.map((box) => [/** @type {Element} */ (box.element), box]));
    const boxAt = (/** @type {Event} */ event) => boxOf.get(/** @type {any} */ (event.target).closest("g"));
    /** @type {{box: Box, title: Element} | undefined} */
    let hovered;

    function leave() {
        hovered?.box.element.prepend(hovered.title);
        hovered = undefined;
        tooltip.hidden = true;
        outline.classList.add("away");
    }

    function enter(/** @type {Box} */ box) {
        // The title is away for the time, or the browser would show it too.
        const title = /** @type {Element} */ (box.element.querySelector("title"));
        title.remove();
        hovered = { box, title };
        const { forms, facts } = functions[box.entry];
        const file = facts.file && (box.line ? `${facts.file}:${box.line}` : facts.file);
        const lines = {
            name: `${frames.dataset.nametype} ${forms[0]}`.trim(),
            measure: title.textContent?.slice(forms[0].length + 2, -1),
            details: box.element.querySelector("desc")?.textContent,
            full: facts.full,
            place: [file ?? facts.module, "inlined" in box.element.dataset && "(inlined)"].filter(Boolean).join(" "),
        };
        tooltip.replaceChildren();
        for (const [kind, text] of Object.entries(lines)) if (text) add(tooltip, "html:div", { class: kind }, text);
        tooltip.hidden = false;
        for (const name of ["x", "y", "width", "height"]) set(outline, { [name]: rectOf(box).getAttribute(name) ?? 0 });
        outline.classList.remove("away");
    }

    /** @type {(x: number, y: number) => DOMPoint} */
    const onPage = (x, y) => new DOMPoint(x, y).matrixTransform(svg.getScreenCTM()?.inverse());

    function hover(/** @type {MouseEvent} */ event) {
        const box = boxAt(event);
        if (box !== hovered?.box) {
            leave();
            if (box) enter(box);
        }
        const { x, y } = onPage(event.clientX, event.clientY);
        const corner = onPage(innerWidth, innerHeight);
        const below = y + 18 + tooltip.offsetHeight <= Math.min(corner.y, page.height);
        const left = Math.min(x + 12, Math.min(corner.x, page.width) - margin - tooltip.offsetWidth);
        tooltip.style.left = `${Math.max(0, left)}px`;
        tooltip.style.top = `${Math.max(0, (below ? y + 18 : y - 12 - tooltip.offsetHeight) - scrolled())}px`;
    }

    // The page

    const scrolled = () => (standsAlone ? Math.max(0, onPage(0, 0).y) : 0);

    /** The header stays in sight. */
    function follow() {
        set(header, { transform: `translate(0 ${scrolled()})` });
        set(overlay, { width: page.width, height: Math.min(page.height - scrolled(), 5000) });
    }

    /** Fills a wider window, and shrinks to a narrower one. */
    function fit() {
        if (standsAlone && innerWidth > 0) {
            // Its own height first, so that the scroll bar is counted if there will be one.
            set(svg, { height: drawn.height });
            const windowWidth = visualViewport ? visualViewport.width * visualViewport.scale : innerWidth;
            const width = svg.classList.contains("fluid") ? Math.floor(windowWidth) : drawn.width;
            const scale = Math.min(1, width / drawn.width);
            page.width = Math.max(width, drawn.width);
            page.height = Math.max(drawn.height, Math.floor(innerHeight / scale));
            set(svg, { width, height: page.height * scale, viewBox: `0 0 ${page.width} ${page.height}` });
        }
        follow();
    }

    const fill = part("background").getAttribute("fill") ?? "";
    const paper = { width: "100%", height: Number(header.dataset.height), fill };
    header.prepend(add(header, "rect", paper));
    const outline = add(svg, "rect", { id: "outline", rx: 2 });
    header.before(outline);
    const overlay = add(header, "foreignObject", { id: "overlay" });
    const controls = add(overlay, "html:div", { id: "controls" });
    const matched = add(controls, "html:output", { id: "matched" });
    const reset = add(controls, "html:button", { id: "unzoom", title: "Esc" }, "Reset zoom");
    const field = add(controls, "html:input", { id: "search", placeholder: "Search by regex (Ctrl-F)" });
    field.spellcheck = false;
    const caseButton = add(controls, "html:button", { id: "case", title: "Match case (Ctrl-I)" }, "Aa");
    const tooltip = add(overlay, "html:div", { id: "tooltip" });

    frames.addEventListener("mousemove", hover);
    frames.addEventListener("mouseleave", leave);
    frames.addEventListener("click", (event) => change({ zoom: boxAt(event) ?? state.zoom }));
    reset.addEventListener("click", () => change({ zoom: boxes[0] }));
    field.addEventListener("input", () => change({ search: field.value }));
    caseButton.addEventListener("click", () => change({ ignoreCase: !state.ignoreCase }));
    svg.classList.add("live");

    (svg === document.querySelector(":root") ? window : svg).addEventListener("keydown", (event) => {
        const { key, ctrlKey, metaKey } = /** @type {KeyboardEvent} */ (event);
        if (key === "F3" || (key === "f" && (ctrlKey || metaKey))) {
            field.focus({ preventScroll: true });
            field.select();
        } else if (key === "i" && (ctrlKey || metaKey)) change({ ignoreCase: !state.ignoreCase });
        else if (key === "Escape") change(state.search ? { search: "" } : { zoom: boxes[0] });
        else return;
        event.preventDefault();
    });
    addEventListener("scroll", follow);
    addEventListener("popstate", restore);
    addEventListener("resize", () => {
        fit();
        show();
    });
    // Hidden for now, or measuring the window would lay out every box in a place that it is about to leave.
    frames.classList.add("away");
    fit();
    restore();
    frames.classList.remove("away");
    // A tall graph opens at its root.
    if (standsAlone && !svg.classList.contains("inverted")) addEventListener("load", () => scrollTo(0, page.height));
})();
