// Profiles at the edges: markup in names, none at all, very deep, imported, and the drawing options.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { test } from "node:test";

import { folder, top, viewerTest, wick, write } from "./harness.js";

// Opens each view, and points at it and presses keys in it.
async function visitViews(viewer, page) {
    for (const tab of await page.locator("#tabs button").allTextContents()) {
        await viewer.click(tab);
        const { x, y, width, height } = await page.locator("#view").boundingBox();
        for (const down of [60, height / 2, height - 30]) await viewer.hover([x + width / 2, y + down]);
        await viewer.press("ArrowUp", "Enter", "n", "0");
    }
}

viewerTest(
    "markup in any of a user's texts stays text",
    { command: ["convert", "markup.pb.gz"] },
    async (viewer, page) => {
        const names = [
            "<!--<script>",
            "</script><script>window.ran=1</script>",
            "<img src=x onerror=ran=1>",
            "@PROFILE@ $& ${ran=1}",
        ];
        names.push("__proto__", "a<b>&\"'", "bad \ufffd byte", "名前 🔥");
        assert.deepEqual(
            (await viewer.rows()).map((row) => row.at(-1)),
            names,
        );
        assert.equal(await viewer.text("#title"), "</title><b>title</b>");
        assert.match(await viewer.text("#trust"), /<\/script><b>note<\/b>$/);
        for (const [index, name] of names.entries()) {
            const card = await viewer.hover(
                await viewer.point("flame", (index + 0.5) / names.length, { fromBottom: 1 }),
            );
            assert.deepEqual([card.name, card.Total], [name, "1 <u>unit</u> 12.5%"]);
        }
        await viewer.select("Step", names[5]);
        await viewer.select("Thread", names[5]);
        await page.getByRole("cell", { name: names[5] }).click();
        await page.reload();
        await viewer.settle();
        assert.equal((await viewer.card("#details")).Self, "1 <u>unit</u> 100.0%");
        await visitViews(viewer, page);
        assert.equal(await page.evaluate(() => window.ran), undefined);
        assert.equal(await page.locator("img, u, i, b:not(#matched)").count(), 0);
        assert.equal(await page.locator("script").count(), 2);
    },
);

viewerTest("an empty profile says why it is empty", { command: ["convert", "empty.pb.gz"] }, async (viewer, page) => {
    assert.match(await viewer.text("#trust"), /too short to sample/);
    await viewer.search("x");
    await viewer.press("Enter", "Escape");
    await visitViews(viewer, page);
    assert.deepEqual(await viewer.rows(), []);
    await viewer.export("speedscope JSON", "out.speedscope.json");
    assert.throws(() => wick("convert", "out.speedscope.json", "--format", "folded"), /it holds no samples/);
});

const deep = Array.from({ length: 20_000 }, (_, depth) => `f${depth}`).join(";");
const deepProfile = {
    prepare: () => write("deep.folded", `${deep} 3\nf0;side 1\n`),
    command: ["convert", "deep.folded"],
};
viewerTest("a stack of 20,000 frames can be followed to its end", deepProfile, async (viewer, page) => {
    await viewer.search("^f19999$");
    assert.equal(await viewer.text("#matched"), "75.0%");
    await viewer.press("Enter");
    assert.equal((await viewer.hover(await viewer.point("flame", 0.5, { fromTop: 1 })))?.name, "f19998");
    assert(await page.getByRole("button", { name: "Show all 20,000 frames" }).isVisible());
    await viewer.press("Escape", "Enter");
    await page.reload();
    await viewer.settle();
    assert.equal((await viewer.card("#details")).name, "f19999");
    await viewer.click("From leaves");
    assert.equal((await viewer.hover(await viewer.point("flame", 0.5, { fromBottom: 2 }))).name, "f19998");
    await visitViews(viewer, page);
    await viewer.export("Folded text", "out.folded");
    assert.equal(readFileSync(join(folder, "out.folded"), "utf8"), `${deep} 3\nf0;side 1\n`);
});

const plain = "main;b 1.5\nmain;worker 3;x 2\nmain;a 4\nmain;b 2.5\nmain;worker 3\t2\n";
const imported = { prepare: () => write("plain.folded", plain), command: ["convert", "plain.folded", "--flamechart"] };
viewerTest("folded text keeps its order, its fractions and its names", imported, async (viewer) => {
    assert.match(await viewer.text("#trust"), /^Imported/);
    const names = [];
    for (const place of [1, 3, 7, 9, 11]) {
        names.push((await viewer.hover(await viewer.point("time order", place / 12, { fromTop: 48 / 18 + 1 }))).name);
    }
    assert.deepEqual(names, ["b", "worker 3", "a", "b", "worker 3"]);
    assert.equal((await viewer.functions()).b.self, top("plain.folded").b.self);
    await viewer.export("Folded text", "out.folded");
    assert.equal(...["out.folded", "plain.folded"].map((file) => wick("convert", file, "--format", "folded")));
    await viewer.untilAddressChanges(() => viewer.press("+"));
    assert.equal(await viewer.text("#summary"), "6 of 12 samples");
});

const events = "O0@0 O1@100 C1@700 C0@750 O0@900 C0@1000"
    .split(" ")
    .map((event) => ({ type: event[0], frame: +event[1], at: +event.slice(3) }));
const trace = {
    shared: { frames: [{ name: "main" }, { name: "load" }] },
    profiles: [{ type: "evented", unit: "milliseconds", startValue: 0, events }],
};
viewerTest(
    "traced calls have their exact stretches, and keep their unit",
    { prepare: () => write("trace.json", JSON.stringify(trace)), command: ["convert", "trace.json", "--flamechart"] },
    async (viewer, page) => {
        const at = async (across, row) =>
            viewer.hover(await viewer.point("time order", across, { fromTop: 48 / 18 + row }));
        const load = await at(0.4, 1);
        assert.deepEqual([load?.name, load?.["Starts at"], load?.Lasts], ["load", "100 ms", "600 ms"]);
        assert.equal(await at(0.8, 0), null);
        assert.equal(await viewer.text("#summary"), "850 ms time");
        await viewer.export("speedscope JSON", "out.speedscope.json");
        assert.match(wick("top", "out.speedscope.json"), /Total: 850 ms/);
        await page.evaluate(() => (location.hash = "range=50e6,250e6"));
        await viewer.settle();
        assert.deepEqual(await viewer.functions(), top("trace.json", "--from", "50ms", "--to", "250ms"));
    },
);

const oneLeaf = () => {
    write("a.folded", "main;a;leaf 0.004\nmain;b;leaf 0.002\n");
    write("b.folded", "main;a;leaf 0.009\nmain;b;leaf 0.002\n");
};
viewerTest(
    "an exported diff reads back as a diff",
    { prepare: oneLeaf, command: ["diff", "a.folded", "b.folded"] },
    async (viewer) => {
        await viewer.export("Folded text", "out.folded");
        await viewer.export("speedscope JSON", "out.speedscope.json");
        for (const file of ["out.folded", "out.speedscope.json"]) assert.match(wick("top", file), /0.006 → 0.011/);
    },
);

viewerTest(
    "an event that was never counted gives no ratio",
    { command: ["convert", "uncounted.pb.gz"] },
    async (viewer) => {
        assert.deepEqual(
            (await viewer.rows()).map(([, , ratio]) => ratio),
            Array(4).fill("–"),
        );
    },
);

const billions = () => {
    write("a.folded", "main;f 6800000000\nmain;g 999999999\nmain;h 888888\n");
    write("b.folded", "main;f 1200000\n");
};
for (const [command, figure] of [
    [["convert", "a.folded"], /^6.80 G 87.2%$/],
    [["diff", "a.folded", "b.folded"], /^7.80 G$/],
]) {
    viewerTest(`billions fit the table of ${command[0]}`, { prepare: billions, command }, async (viewer, page) => {
        assert.match((await viewer.rows())[0][0], figure);
        const clipped = await page.$$eval("#top .figure > span", (parts) => {
            const left = (part) => part.getBoundingClientRect().left;
            return parts.filter((part) => left(part) < left(part.parentElement) - 0.5).map((part) => part.textContent);
        });
        assert.deepEqual(clipped, []);
    });
}

const program = ["run", "--rate", "250", "--all-frames", "-o", "real.pb.gz"];
const work = ["--", "sqlite3", ":memory:", "select sum(length(hex(randomblob(50)))) from generate_series(1, 500000)"];
viewerTest("a real program's page has the command's table", { command: program, rest: work }, async (viewer, page) => {
    const shown = Object.entries(await viewer.functions()).filter(([, { self }]) => !self.includes("<"));
    const printed = top("real.pb.gz");
    assert(shown.length > 3);
    for (const [name, figures] of shown) assert.deepEqual(figures, printed[name], name);
    await visitViews(viewer, page);
});

const flags = ["--inverted", "--reverse", "--title", "T", "--subtitle", "S", "--countname", "calls", "--factor", "10"];
viewerTest(
    "drawing options set the first view",
    { ...imported, command: ["convert", "plain.folded", ...flags] },
    async (viewer) => {
        assert.equal(await viewer.text("#title"), "TS");
        const card = await viewer.hover(await viewer.point("flame", 0.1, { fromTop: 1 }));
        assert.deepEqual([card.name, card.Self], ["a", "40 calls 33.3%"]);
    },
);

test("the file holds source text only on request, and only the sampled lines", () => {
    write("server.cpp", Array.from({ length: 20 }, (_, i) => `secret_${i + 1};`).join("\n"));
    const secrets = (...flags) => {
        const page = wick("convert", "server.pb.gz", "--format", "html", ...flags);
        const texts = inflateSync(Buffer.from(page.match(/"texts":"(.*?)"/)[1], "base64"));
        return [...`${page}${texts}`.matchAll(/secret_(\d+)/g)].map(([, line]) => Number(line)).sort((a, b) => a - b);
    };
    assert.deepEqual(secrets(), []);
    assert.deepEqual(secrets("--embed-source"), [3, 5, 6, 8, 9, 12, 13, 15, 16, 17, 20]);
});
