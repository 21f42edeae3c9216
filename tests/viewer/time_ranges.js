// Time ranges and the layout of samples on the time axis.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { amount } from "../../lib/render/viewer/words.js";
import { folder, viewerTest, wick } from "./harness.js";

/** @param {string} milliseconds */
const formatTime = (milliseconds) => amount(Number(milliseconds) * 1e6, "nanoseconds");

/** The cases that tests/analysis/time_range_test.cpp also reads, with their values as the page formats them. */
function readCases() {
    /** @type {{range: string, expectedSelf: Record<string, string>, expectedSteps: string[][]}[]} */
    const cases = [];
    for (const line of readFileSync(new URL("../analysis/time_ranges.txt", import.meta.url), "utf8").split("\n")) {
        const [kind, ...fields] = line.split(/ +/);
        if (kind === "range")
            cases.push({ range: `${fields[0]}e6,${fields[1]}e6`, expectedSelf: {}, expectedSteps: [] });
        if (kind === "function") cases.at(-1).expectedSelf[fields[0]] = formatTime(fields[1]);
        if (kind === "step") {
            const [name, start, count, duration, self, sampled] = fields;
            const times = [duration, self].map((time) => (count === "0" ? "–" : formatTime(time)));
            cases.at(-1).expectedSteps.push([name, count, ...times, formatTime(sampled), formatTime(start)]);
        }
    }
    assert(cases.length > 0);
    return cases;
}

viewerTest(
    "time ranges clip samples and step runs to the expected values",
    { command: ["convert", "time_ranges.pb.gz"] },
    async (viewer, page) => {
        for (const { range, expectedSelf, expectedSteps } of readCases()) {
            await page.evaluate((hash) => (location.hash = hash), `view=steps&range=${range}`);
            await viewer.settle();
            assert.deepEqual(await viewer.rows("#view .lines .row"), expectedSteps, range);
            await viewer.click("Flame");
            const rows = (await viewer.rows()).map(([self, , name]) => [name, self.split(" ", 2).join(" ")]);
            assert.deepEqual(Object.fromEntries(rows), expectedSelf, range);
        }
    },
);

viewerTest(
    "the folded export of a time range is the command's",
    { command: ["convert", "time_ranges.pb.gz"], suffix: "#range=200e6,300e6" },
    async (viewer) => {
        await viewer.export("Folded text", "out.folded");
        assert.equal(
            readFileSync(join(folder, "out.folded"), "utf8"),
            wick("convert", "time_ranges.pb.gz", "--from", "200ms", "--to", "300ms", "--format", "folded"),
        );
    },
);

viewerTest(
    "time order draws no running code over a sleep, and divides merged samples by weight",
    { command: ["convert", "layout.pb.gz", "--flamechart"] },
    async (viewer) => {
        for (const [thread, expectedNames] of Object.entries({
            waking: { 50: "sleep", 110: "sleep", 120: "compute" },
            sparse: { 295: "compute", 320: undefined, 580: undefined, 595: "compute" },
            merged: { 10: "parse", 290: "parse", 310: "render", 390: "render" },
        })) {
            await viewer.select("Thread", thread);
            for (const [milliseconds, name] of Object.entries(expectedNames)) {
                const point = await viewer.point("time order", Number(milliseconds) / 600, { fromTop: 48 / 18 });
                assert.equal((await viewer.hover(point))?.name, name, `${thread} at ${milliseconds} ms`);
            }
        }
    },
);
