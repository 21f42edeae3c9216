// Loads each file that is named on the command line in the real speedscope, and saves what that understood of FILE as
// FILE.exported.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

import { launch, open } from "../support/browser.js";

const app = fileURLToPath(new URL("../../node_modules/speedscope/dist/release/index.html", import.meta.url));
const browser = await launch(["--enable-unsafe-swiftshader"]);
try {
    for (const path of process.argv.slice(2)) {
        const { page } = await open(browser, app);
        const failures = [];
        page.on("console", (message) => /Failed to load/.test(message.text()) && failures.push(message.text()));
        await page.setInputFiles("input[type=file]", path);
        const { name } = JSON.parse(readFileSync(path, "utf8"));
        await page.waitForFunction((title) => document.title === title, `${name} - speedscope`);
        assert.deepEqual(failures, []);

        const download = page.waitForEvent("download");
        await page.keyboard.press("Control+s");
        await (await download).saveAs(`${path}.exported`);
        await page.close();
    }
} finally {
    await browser.close();
}
