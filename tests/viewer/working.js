// Working in the page: filters, search, the panel, the menu, the address, keys, themes and exports.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";

import { folder, printedRows, tidy, top, viewerTest, wick, write } from "./harness.js";

const functions = top("server.pb.gz", ...tidy);
const nameAt = async (viewer, across, row) => (await viewer.hover(await viewer.point("flame", across, row)))?.name;

viewerTest("filters and choices of frames give the command's table", {}, async (viewer, page) => {
    for (const [select, all, choice, ...flags] of [
        ["Thread", "All threads", "worker", "--thread", "worker"],
        ["Thread", "All threads", "worker (12)", "--thread", "12"],
        ["Step", "All steps", "query", "--step", "query"],
        ["Label", "All labels", "route=/search", "--label", "route=/search"],
        ["State", "All states", "off CPU", "--off-cpu"],
        ["State", "All states", "lock", "--state", "lock"],
    ]) {
        await viewer.select(select, choice);
        assert.deepEqual(await viewer.functions(), top("server.pb.gz", ...tidy, ...flags), choice);
        await viewer.select(select, all);
    }
    await viewer.click("My code");
    assert.deepEqual(await viewer.functions(), top("server.pb.gz", "--own-code"));
    await viewer.click("All frames");
    assert.deepEqual(await viewer.functions(), top("server.pb.gz"));
    assert.notEqual(await nameAt(viewer, 0.99, { fromBottom: 6 }), "walk");
    await page.getByLabel("Collapse recursion").uncheck();
    await viewer.settle();
    assert.equal(await nameAt(viewer, 0.99, { fromBottom: 6 }), "walk");
    assert.deepEqual(await viewer.functions(), top("server.pb.gz"));
});

viewerTest("search gives the matched share and walks through its hits", {}, async (viewer) => {
    await viewer.search("^(json::|malloc)");
    const [json, malloc, all] = [functions["json::read"].total, functions.malloc.total, await viewer.text("#summary")];
    const samples = Number(all.match(/([\d,]+) samples/)[1].replace(",", ""));
    assert.equal(
        await viewer.text("#matched"),
        `${((100 * (parseInt(json) + parseInt(malloc))) / samples).toFixed(1)}%`,
    );
    assert.deepEqual(Object.keys(await viewer.functions()).sort(), ["json::read", "json::scan", "malloc"]);
    for (const [key, place, stack] of [
        ["Enter", "1 of 3", "json::read parse serve"],
        ["Enter", "2 of 3", "malloc walk render serve"],
        ["Enter", "3 of 3", "malloc parse serve"],
        ["Shift+Enter", "2 of 3", "malloc walk render serve"],
    ]) {
        await viewer.press(key);
        assert.equal(await viewer.text("#hit"), place);
        assert.equal((await viewer.rows("#details .frame")).map(([name]) => name).join(" "), stack);
    }
    await viewer.search("walk(");
    assert.equal(await viewer.text("#matched"), "0.0%");

    await viewer.search("mutex");
    await viewer.click("Time order");
    await viewer.click("Next hit");
    assert.equal(await viewer.text("#hit"), "1 of 40");
    assert("std::mutex::lock" in (await viewer.functions()));
});

const source = Array.from({ length: 20 }, (_, i) => `    secret_${i + 1}(a<b);`).join("\r\n");
const prepare = () => write("server.cpp", source);

viewerTest(
    "the panel has a box's stack and lines, and no source",
    { prepare, suffix: "#recursion=expand" },
    async (viewer, page) => {
        await viewer.clickAt(await viewer.point("flame", 0.99, { fromBottom: 3 }));
        const stack = [
            ["walk", "server.cpp:1"],
            ["render", "server.cpp:1"],
            ["serve", "server.cpp:1"],
        ];
        assert.deepEqual(await viewer.rows("#details .frame"), stack);
        await page.waitForSelector("#details .line");
        assert.deepEqual((await viewer.rows("#details .line")).slice(1), [
            ["0 ns", `${functions.walk.total.split(" ", 2).join(" ")} 100.0%`, "server.cpp:15"],
        ]);

        await page.getByRole("cell", { name: "walk", exact: true }).click();
        await page.getByText("Lines of the function").waitFor();
        const printed = printedRows("top", "server.pb.gz", "--lines", "walk").map(([self, , total, , line]) => [
            line,
            self,
            total,
        ]);
        const shown = (await viewer.rows("#details .line"))
            .slice(1)
            .map(([self, total, line]) => [line, self, total.split(" ", 2).join(" ")]);
        assert.deepEqual(shown, printed.sort());
    },
);

viewerTest(
    "source is embedded on request",
    { prepare, command: ["convert", "server.pb.gz", "--embed-source"], suffix: "#function=parse" },
    async (viewer, page) => {
        await page.waitForSelector("#details code");
        assert.deepEqual(await page.locator("#details code").allTextContents(), [" secret_5(a<b);", " secret_6(a<b);"]);
    },
);

viewerTest(
    "a frame's menu focuses, copies and opens the sandwich",
    { permissions: ["clipboard-read"] },
    async (viewer, page) => {
        const choose = async (name) => {
            await viewer.clickAt(await viewer.point("flame", 0.99, { fromBottom: 2 }), { button: "right" });
            await page.getByRole("menuitem", { name, exact: true }).click();
            await viewer.settle();
        };
        await choose("Copy name");
        assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "render");
        await choose("Focus");
        assert.equal(await nameAt(viewer, 0.01, { fromBottom: 2 }), "render");
        await choose("Sandwich");
        assert.equal(await viewer.text(".filling .name"), "render");
    },
);

viewerTest("Back and links restore the view", {}, async (viewer, page) => {
    await viewer.select("Step", "request");
    await viewer.click("Icicle");
    await viewer.clickAt(await viewer.point("flame", 0.5, { fromTop: 2 }));
    await viewer.search("lock");
    const look = async () => [
        await nameAt(viewer, 0.01, { fromTop: 2 }),
        await page.inputValue("#search"),
        await viewer.text("#summary"),
    ];
    const seen = await look();
    assert.deepEqual(seen.slice(0, 2), ["query", "lock"]);
    await page.reload();
    await viewer.settle();
    assert.deepEqual(await look(), seen);
    for (const name of ["query", "parse"]) {
        await viewer.untilAddressChanges(() => page.goBack());
        assert.deepEqual((await look()).slice(0, 2), [name, ""]);
    }
});

const nonsense =
    "#view=x&frames=constructor&color=__proto__&measure=9&range=9,1&span=1e999,x" +
    "&zoom=zz.-1..&function=%FF&sort=-&lanes=,,";
viewerTest("a damaged link falls back to the defaults", { suffix: nonsense }, async (viewer) => {
    assert.deepEqual(await viewer.functions(), functions);
    assert.equal(await nameAt(viewer, 0.01, { fromBottom: 1 }), "main");
});

viewerTest("keys move, zoom and switch, and the help card lists them", {}, async (viewer, page) => {
    await viewer.press("ArrowUp", "ArrowUp", "ArrowRight");
    assert.equal((await viewer.card("#details")).name, "render");
    await viewer.press("Enter");
    assert.equal(await nameAt(viewer, 0.01, { fromBottom: 2 }), "render");
    await viewer.press("Escape");
    assert.equal(await nameAt(viewer, 0.3, { fromBottom: 1 }), "main");
    await viewer.untilAddressChanges(() => viewer.press("+"));
    assert.equal(await viewer.state("span"), "0.25,0.75");
    assert.equal(await nameAt(viewer, 0.3, { fromBottom: 1 }), "serve");
    await viewer.press("0", "i", "l", "v", "4", "/", "m", "Escape", "t");
    assert.equal(
        await page.evaluate(() => location.hash),
        "#view=sunburst&shape=icicle&order=heavy&direction=up&table=hidden",
    );
    assert(await page.isHidden("#top"));
    await viewer.press("?");
    assert(await page.getByText("Next and previous hit").isVisible());
    await viewer.press("Escape");
    assert(await page.isHidden("#help"));
});

viewerTest("colours match their legends, and wall time starts by state", {}, async (viewer) => {
    const [sleep, scan, render] = await Promise.all(
        [
            [0.1, 2],
            [0.42, 4],
            [0.9, 2],
        ].map(([x, fromBottom]) => viewer.point("flame", x, { fromBottom })),
    );
    const colors = () => Promise.all([sleep, scan, render].map((point) => viewer.colorAt(point)));
    let legend = await viewer.legend();
    assert.deepEqual(Object.keys(legend), ["running", "waiting for a CPU", "lock", "I/O", "sleep"]);
    assert.deepEqual(await colors(), [legend.sleep, legend.running, legend.running]);
    await viewer.select("Colour", "package");
    legend = await viewer.legend();
    assert.deepEqual(await colors(), [legend["libc.so.6"], legend.json, legend.server]);
    await viewer.select("Colour", "value");
    const scale = Object.values(await viewer.legend())[0].match(/rgb\(.*?\)/g);
    assert.deepEqual((await colors()).toSpliced(1, 1), [scale.at(-1), scale[0]]);

    // An owner's colour varies a little from name to name.
    await viewer.select("Colour", "owner");
    const keys = Object.entries(await viewer.legend());
    const distance = (a, b) => Math.hypot(...a.match(/\d+/g).map((part, i) => part - b.match(/\d+/g)[i]));
    const nearest = (color) => keys.toSorted(([, a], [, b]) => distance(a, color) - distance(b, color))[0][0];
    assert.deepEqual((await colors()).map(nearest), ["system", "libraries", "your code"]);
});

const denseAndDark = { colorScheme: "dark", deviceScaleFactor: 2, viewport: { width: 900, height: 600 } };
viewerTest("the theme follows the system, and a dense screen gets its pixels", denseAndDark, async (viewer, page) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const sleep = await viewer.point("flame", 0.25, { fromBottom: 2 });
    const dark = [await background(), await viewer.colorAt(sleep)];
    assert(
        dark
            .join()
            .match(/\d+/g)
            .every((part) => part < 90),
        dark.join(),
    );
    await viewer.click("Theme");
    assert(
        [await background(), await viewer.colorAt(sleep)]
            .join()
            .match(/\d+/g)
            .every((part) => part > 200),
    );
    assert.equal(await page.$eval("#view canvas", (canvas) => canvas.width / canvas.getBoundingClientRect().width), 2);
    const { y, height } = await page.locator("#trust").boundingBox();
    assert(y + height <= 600);
});

const folded = (...words) => wick("convert", ...words, "--format", "folded");

viewerTest(
    "exports read back as what the filters leave",
    { suffix: "#frames=all&recursion=expand&label=route%3D/item" },
    async (viewer) => {
        const filtered = ["server.pb.gz", "--label", "route=/item"];
        assert.equal(await viewer.export("Folded text", "out.folded"), "server.folded");
        assert.equal(folded("out.folded"), folded(...filtered));
        assert.equal(await viewer.export("speedscope JSON", "out.speedscope.json"), "server.speedscope.json");
        assert.deepEqual(top("out.speedscope.json"), top(...filtered));
        const { profiles } = JSON.parse(readFileSync(join(folder, "out.speedscope.json"), "utf8"));
        assert.deepEqual(
            profiles.map(({ name }) => name),
            ["worker (11)", "worker (12)"],
        );
    },
);

viewerTest(
    "a diff exports both its sides",
    { command: ["diff", "server.pb.gz", "slower.pb.gz", "--all-frames"] },
    async (viewer) => {
        await viewer.export("Folded text", "out.folded");
        wick("diff", "server.pb.gz", "slower.pb.gz", "-o", "diff.folded");
        assert.equal(folded("out.folded"), folded("diff.folded"));
    },
);
