// Makes the picture of the web page, for docs/screenshot: node screenshot.js CAPTURE
"use strict";

const {spawn} = require("child_process");
const {once} = require("events");
const {withBrowser} = require("../tests/end-to-end/page/browser.js");

const server = spawn("build/viewer/prof", ["serve", "--no-browser", process.argv[2]]);
withBrowser(async browser => {
    const [address] = await once(server.stdout, "data");
    const tab = await browser.open(`${String(address).trim()}#graphs=frame%0Athread:main`, {width: 1280, height: 800});
    await tab.press("e");
    await tab.until("page.pane.tab.isOfFrame && page.live.graphs.answer");
    await tab.evaluate("0");
    await tab.page.screenshot({path: "docs/pictures/browser.png"});
}).finally(() => server.kill());
