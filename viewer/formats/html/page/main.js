// Starts the page. It comes before the payload, so that it can say when that has been cut short.
import {byId} from "./dom.js";
import {Page} from "./page.js";
import {openEmbedded} from "./source/embedded.js";

async function start() {
    byId("notice").textContent = "Loading…";
    await new Promise(resolve => document.addEventListener("DOMContentLoaded", resolve));
    if (!document.getElementById("end"))
        throw new Error("This page has been cut short. Ask for the file again.");
    const payload = byId("payload").textContent || "";
    byId("payload").remove();
    return new Page(payload === "served" ? null : await openEmbedded(payload).catch(error => {
        throw new Error(`This page is damaged, or the browser is too old: ${error}`);
    }));
}

// Tests and benchmarks find it there.
start().then(page => Object.assign(window, {page}), error => {
    byId("notice").textContent = error.message;
});
