// Measures what it costs to draw a page while it pans: SOURCE=. node pan.js FILE.html
"use strict";

const {withBrowser} = require("./browser.js");

// Reading a pixel back makes the browser finish the picture.
const pan = zoom => `Array.from({length: 100}, (_, step) => {
    const {duration} = page.view, span = duration / ${zoom}, start = performance.now();
    page.address.set(page.view.placed((duration - span) / 2 + (step - 50) * span / 200, span), "move");
    page.draw();
    byId("timeline").getContext("2d").getImageData(0, 0, 1, 1);
    return performance.now() - start;
}).sort((a, b) => a - b)`;

withBrowser(async browser => {
    const tab = await browser.open(process.argv[2]);
    console.log(`first picture after ${Math.round(await tab.evaluate("performance.now()"))} ms`);
    for (const zoom of [1, 10, 100, 1000, 10000]) {
        const ms = await tab.evaluate(pan(zoom));
        console.log(`zoom ${zoom}: median ${ms[49].toFixed(1)} ms, 95th percentile ${ms[94].toFixed(1)} ms`);
    }
});
