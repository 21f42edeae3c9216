// Prints the table for run.sh. Each opening has a browser of its own, so that no cache helps it.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";

import { launch } from "../../tests/support/browser.js";

const [html, json, runs] = process.argv.slice(2);
const speedscope = fileURLToPath(new URL("../../node_modules/speedscope/dist/release/index.html", import.meta.url));
const viewport = { width: 1440, height: 900 };

const painted = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

const viewers = {
    wick: {
        async open(page) {
            await page.goto(pathToFileURL(html).href);
            await page.waitForSelector("body[aria-busy=false]");
        },
        keys: { merged: "1", "time order": "2" },
    },
    speedscope: {
        async open(page) {
            await page.goto(pathToFileURL(speedscope).href);
            await page.setInputFiles("input[type=file]", json);
            await page.waitForFunction(() => document.title.startsWith("bench"));
        },
        keys: { merged: "2", "time order": "1" },
    },
};

// Turns the wheel with Ctrl held, once in each frame, as a pinch does.
async function pinch([frames, deltaY]) {
    const init = { ctrlKey: true, bubbles: true, cancelable: true, clientX: 500, clientY: 400, deltaY };
    for (let frame = 0; frame < frames; frame++) {
        document.elementFromPoint(init.clientX, init.clientY).dispatchEvent(new WheelEvent("wheel", init));
        await new Promise((done) => requestAnimationFrame(done));
    }
}

// The CPU time of the page's own thread: for each frame of a pinch that starts at the whole graph, and after it.
async function zoomTimes(page, key) {
    const session = await page.context().newCDPSession(page);
    await session.send("Performance.enable", { timeDomain: "threadTicks" });
    const busy = async () => {
        const { metrics } = await session.send("Performance.getMetrics");
        return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
    };
    await page.keyboard.press(key);
    await painted(page);
    const before = await page.screenshot();
    const frames = 60;
    const start = await busy();
    await page.evaluate(pinch, [frames, -5]);
    const end = await busy();
    await page.waitForTimeout(500);
    await painted(page);
    const after = (await busy()) - end;
    assert(!before.equals(await page.screenshot()), "the wheel did not zoom");
    return [(end - start) / frames, after];
}

async function measure({ open, keys }) {
    // speedscope needs WebGL, which a machine with no graphics card does in software.
    const browser = await launch(["--enable-unsafe-swiftshader"]);
    const session = await browser.newBrowserCDPSession();
    const cpu = async () => {
        const { processInfo } = await session.send("SystemInfo.getProcessInfo");
        return 1000 * processInfo.filter(({ type }) => type !== "GPU").reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    };
    const page = await browser.newPage({ viewport });
    page.setDefaultTimeout(600_000);
    const [cpuStart, start] = [await cpu(), performance.now()];
    await open(page);
    await painted(page);
    const figures = {
        "Open, elapsed": performance.now() - start,
        "Open, CPU time but for the GPU process": (await cpu()) - cpuStart,
    };
    for (const [view, key] of Object.entries(keys)) {
        [figures[`Zoom, ${view}: each frame`], figures[`Zoom, ${view}: once at rest`]] = await zoomTimes(page, key);
    }
    await browser.close();
    return figures;
}

const rounds = [];
for (let run = 0; run < runs; run++) rounds.push([await measure(viewers.wick), await measure(viewers.speedscope)]);

console.log("| Job | wick | speedscope | speedscope to wick |\n|---|---|---|---|");
for (const job of Object.keys(rounds[0][0])) {
    const [ours, theirs] = [0, 1].map((side) => median(rounds.map((round) => round[side][job])).toFixed(1));
    const ratios = rounds.map(([wick, peer]) => peer[job] / wick[job]);
    const [middle, least, most] = [median(ratios), Math.min(...ratios), Math.max(...ratios)].map((ratio) =>
        ratio.toFixed(1),
    );
    console.log(`| ${job} | ${ours} ms | ${theirs} ms | ${middle}x (${least} to ${most}) |`);
}
const [ourSize, theirSize] = [html, json].map((path) => statSync(path).size / 1e6);
console.log(
    `| File size | ${ourSize.toFixed(1)} MB | ${theirSize.toFixed(1)} MB | ${(theirSize / ourSize).toFixed(1)}x |`,
);
