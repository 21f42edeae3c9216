// Each view, with its figures and its widths checked against the command's.
import assert from "node:assert/strict";

import { printedRows, shareOf, tidy, top, viewerTest, wick } from "./harness.js";

const functions = top("server.pb.gz", ...tidy);
const share = (name) => shareOf(functions[name].total);
// A few pixels, as a share of a graph's width.
const margin = 0.004;

// Checks that a row has these boxes side by side from `start`, by pointing just inside both ends of each.
async function assertRow(viewer, graph, row, boxes, start = 0) {
    for (const [name, width] of boxes) {
        for (const across of [start + margin, (start += width) - margin]) {
            assert.equal((await viewer.hover(await viewer.point(graph, across, row)))?.name, name, `at ${across}`);
        }
    }
}

const boxesOf = (...names) => names.map((name) => [name, share(name)]);

viewerTest("the flame graph has the command's widths and figures", {}, async (viewer) => {
    await assertRow(viewer, "flame", { fromBottom: 1 }, boxesOf("main", "serve"));
    await assertRow(viewer, "flame", { fromBottom: 2 }, boxesOf("__nanosleep", "parse", "query", "render"));
    const scan = await viewer.hover(await viewer.point("flame", share("main") + margin, { fromBottom: 4 }));
    assert.deepEqual([scan.name, scan.Self, scan.Total], ["json::scan", ...Object.values(functions["json::scan"])]);
    assert.equal(scan.fullName, "void json::scan(Request const&)");
    assert.equal(scan.where, "lib.hpp:1 · server");
    assert.equal(scan.samples, `${parseInt(scan.Total)} samples`);
    assert.equal(await viewer.hover(await viewer.point("flame", margin, { fromBottom: 3 })), null);
    assert.equal(await viewer.text("#trust"), wick("top", "server.pb.gz").split("\n")[2]);
});

viewerTest("icicles hang from the top, left-heavy and from the leaves", {}, async (viewer) => {
    await viewer.click("Icicle");
    await viewer.click("Left-heavy");
    await assertRow(viewer, "flame", { fromTop: 2 }, boxesOf("query", "render", "parse", "__nanosleep"));
    await viewer.click("From leaves");
    const leaves = Object.entries(functions)
        .map(([name, { self }]) => [name, shareOf(self)])
        .slice(0, 4);
    await assertRow(viewer, "flame", { fromTop: 1 }, leaves);
    assert.equal(leaves[3][0], "malloc");
    const callers = Object.entries(top("server.pb.gz", ...tidy, "--callers", "malloc"));
    const start = leaves.slice(0, 3).reduce((sum, [, width]) => sum + width, 0);
    await assertRow(
        viewer,
        "flame",
        { fromTop: 2 },
        callers.map(([name, { total }]) => [name, shareOf(total)]),
        start,
    );
});

viewerTest("the table is the command's, sorts, and highlights a function", {}, async (viewer, page) => {
    assert.deepEqual(await viewer.functions(), functions);
    const names = async () => Object.keys(await viewer.functions());
    assert.deepEqual((await names()).slice(0, 7), Object.keys(functions).slice(0, 7));
    await viewer.click("Total");
    assert.equal((await names())[0], "serve");
    await viewer.click("Function");
    assert.deepEqual(await names(), Object.keys(functions).sort());
    await viewer.click("Function");
    assert.deepEqual(await names(), Object.keys(functions).sort().reverse());

    const [parse, render] = await Promise.all([0.4, 0.9].map((x) => viewer.point("flame", x, { fromBottom: 2 })));
    assert.equal(await viewer.colorAt(parse), await viewer.colorAt(render));
    await page.getByRole("cell", { name: "parse", exact: true }).click();
    await viewer.settle();
    assert.equal(
        await viewer.colorAt(parse),
        await page.$eval("#matched", (badge) => getComputedStyle(badge).backgroundColor),
    );
    assert.notEqual(await viewer.colorAt(parse), await viewer.colorAt(render));
    assert.equal((await viewer.card("#details")).Total, functions.parse.total);
});

viewerTest("the sandwich has the command's callers and callees", {}, async (viewer, page) => {
    const neighbours = (flag, name) => {
        const rows = Object.entries(top("server.pb.gz", ...tidy, flag, name));
        return rows.map(([other, { total }]) => [other, parseFloat(total) / parseFloat(functions[name].total)]);
    };
    await page.getByRole("cell", { name: "malloc", exact: true }).dblclick();
    await viewer.settle();
    await assertRow(viewer, "callers", { fromBottom: 1 }, neighbours("--callers", "malloc"));
    await page.getByRole("cell", { name: "query", exact: true }).click();
    await viewer.settle();
    await assertRow(viewer, "callees", { fromTop: 1 }, neighbours("--callees", "query"));
    assert.equal(
        (await viewer.hover(await viewer.point("callees", 0.1, { fromTop: 1 }))).Total,
        functions.__read.total,
    );
    await assertRow(viewer, "callers", { fromBottom: 1 }, [["serve", 1]]);
});

viewerTest("the sunburst turns shares into angles, and zooms", { suffix: "#view=sunburst" }, async (viewer, page) => {
    const { x, y, width, height } = await page.locator("#view canvas").boundingBox();
    // Four rings lie around a hub of a fifth of the radius.
    const at = (turn, ring) => {
        const radius = (Math.min(width, height) / 2 - 12) * (0.1 + 0.2 * ring);
        return [
            x + width / 2 + radius * Math.sin(2 * Math.PI * turn),
            y + height / 2 - radius * Math.cos(2 * Math.PI * turn),
        ];
    };
    let start = 0;
    for (const [name, turn] of boxesOf("__nanosleep", "parse", "query", "render")) {
        for (const edge of [start + margin, (start += turn) - margin]) {
            const card = await viewer.hover(at(edge, 2));
            assert.deepEqual([card.name, card.Total], [name, functions[name].total]);
        }
    }
    await viewer.clickAt(at(0.9, 2));
    assert.equal((await viewer.hover(at(0, 0))).name, "render");
    await viewer.clickAt(at(0, 0));
    assert.equal((await viewer.hover(at(0, 0))).name, "serve");
});

viewerTest(
    "time order has a lane for each thread, with steps and runs",
    { suffix: "#view=time&range=0,50000000&thread=worker+(11)" },
    async (viewer, page) => {
        const steps = printedRows("top", "server.pb.gz", "--steps", "--thread", "11");
        const startOfQuery = parseFloat(steps.find((row) => row.at(-1) === "query")[0]);
        // Under the axis and the lane's heading lie two rows of steps, and then the stacks.
        const at = (milliseconds, row) => viewer.point("time order", milliseconds / 50, { fromTop: 48 / 18 + row });
        const step = await viewer.hover(await at(startOfQuery + 0.5, 1));
        assert.deepEqual([step.name, step["Starts at"]], ["request › query", `${startOfQuery} ms`]);
        assert.equal((await viewer.hover(await at(startOfQuery - 0.5, 3))).name, "parse");
        const read = await viewer.hover(await at(startOfQuery + 0.5, 4));
        assert.deepEqual([read.name, read.State, read.Lasts], ["__read", "I/O", step.Lasts]);
        assert.equal(await viewer.colorAt(await at(startOfQuery + 0.5, 4)), (await viewer.legend())["I/O"]);

        await page.mouse.dblclick(...(await at(startOfQuery + 0.5, 4)));
        await viewer.settle();
        assert.equal((await viewer.hover(await at(5, 4))).name, "__read");
        assert.equal((await viewer.hover(await at(45, 4))).name, "__read");

        await viewer.select("Thread", "server");
        assert.equal((await viewer.hover(await at(25, 1))).name, "__nanosleep");
        await viewer.clickAt(await at(25, -1));
        assert.equal(await viewer.hover(await at(25, 1)), null);
    },
);

viewerTest(
    "samples of one moment share it by weight",
    { command: ["convert", "crowded.pb.gz", "--flamechart"] },
    async (viewer) => {
        const states = [];
        for (const milliseconds of [8.5, 9.5, 11.5, 12.5]) {
            states.push(
                (await viewer.hover(await viewer.point("time order", milliseconds / 20, { fromTop: 48 / 18 }))).State,
            );
        }
        assert.deepEqual(states, ["running", "waiting for a CPU", "waiting for a CPU", "running"]);
    },
);

viewerTest("a range on the minimap narrows the other views, and pans and zooms", {}, async (viewer, page) => {
    const { x, y, width } = await page.locator(".minimap").boundingBox();
    const at = (across) => [x + across * width, y + 30];
    const range = async () => (await viewer.state("range")).split(",").map(Number);
    await viewer.untilAddressChanges(() => viewer.drag(at(0.2), at(0.5)));
    const [from, to] = await range();
    assert(Math.abs(from / to - 0.4) < 0.01);
    const narrowed = top("server.pb.gz", ...tidy, "--from", `${from}ns`, "--to", `${to}ns`);
    assert.notDeepEqual(narrowed, functions);
    assert.deepEqual(await viewer.functions(), narrowed);
    assert.equal((await viewer.hover(await viewer.point("flame", 0.9, { fromBottom: 1 }))).Total, narrowed.serve.total);

    await viewer.click("Time order");
    await viewer.untilAddressChanges(() => viewer.drag(at(0.3), at(0.6)));
    const panned = await range();
    assert(Math.abs(panned[0] / to - 1) < 0.01 && Math.abs(panned[1] - panned[0] - (to - from)) < to / 1000);
    await viewer.untilAddressChanges(() => page.mouse.wheel(0, -100));
    const zoomed = await range();
    assert(zoomed[0] > panned[0] && zoomed[1] < panned[1]);
    await viewer.untilAddressChanges(() => page.mouse.dblclick(...at(0.1)));
    assert.deepEqual(await viewer.functions(), functions);
});

viewerTest(
    "the table of steps is the command's, and leads to a step's graph",
    { suffix: "#view=steps" },
    async (viewer, page) => {
        const expected = (...filter) => {
            const rows = printedRows("top", "server.pb.gz", "--steps", ...filter);
            return rows.map(([start, count, duration, self, , sampled, name]) => [
                name,
                count,
                duration,
                self,
                sampled,
                start,
            ]);
        };
        assert.equal(expected().length, 4);
        assert.deepEqual(await viewer.rows("#view .lines .row"), expected());
        await viewer.select("Label", "route=/item");
        assert.deepEqual(await viewer.rows("#view .lines .row"), expected("--label", "route=/item"));
        await page.locator("#view").getByRole("cell", { name: "render" }).click();
        await viewer.settle();
        assert.deepEqual(
            await viewer.functions(),
            top("server.pb.gz", ...tidy, "--label", "route=/item", "--step", "render"),
        );
    },
);

const diff = ["diff", "server.pb.gz", "slower.pb.gz"];
viewerTest("a diff shows before, after and the command's verdicts", { command: diff }, async (viewer) => {
    const printed = printedRows(...diff, ...tidy).map(([before, after, change, by, , verdict, name]) => {
        return [before, after, `${change} ${verdict === "noise" ? verdict : by}`, name];
    });
    const rows = await viewer.rows();
    assert.deepEqual(rows.toSorted(), printed.toSorted());
    assert.deepEqual(rows.map(([, , change]) => change.endsWith("noise")).indexOf(true), 4);
    assert.match(await viewer.text("#trust"), /^Before: .*After: /);

    for (const [side, file] of [
        ["Before", "server.pb.gz"],
        ["After", "slower.pb.gz"],
    ]) {
        await viewer.click(side);
        const shares = top(file, ...tidy);
        await assertRow(
            viewer,
            "flame",
            { fromBottom: 2 },
            ["__nanosleep", "parse"].map((name) => [name, shareOf(shares[name].total)]),
        );
    }
    await viewer.click("Change");
    const [parse, render] = await Promise.all([0.4, 0.95].map((x) => viewer.point("flame", x, { fromBottom: 2 })));
    const [before, after] = rows.find((row) => row[3] === "parse");
    assert((await viewer.hover(parse)).Here.startsWith(`${before} → ${after}, +`));
    const [red, , blue] = (await viewer.colorAt(parse)).match(/\d+/g).map(Number);
    assert(red > blue + 60);
    assert.match((await viewer.hover(render)).Here, /within noise/);
    assert.equal(await viewer.colorAt(render), (await viewer.legend())["within noise"]);
});

viewerTest(
    "CPI has a fixed scale, and too few samples are grey",
    { command: ["convert", "stalls.pb.gz"] },
    async (viewer) => {
        const printed = printedRows("top", "stalls.pb.gz").map((row) => [row[6], row[5].replace("-", "–")]);
        assert.deepEqual(
            (await viewer.rows()).map(([, , ratio, name]) => [name, ratio]),
            printed,
        );
        const legend = await viewer.legend();
        const scale = legend["0.254.00"].match(/rgb\(.*?\)/g);
        const [add, chase, rare] = await Promise.all(
            [0.2, 0.7, 0.99].map((x) => viewer.point("flame", x, { fromBottom: 2 })),
        );
        // A CPI of 1/3 lies a tenth of the way from 0.25 to 4.
        assert.equal(await viewer.colorAt(add), scale[Math.round(0.104 * (scale.length - 1))]);
        assert.equal(await viewer.colorAt(chase), scale.at(-1));
        assert.equal(await viewer.colorAt(rare), legend["too few samples"]);
        assert.equal((await viewer.hover(chase))["· CPI"], "4.00");
        await viewer.select("Widths", "instructions");
        assert.equal((await viewer.hover(chase)).name, "add");
    },
);
