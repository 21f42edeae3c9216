// The light and dark themes as a canvas needs them. Boxes get their colours for a light page, and adapt here.

/** @typedef {{fill: string, ink: string, pixel: number}} Paint `pixel` is the fill as `ImageData` holds it. */

/** @param {string} color "#rrggbb" */
function channels(color) {
    return [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));
}

/** @param {string} from @param {string} to @param {number} share */
function mixed(from, to, share) {
    const target = channels(to);
    const parts = channels(from).map((part, i) => Math.round(part + (target[i] - part) * share));
    return `#${parts.map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}

/** @param {string} fill @param {string} ink @returns {Paint} */
function paintWith(fill, ink) {
    return { fill, ink, pixel: new Uint32Array(Uint8Array.of(...channels(fill), 255).buffer)[0] };
}

export class Theme {
    /** @type {Map<string, {plain: Paint, faded: Paint}>} */
    #paints = new Map();

    /** Switches the page to it. @param {boolean} dark */
    constructor(dark) {
        document.documentElement.dataset.theme = dark ? "dark" : "light";
        const style = getComputedStyle(document.body);
        const color = (/** @type {string} */ name) => style.getPropertyValue(`--${name}`).trim();
        this.dark = dark;
        this.font = style.fontFamily;
        this.page = color("page");
        this.panel = color("panel");
        this.rule = color("rule");
        this.text = color("text");
        this.quiet = color("quiet");
        this.accent = color("accent");
        this.hit = paintWith(color("hit"), "#16101f");
        this.band = paintWith(this.panel, this.text);
        this.step = paintWith(color("step"), this.text);
        /** Boxes too narrow to draw one by one. */
        this.dust = paintWith(color("dust"), this.quiet);
    }

    /** @param {string} color */
    paint(color, faded = false) {
        let paints = this.#paints.get(color);
        if (!paints) {
            const plain = this.#adapted(color);
            const fill = mixed(plain.fill, this.page, this.dark ? 0.72 : 0.62);
            this.#paints.set(color, (paints = { plain, faded: paintWith(fill, this.quiet) }));
        }
        return faded ? paints.faded : paints.plain;
    }

    /** @param {string} color @returns {Paint} */
    #adapted(color) {
        if (!this.dark) return paintWith(color, "#1b1e24");
        const parts = channels(color);
        const brightest = Math.max(...parts);
        // Pale greys recede on white. To recede on black they have to turn dark.
        const isGrey = brightest - Math.min(...parts) < 24;
        if (isGrey) return paintWith(mixed(this.page, "#c8d2e6", 0.05 + (255 - brightest) / 170), this.text);
        return paintWith(mixed(color, this.page, 0.13), "#101216");
    }
}
