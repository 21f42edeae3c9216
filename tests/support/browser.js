// Opens pages in the Chromium on the PATH, for tests and benchmarks.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

export function launch(args = []) {
    const executablePath = process.env.PATH.split(delimiter)
        .flatMap((folder) => ["chromium", "chromium-browser"].map((name) => join(folder, name)))
        .find((path) => existsSync(path));
    assert(executablePath, "Chromium is not on the PATH: ./dev test installs it");
    return chromium.launch({ executablePath, args });
}

// Opens a local file, with `suffix` as its query or fragment; other options go to Playwright's newPage. `problems`
// collects script errors, console errors and requests for anything but local files, which are refused.
export async function open(browser, path, { suffix = "", ...options } = {}) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
    page.setDefaultTimeout(120_000);
    const problems = [];
    page.on("pageerror", (error) => problems.push(`script error: ${error.message}`));
    page.on("console", (message) => {
        if (message.type() === "error") problems.push(`console error: ${message.text()}`);
    });
    await page.route(
        (url) => !["file:", "data:", "blob:"].includes(url.protocol),
        (route) => {
            problems.push(`request: ${route.request().url()}`);
            return route.abort();
        },
    );
    await page.goto(pathToFileURL(path).href + suffix);
    return { page, problems };
}
