// Joins the parts of the page, and gives them the keyboard.
"use strict";

/** @param {Head} head */
function showSummary(head) {
    document.title = `${head.title} – prof`;
    byId("title").textContent = head.title;
    byId("summary").textContent =
        [durationWords(head.duration), countedWords(head.blocks, "block"), head.started]
            .filter(Boolean).join(" · ");
    byId("warnings").textContent = head.warnings.join(" ");
    byId("warnings").hidden = head.warnings.length === 0;
    byId("omissions").textContent = head.omissions && `Left out: ${head.omissions}`;
}

class Page {
    /** @param {Capture} capture */
    constructor(capture) {
        showSummary(capture.head);
        this.isDrawDue = false;
        this.view = new View(capture.head, () => this.drawSoon());
        this.search = new Search(capture);
        const frames = capture.rows.find(row => row.head.kind === "frame");
        this.strip = frames && new Strip(frames, capture, this.view, this.search);
        this.timeline = new Timeline(capture, this.view, this.search, this.strip ? this.strip.budget : 0);
        this.tables = new Tables(capture.head.tables, name => this.choose(name));

        this.field = /** @type {HTMLInputElement} */ (byId("search"));
        this.field.oninput = () => this.find(this.field.value);
        byId("next").onclick = () => this.step(1);
        byId("previous").onclick = () => this.step(-1);
        byId("fit").onclick = () => this.view.fit();
        document.onkeydown = event => this.pressKey(event);
        matchMedia("(prefers-color-scheme: dark)").onchange = () => this.drawSoon();
        this.find("");
    }

    /** @param {string} text */
    find(text) {
        if (this.field.value !== text)
            this.field.value = text;
        this.search.set(text);
        byId("found").textContent = this.search.words();
        for (const id of ["next", "previous"])
            byId(id).toggleAttribute("disabled", this.search.count === 0);
        this.drawSoon();
    }

    /**
     * Goes to the plot of a counter or a value. Anything else is searched for.
     * @param {string} name
     */
    choose(name) {
        const isFigure = ["Counters", "Values"].includes(this.tables.table.title);
        const plot = isFigure &&
            this.timeline.capture.rows.find(({head}) => head.kind === "plot" && head.title === name);
        this.find(plot ? "" : name);
        if (plot)
            this.timeline.scrollTo(plot);
    }

    /** @param {1 | -1} direction */
    step(direction) {
        const item = this.search.step(direction);
        if (!item)
            return;
        byId("found").textContent = this.search.words();
        this.view.zoomTo(item, 0.3);
        this.timeline.scrollTo(item.row);
    }

    /** @param {KeyboardEvent} event */
    pressKey(event) {
        const {view, field} = this, {scroller} = this.timeline;
        /** @type {[string[], () => void][]} */
        const inField = [
            [["enter"], () => this.step(event.shiftKey ? -1 : 1)],
            [["escape"], () => { this.find(""); field.blur(); }],
        ];
        /** @type {[string[], () => void][]} */
        const elsewhere = [
            [["w", "+", "="], () => view.zoom(1.5, 0.5)],
            [["s", "-"], () => view.zoom(1 / 1.5, 0.5)],
            [["a", "arrowleft"], () => view.pan(-0.1)],
            [["d", "arrowright"], () => view.pan(0.1)],
            [["arrowup"], () => scroller.scrollBy(0, -2 * ROW_HEIGHT)],
            [["arrowdown"], () => scroller.scrollBy(0, 2 * ROW_HEIGHT)],
            [["0", "home"], () => view.fit()],
            [["f"], () => view.selected && view.zoomTo(view.selected, 0.9)],
            [["n"], () => this.step(event.shiftKey ? -1 : 1)],
            [["/"], () => { field.focus(); field.select(); }],
            [["escape"], () => { this.find(""); view.select(null); }],
        ];
        const binding = (event.target === field ? inField : elsewhere)
            .find(([keys]) => keys.includes(event.key.toLowerCase()));
        if (binding && !event.ctrlKey && !event.metaKey && !event.altKey) {
            event.preventDefault();
            hideDetails();
            binding[1]();
        }
    }

    drawSoon() {
        if (!this.isDrawDue)
            requestAnimationFrame(() => this.draw());
        this.isDrawDue = true;
    }

    draw() {
        const {span} = this.view, from = this.view.lead + this.view.from;
        this.isDrawDue = false;
        if (this.strip)
            this.strip.draw();
        this.timeline.draw();
        const [begin, end] = [from, from + span].map(ns => momentWords(ns, from + span, span / 100));
        byId("shown").textContent = `Showing ${begin} to ${end} (${durationWords(span)})`;
    }
}

const pageLoaded = readPayload(byId("payload").textContent || "").then(capture => {
    byId("payload").remove();
    return new Page(capture);
});
pageLoaded.catch(error => {
    byId("summary").textContent = `This page is damaged, or the browser is too old: ${error}`;
});
