// What page_test.sh checks in a browser: node checks.js CHECK FILE.html [ARGUMENT...]
"use strict";

const {deepStrictEqual: same, match, ok} = require("assert");
const fs = require("fs");
const {withPage, WIDTH} = require("./browser.js");

const MARKUP = "</script><img src=x onerror=alert(1)>";

const table = browser => browser.evaluate(
    "[...byId('table').rows].map(row => [...row.cells].map(cell => cell.textContent))");
const view = browser => browser.evaluate("[page.view.from, page.view.span].map(Math.round)");
const countOf = (browser, kind) => browser.evaluate(`page.timeline.capture.rows
    .filter(row => row.head.kind === "${kind}").reduce((sum, row) => sum + row.tags.length, 0)`);

/** Where a moment is on the screen, in the nth row of a kind. */
const placeOf = (browser, kind, nth, ns) => browser.evaluate(`{
    x: (${ns} - page.view.from) / page.view.span * page.timeline.canvas.clientWidth,
    y: page.timeline.canvas.getBoundingClientRect().y + 10 +
       page.timeline.capture.rows.filter(row => row.head.kind === "${kind}")[${nth}].top}`);

const colorAt = (browser, {x, y}) => browser.evaluate(`[...page.timeline.canvas.getContext("2d")
    .getImageData(${x}, ${y} + 8 - page.timeline.canvas.getBoundingClientRect().y, 1, 1).data]`);

async function hover(browser, ...where) {
    await browser.mouse("mouseMoved", await placeOf(browser, ...where));
    return browser.text("details");
}

async function namesStayText(browser) {
    same(await browser.text("title"), "</title><b>@PAYLOAD@");
    ok((await table(browser)).some(([name]) => name === MARKUP));
    same((await hover(browser, "block", 1, 62e6)).split("\n")[0], MARKUP);
    same(await browser.evaluate("document.querySelectorAll('img, b').length"), 0);
}

async function everyKindIsShown(browser) {
    match(await browser.text("summary"), /^104 ms · 201 blocks/);
    same(await browser.text("frame-summary"), "100 frames · median 1.00 ms · p99 1.00 ms · slowest 5.00 ms");
    match(await hover(browser, "block", 0, 62e6), /^tick\nDuration 5.00 ms\nSelf 700 µs\nBegins 60.0+ ms/);
    match(await hover(browser, "event", 0, 60.4e6), /^cache miss\nAt 60.40+ ms/);
    match(await hover(browser, "span", 1, 5e6), /^download\nDuration 16.0 ms/);
    match(await hover(browser, "plot", 0, 62e6), /^queue\n61\n/);
    same((await colorAt(browser, await placeOf(browser, "block", 1, 62e6)))[3], 255);
    same((await colorAt(browser, await placeOf(browser, "block", 1, 64.8e6)))[3], 0);
}

async function tableSorts(browser) {
    const names = async () => (await table(browser)).slice(1).map(([name]) => name);
    same(await names(), ["tick", "Physics", MARKUP]);
    const mean = `th:nth-child(${(await table(browser))[0].indexOf("Mean") + 1}) button`;
    await browser.click(mean);
    same(await names(), [MARKUP, "tick", "Physics"]);
    await browser.click(mean);
    same(await names(), ["Physics", "tick", MARKUP]);
    await browser.click("#tabs :nth-child(2)");
    same(await names(), ["download"]);
}

async function viewMoves(browser) {
    same(await view(browser), [0, 104e6]);
    const middle = await browser.locate("#timeline");
    await browser.mouse("mouseWheel", middle, {deltaX: 0, deltaY: -240});
    same(await view(browser), [26e6, 52e6]);
    await browser.drag(middle, {...middle, x: middle.x - WIDTH / 4});
    same(await view(browser), [39e6, 52e6]);
    await browser.press("a");
    same(await view(browser), [33.8e6, 52e6]);
    await browser.press("0");
    same(await view(browser), [0, 104e6]);
    await browser.click("#strip", 0.605);
    match(await browser.text("shown"), /^Showing 59.72 ms to 65.28 ms/);
}

async function searchSteps(browser) {
    const begin = () => browser.evaluate("page.view.selected.row.begins[page.view.selected.index]");
    same(await browser.search("nothing"), "0 matches");
    same(await browser.search("</SCRIPT>"), "1 match");
    same(await browser.search("physics"), "100 matches");
    await browser.press("Enter");
    await browser.press("Enter");
    same([await browser.text("found"), await begin()], ["2 of 100", 1e6]);
    await browser.click("#previous");
    await browser.click("#previous");
    same([await browser.text("found"), await begin()], ["100 of 100", 103e6]);

    // Each tick begins at the same moment as its Physics.
    same(await browser.search("ic"), "200 matches");
    for (const direction of [1, -1]) {
        same(await browser.evaluate(`new Set(Array.from({length: 200}, () => page.search.step(${direction}))
            .map(({row, index}) => row.top + " " + index)).size`), 200);
    }
}

async function themeFollowsTheSystem(browser) {
    const rulers = [];
    for (const value of ["light", "dark"]) {
        await browser.send("Emulation.setEmulatedMedia", {features: [{name: "prefers-color-scheme", value}]});
        await browser.evaluate("0");
        rulers.push(await browser.evaluate(
            "page.timeline.canvas.getContext('2d').getImageData(3, 1, 1, 1).data[0]"));
    }
    ok(rulers[0] > 200 && rulers[1] < 60, String(rulers));
}

const checks = {
    async known(browser) {
        for (const check of [namesStayText, everyKindIsShown, tableSorts, viewMoves, searchSteps,
                             themeFollowsTheSystem])
            await check(browser);
    },

    /** Against what `prof stats` printed, and the number of blocks. */
    async agrees(browser, statsFile, blocks) {
        const printed = fs.readFileSync(statsFile, "utf8").trim().split("\n");
        same((await table(browser)).map(cells => cells.filter(Boolean)),
             printed.map(line => line.trim().split(/ {2,}/)));
        same(await browser.evaluate(`page.search.rows.filter(row => row.head.kind === "block")
            .reduce((sum, row) => sum + row.tags.filter(tag => {
                const {site, isCut} = page.search.labels[tag];
                return site.location && !isCut;
            }).length, 0)`), Number(blocks));
    },

    /** In a crowded row, the longest of some blocks stands for them all. */
    async crowded(browser, ...rest) {
        await checks.agrees(browser, ...rest);
        ok(await browser.evaluate(`page.timeline.canvas.getContext("2d")
            .getImageData(0, page.search.rows[0].top + 1, ${WIDTH}, 1).data
            .filter((byte, i) => i % 4 === 3 && byte === 255).length`) > WIDTH / 10);
        ok(await browser.evaluate(`page.search.rows.every(row => {
            const count = row.tags.length;
            return [[0, count], [count >> 2, count >> 1], [count >> 1, count]].every(([first, end]) => {
                const longest = row.duration(row.foremost(first, end, page.search));
                return row.tags.slice(first, end).every((_, i) => row.duration(first + i) <= longest);
            });
        })`));
    },

    /** The slow frame of trace.js, alone. */
    async slowFrame(browser) {
        same(await browser.text("frame-budget"), "budget 1.50 ms");
        match(await browser.text("shown"), /^Showing 60.0+ ms to 65.0+ ms/);
        match(await hover(browser, "frame", 0, 2e6), /^Frame 61\nDuration 5.00 ms\nBegins 60.0+ ms/);
    },

    /** What the plot of that title shows, in order. */
    async plotted(browser, title, unit, numbers) {
        const plot = `page.timeline.capture.rows.find(row => row.head.title === "${title}")`;
        same(await browser.evaluate(`${plot}.head.unit`), unit);
        match(await browser.evaluate(`${plot}.tags.join(" ")`), new RegExp(`^${numbers}$`));
    },

    async titled(browser, title) {
        same(await browser.text("title"), title);
    },

    async lastPlot(browser) {
        const top = await browser.evaluate("page.timeline.capture.rows.at(-1).top");
        await browser.evaluate(`[...byId("table").rows].find(row =>
            row.cells[0].textContent === page.timeline.capture.rows.at(-1).head.title).click()`);
        same(await browser.text("found"), "");
        const y = top - await browser.evaluate("page.timeline.scroller.scrollTop");
        ok(y > 0 && y < await browser.evaluate("page.timeline.canvas.clientHeight"), String(y));
    },

    async counts(browser, ...pairs) {
        for (const [kind, count] of pairs.map(pair => pair.split("=")))
            same([kind, await countOf(browser, kind)], [kind, Number(count)]);
    },
};

const [name, file, ...rest] = process.argv.slice(2);
withPage(file, async browser => {
    await checks[name](browser, ...rest);
    same(browser.errors, []);
    same(browser.requests.length, 1, `more than the page was requested: ${browser.requests}`);
});
