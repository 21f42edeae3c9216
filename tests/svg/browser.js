// Drives the SVG in Chromium. The profiles in pprof form are the ones that the viewer's tests use.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { launch, open } from "../support/browser.js";

const folder = mkdtempSync(join(tmpdir(), "wick-svg-"));
let browser;
before(async () => {
    execFileSync("viewer_profiles", { cwd: folder });
    writeFileSync(
        join(folder, "plain.folded"),
        "main;parse;parse_item;Alloc 30\nmain;parse 10\nmain;draw;Alloc 9\n" +
            "main;draw;app::ui::Widget::operator() 1\nmain;idle 50\n",
    );
    browser = await launch();
});
after(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
});

function draw(input, flags = []) {
    execFileSync("wick", ["convert", input, "-o", "out.svg", ...flags], { cwd: folder, stdio: "pipe" });
    return join(folder, "out.svg");
}

async function visit(path, options, check) {
    const { page, problems } = await open(browser, path, options);
    assert.equal(await page.locator("parsererror").count(), 0);
    await check(page);
    assert.deepEqual(problems, []);
    await page.close();
}

const shownBoxes = (page) =>
    page.$$eval("#frames > g:not(.away)", (groups) =>
        groups.map((group) => {
            const { x, y, width, height } = group.querySelector("rect").getBoundingClientRect();
            const entry = document.getElementById("functions").children[group.dataset.box.split(" ")[1]];
            const texts = [...group.querySelectorAll("text")];
            return {
                name: entry.textContent.split("\n")[0],
                middle: [x + width / 2, y + height / 2],
                width: group.querySelector("rect").width.baseVal.value,
                texts: texts.map((text) => text.textContent),
                overflows: texts.some((text) => text.getBoundingClientRect().right > x + width),
                hit: group.classList.contains("hit"),
            };
        }),
    );
const box = async (page, name) => (await shownBoxes(page)).find((shown) => shown.name === name);
const names = async (page) => (await shownBoxes(page)).map((shown) => shown.name).join(" ");
const click = async (page, name) => page.mouse.click(...(await box(page, name)).middle);

async function hover(page, name) {
    await page.mouse.move(...(await box(page, name)).middle);
    assert(await page.isVisible("#tooltip"));
    return page.$$eval("#tooltip > *", (lines) => lines.map((line) => line.textContent).join("\n"));
}

async function search(page, text) {
    await page.keyboard.press("Control+f");
    await page.keyboard.type(text);
    return page.textContent("#matched");
}

test("hover gives samples, time, share, full name and place", () =>
    visit(draw("server.pb.gz", ["--nametype", "Function:"]), {}, async (page) => {
        const text = await hover(page, "main");
        assert.match(text, /^Function: main\n499 samples, 33\.\d\d%\n499 ms in all\nsleep 100%\n/);
        assert.match(text, /\nvoid main\(Request const&\)\nserver\.cpp:20$/);
        assert.match(await hover(page, "walk"), /Recursive: up to 3 levels/);
        await page.mouse.move(2, 2);
        assert(await page.isHidden("#tooltip"));
    }));

test("a click zooms, and Back, Escape and the button undo it", () =>
    visit(draw("plain.folded"), {}, async (page) => {
        const whole = await shownBoxes(page);
        assert.equal(whole[0].width, 1260);
        await click(page, "draw");
        assert.equal(await names(page), "all main draw Alloc app::ui::Widget::operator()");
        assert.equal((await box(page, "Alloc")).width, 1134);
        assert.equal((await box(page, "app::ui::Widget::operator()")).texts[0], "ui::Widget::operator()");
        await page.goBack();
        await page.locator("#unzoom").waitFor({ state: "hidden" });
        assert.deepEqual(await shownBoxes(page), whole);
        for (const undo of [() => page.keyboard.press("Escape"), () => page.click("#unzoom")]) {
            await click(page, "parse");
            assert.notDeepEqual(await shownBoxes(page), whole);
            await undo();
            assert.deepEqual(await shownBoxes(page), whole);
        }
    }));

test("search counts nested hits once, and takes text that is no regex", () =>
    visit(draw("plain.folded"), {}, async (page) => {
        assert.equal(await search(page, "^parse|Alloc"), "Matched: 49.00%");
        assert.equal((await shownBoxes(page)).filter((shown) => shown.hit).length, 4);
        assert.equal(await search(page, "operator("), "Matched: 1.00%");
        assert.equal(await search(page, "all"), "No match");
        await page.keyboard.press("Control+i");
        assert.equal(await page.textContent("#matched"), "Matched: 39.00%");
    }));

test("the share is a lower bound where boxes were left out", () =>
    visit(draw("plain.folded", ["--minwidth", "9.5%"]), { suffix: "?s=Alloc" }, async (page) => {
        assert.equal(await page.textContent("#matched"), "Matched: at least 30.00%");
    }));

test("the address keeps the zoom and the search", () =>
    visit(draw("plain.folded"), {}, async (page) => {
        await click(page, "parse");
        await search(page, "Alloc|&#");
        await page.reload();
        assert.equal(await names(page), "all main parse parse_item Alloc");
        assert.equal(await page.textContent("#matched"), "Matched: 39.00% of all, 75.00% of this view");
    }));

test("the script's labels are those of the still picture, and fit their boxes", () =>
    visit(draw("server.pb.gz", ["--width", "1000"]), {}, async (page) => {
        const still = await shownBoxes(page);
        assert(!still.some((shown) => shown.overflows));
        await click(page, "query");
        await page.keyboard.press("Escape");
        const texts = (boxes) => boxes.map((shown) => shown.texts);
        assert.deepEqual(texts(await shownBoxes(page)), texts(still));
    }));

test("a tall graph opens at its root, with the search in sight", () =>
    visit(draw("plain.folded", ["--height", "400"]), { viewport: { width: 900, height: 500 } }, async (page) => {
        await page.waitForFunction(
            () => scrollY > 0 && document.getElementById("search").getBoundingClientRect().top > 0,
        );
        assert.match(await hover(page, "all"), /100 samples, 100%/);
    }));

test("users' text stays text", async () => {
    const text = "]]></script></style><b>\"'&\x01";
    const options = ["title", "subtitle", "notes", "fonttype", "countname", "nametype"];
    const flags = options.flatMap((name) => [`--${name}`, text]);
    await visit(draw("markup.pb.gz", flags), {}, async (page) => {
        assert.equal(await page.textContent(".heading"), text.replace("\x01", "␁"));
        const all = (await shownBoxes(page)).map((shown) => shown.name);
        for (const name of ["</script><script>window.ran=1</script>", "a<b>&\"'", "名前 🔥", "bad \ufffd byte"]) {
            assert(all.includes(name), name);
            assert((await hover(page, name)).includes(name));
        }
        assert.equal(await page.evaluate(() => window.ran), undefined);
        assert.equal(await page.locator("b, img, u").count(), 0);
    });
});

test("each kind of picture loads as an image", async () => {
    writeFileSync(join(folder, "page.html"), '<img src="out.svg">');
    for (const name of ["server", "stalls", "markup", "empty"]) {
        draw(`${name}.pb.gz`);
        await visit(join(folder, "page.html"), {}, async (page) => {
            assert.equal(await page.$eval("img", (image) => image.naturalWidth), 1200);
        });
    }
});
