// prof serve: node browser.js SECONDS [CAPTURE]. It watches a program in Chromium for that long, and then
// takes the server on a tour of the capture.
"use strict";

const {spawn} = require("child_process");
const {once} = require("events");
const {withBrowser} = require("../end-to-end/page/browser.js");

let hasMissed = false;

function report(what, figure, unit, most) {
    const verdict = most === undefined ? "" : `at most ${most}`.padEnd(14) + (figure <= most ? "ok" : "MISSED");
    hasMissed = hasMissed || figure > most;
    console.log(`${what.padEnd(68)}${String(Math.round(figure)).padStart(6)} ${unit.padEnd(9)}${verdict}`);
}

const percentile = (numbers, percent) =>
    [...numbers].sort((a, b) => a - b)[Math.ceil(numbers.length * percent / 100) - 1];

async function withServer(operands, use) {
    const server = spawn("prof", ["serve", "--no-browser", ...operands], {stdio: ["ignore", "pipe", "ignore"]});
    try {
        await use(String((await once(server.stdout, "data"))[0]).split("\n")[0]);
    } finally {
        server.kill();
        await once(server, "close");
    }
}

// A block that just missed one picture waits until the next has been drawn.
const MEASURE_DELAYS = `window.delays = [];
    let newest = 0;
    const draw = page.draw.bind(page);
    page.draw = () => {
        draw();
        const row = [...page.timeline.picture.rows.values()].find(row => row.head.tags === "numbers");
        const shown = row ? Math.max(...row.tags.filter(Number.isFinite)) : 0;
        if (newest && shown > newest)
            delays.push(Date.now() - newest);
        newest = shown;
    }`;

async function watch(browser, seconds) {
    await withServer(["--", "workloads", "game", seconds], async address => {
        const tab = await browser.open(address);
        await tab.until("page.extent.duration > 2e9");
        await tab.page.evaluate(MEASURE_DELAYS);
        await new Promise(resolve => setTimeout(resolve, 1000 * (seconds - 2)));
        await tab.untilText("state", /has gone/);
        const delays = await tab.evaluate("delays"), [, blocks] = /([\d,]+) blocks/.exec(await tab.text("summary"));
        report(`a browser, a million blocks a second for ${seconds} s: blocks missing`,
               1e6 * seconds - Number(blocks.replace(/,/g, "")), "", 0);
        report("  on screen after, median", percentile(delays, 50), "ms");
        report("  on screen after, p99", percentile(delays, 99), "ms");
        report("  on screen after, at worst", percentile(delays, 100), "ms", 200);
        await tab.page.close();
    });
}

/** It zooms from the whole capture to a microsecond at five places, and pans at each step. */
async function tour(address) {
    const {duration, caption} = await (await fetch(`${address}api/summary`)).json();
    const answers = [], views = [], sizes = [];
    for (let share = 0.1; share < 1; share += 0.2) {
        for (let span = duration; span >= 1000; span /= 2) {
            for (const step of [0, 0.25]) {
                const from = share * (duration - span) + step * span, began = performance.now();
                for (let isRough = true; isRough;) {
                    const asked = performance.now();
                    const response =
                        await fetch(`${address}api/picture?from=${from}&span=${span}&width=1920&height=1080`);
                    const bytes = Buffer.from(await response.arrayBuffer());
                    answers.push(performance.now() - asked);
                    sizes.push(bytes.length);
                    isRough = JSON.parse(bytes.subarray(0, bytes.indexOf(0))).isRough;
                }
                views.push(performance.now() - began);
            }
        }
    }
    report(`a view of ${caption.split(" · ")[1]} is answered after, median`, percentile(answers, 50), "ms");
    report("  p99", percentile(answers, 99), "ms", 100);
    report("  all answers for a new view until it is sharp, p99", percentile(views, 99), "ms");
    report("  the largest answer", percentile(sizes, 100) / 1000, "kB");
}

const [seconds, capture] = process.argv.slice(2);
withBrowser(browser => watch(browser, seconds))
    .then(() => capture && withServer([capture], tour))
    .then(() => { process.exitCode = hasMissed ? 1 : process.exitCode; });
