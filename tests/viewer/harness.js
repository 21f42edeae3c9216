// Makes pages with the wick command, opens them in one shared browser, and reads them as a person would.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { launch, open } from "../support/browser.js";

export const folder = mkdtempSync(join(tmpdir(), "wick-viewer-"));
const browser = await launch();
after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
});
execFileSync("viewer_profiles", { cwd: folder });

const rowHeight = 18;
// What the viewer shows by default is, for `wick top`, this.
export const tidy = ["--hide", "^(_start|__libc_start_main|start_thread|std::thread::.*)$", "--collapse-recursion"];

export function wick(...words) {
    return execFileSync("wick", words, { cwd: folder, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

export function write(name, text) {
    writeFileSync(join(folder, name), text);
}

// The rows of the first table that the command prints, as lists of cells.
export function printedRows(...words) {
    const lines = wick(...words, "-n", "0")
        .trimEnd()
        .split("\n\n")[1]
        .split("\n");
    return lines
        .map((line) => line.trim().split(/ {2,}/))
        .filter((cells) => cells.length > 1)
        .slice(1);
}

// `wick top`'s functions, each with its self and total as "213 ms 14.2%".
export function top(...words) {
    const rows = printedRows("top", ...words).map(([self, selfShare, total, totalShare, name]) => {
        return [name, { self: `${self} ${selfShare}`, total: `${total} ${totalShare}` }];
    });
    assert(rows.length > 0);
    return Object.fromEntries(rows);
}

export function shareOf(figure) {
    return parseFloat(figure.split(" ").at(-1)) / 100;
}

// A test of the page that a wick command writes. It also fails on any error in the page, or any request.
export function viewerTest(name, { command = ["convert", "server.pb.gz"], rest = [], prepare, ...options }, body) {
    test(name, async () => {
        prepare?.();
        wick(...command, "-o", "page.html", ...rest);
        const { page, problems } = await open(browser, join(folder, "page.html"), {
            reducedMotion: "reduce",
            ...options,
        });
        try {
            const viewer = new Viewer(page);
            await viewer.settle();
            await body(viewer, page);
        } finally {
            await page.close();
            assert.deepEqual(problems, []);
        }
    });
}

class Viewer {
    constructor(page) {
        this.page = page;
    }

    async settle() {
        const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        await this.page.evaluate(frame);
        await this.page.waitForSelector("body[aria-busy=false]");
        await this.page.evaluate(frame);
    }

    // One part of the state, from the address.
    async state(key) {
        return new URLSearchParams(await this.page.evaluate(() => location.hash.slice(1))).get(key);
    }

    async click(name) {
        await this.page.getByRole("button", { name, exact: true }).first().click();
        await this.settle();
    }

    async select(name, label) {
        await this.page.getByRole("combobox", { name, exact: true }).selectOption({ label });
        await this.settle();
    }

    async press(...keys) {
        for (const key of keys) {
            await this.page.keyboard.press(key);
            await this.settle();
        }
    }

    async search(text) {
        await this.page.fill("#search", text);
        await this.settle();
    }

    // Does something whose result reaches the address only later, and waits for that.
    async untilAddressChanges(action) {
        const before = await this.page.evaluate(() => location.hash);
        await action();
        await this.page.waitForFunction((hash) => location.hash !== hash, before);
        await this.settle();
    }

    text(selector) {
        return this.page.textContent(selector);
    }

    // Each row's cells, with a space between the parts of a figure.
    rows(selector = "#top .lines .row") {
        return this.page.$$eval(selector, (rows) => {
            const parts = (cell) => [...cell.childNodes].map((part) => part.textContent).filter(Boolean);
            return rows.map((row) =>
                [...row.children].map((cell) => parts(cell).join(cell.matches(".figure") ? " " : "")),
            );
        });
    }

    // In the shape of `top`.
    async functions() {
        const rows = (await this.rows()).map(([self, total, name]) => [
            name,
            { self: self === "0" ? "0 ns 0.0%" : self, total },
        ]);
        return Object.fromEntries(rows);
    }

    // A point of a graph: a share of the way across it, and a number of rows from its top or its bottom.
    async point(graph, across, { fromTop, fromBottom }) {
        const { x, y, width, height } = await this.page.locator(`[data-graph="${graph}"] canvas`).boundingBox();
        const down = fromTop === undefined ? height - (fromBottom + 0.5) * rowHeight : (fromTop + 0.5) * rowHeight;
        return [x + across * width, y + down];
    }

    // The tooltip at a point; null if there is none.
    async hover(point) {
        await this.page.mouse.move(...point);
        await this.page.evaluate(() => new Promise((done) => requestAnimationFrame(done)));
        if (await this.page.isHidden("#tooltip")) return null;
        return this.card("#tooltip");
    }

    card(selector) {
        return this.page.$eval(selector, (card) => {
            const text = (part) => card.querySelector(part)?.textContent;
            const facts = [...card.querySelectorAll(".fact")].map((fact) =>
                [...fact.children].map((cell) => cell.textContent),
            );
            const figures = facts.map(([heading, ...rest]) => [heading, rest.slice(0, 2).join(" ")]);
            const samples = facts[0]?.at(-1);
            return {
                name: text(".name"),
                fullName: text(".full-name"),
                where: text(".where"),
                samples,
                ...Object.fromEntries(figures),
            };
        });
    }

    async clickAt(point, options) {
        await this.page.mouse.click(...point, options);
        await this.settle();
    }

    async drag(from, to) {
        await this.page.mouse.move(...from);
        await this.page.mouse.down();
        await this.page.mouse.move(...to);
        await this.page.mouse.up();
    }

    // The colour on the canvas at a point, taken above the labels, as CSS spells it.
    colorAt([x, y]) {
        return this.page.evaluate(
            ([x, y]) => {
                const canvas = document.elementsFromPoint(x, y).find((each) => each.tagName === "CANVAS");
                const { left, top } = canvas.getBoundingClientRect();
                const place = [x - left, y - top - 7].map((position) => Math.floor(position * devicePixelRatio));
                return `rgb(${canvas
                    .getContext("2d")
                    .getImageData(...place, 1, 1)
                    .data.slice(0, 3)
                    .join(", ")})`;
            },
            [x, y],
        );
    }

    async legend() {
        const entry = (key) => [key.textContent, key.querySelector(".swatch, .scale").style.background];
        return Object.fromEntries(
            await Promise.all((await this.page.$$("#legend .key")).map((key) => key.evaluate(entry))),
        );
    }

    async export(item, name) {
        await this.click("Export");
        const [download] = await Promise.all([
            this.page.waitForEvent("download"),
            this.page.getByRole("menuitem", { name: item }).click(),
        ]);
        await download.saveAs(join(folder, name));
        return download.suggestedFilename();
    }
}
