// Takes pages that stand alone: when asked, or when a frame or a site passes a threshold.
import {Asker} from "../asker.js";
import {addElement, byId, fieldById, setText} from "../dom.js";
import {countedWords, durationWords, momentWords} from "../words.js";

/** An automatic capture goes on for this many frames after what set it off. */
const FRAMES_AFTER = 5;

export class Captures {
    /** @param {Page} page @param {import("../source/served.js").ServedSource} source */
    constructor(page, source) {
        this.page = page;
        this.source = source;
        /**
         * Where the server is to go on looking.
         * @type {number | undefined}
         */
        this.since = undefined;
        /** Nothing that ends before this sets off another. */
        this.restsUntil = 0;
        /**
         * One that waits for its last frames.
         * @type {{from: number, to: number, words: string} | null}
         */
        this.due = null;
        /** @type {Asker<Given, {since: number, place?: Place}>} */
        this.asker = new Asker((question, signal) => source.get("slow", {...question, since: this.since}, signal),
                               answer => this.consider(answer), page.complain);
        byId("capture").onclick = () => this.takeAfter(Number(fieldById("capture-delay").value));
        for (const id of ["is-automatic", "trigger", "threshold"])
            fieldById(id).onchange = () => this.update();
    }

    get length() {
        return Math.max(Math.round(Number(fieldById("capture-length").value)), 1);
    }

    /**
     * Lists a part of the capture, and gives the links that show it and that save it.
     * @param {Given} part @param {string} words
     */
    add(part, words) {
        const {server} = this.page, given = {run: server && server.run, ...part};
        const entry = addElement(byId("capture-list"), "div", "", {className: "entry"});
        addElement(entry, "span", words);
        /** @param {string} text @param {string} ending @param {Partial<HTMLAnchorElement>} properties */
        const link = (text, ending, properties) => addElement(entry, "a", text, {
            href: this.source.address(`capture.${ending}`, {...given, download: properties.target ? "" : 1}),
            ...properties});
        const links = {open: link("Open", "html", {target: "_blank"}), save: link("Page", "html", {download: ""})};
        link(".prof", "prof", {download: ""});
        return links;
    }

    /** The chosen range, or else the last frames, or else what is in view. */
    take() {
        const {view, extent} = this.page, {range, from, span, duration} = view;
        const time = extent.lead + (range ? range.begin : duration), at = momentWords(time, time, 1e6);
        if (range)
            return this.add({from: range.begin, to: range.end}, `${durationWords(range.end - range.begin)} from ${at}`);
        return extent.frames
            ? this.add({last: this.length, until: duration}, `${countedWords(this.length, "frame")} up to ${at}`)
            : this.add({from, to: from + span}, `The view, ${durationWords(span)}`);
    }

    /**
     * A browser opens no tab unless the user has just asked, so a late one is saved instead.
     * @param {number} seconds @param {boolean} [isLate]
     */
    takeAfter(seconds, isLate = false) {
        byId("capture").textContent = seconds > 0 ? `Capture in ${seconds}` : "Capture";
        if (seconds > 0)
            setTimeout(() => this.takeAfter(seconds - 1, true), 1000);
        else
            this.take()[isLate ? "save" : "open"].click();
    }

    /** @param {{since: number, place?: Place}} answer */
    consider({since, place}) {
        this.since = since;
        if (!place || place.end < this.restsUntil || this.due || !fieldById("is-automatic").checked)
            return;
        const {frames, lead} = this.page.extent, took = place.end - place.begin;
        const usual = frames ? frames.median : took / FRAMES_AFTER, time = lead + place.begin;
        this.due = {from: Math.max(place.begin - this.length * usual, 0), to: place.end + FRAMES_AFTER * usual,
                    words: `${fieldById("trigger").value || "A frame"} took ${durationWords(took)} at ` +
                           momentWords(time, time, 1e6)};
        this.restsUntil = this.due.to;
    }

    /** Called a few times a second. */
    tick() {
        const {due} = this, {extent, server} = this.page, repeat = fieldById("repeat");
        if (due && (extent.duration >= due.to || !server || server.state !== "recording")) {
            this.due = null;
            this.add({from: due.from, to: due.to}, due.words).save.click();
            fieldById("is-automatic").checked = Number(repeat.value) > 1;
            repeat.value = String(Math.max(Number(repeat.value) - 1, 1));
            this.update();
        }
        this.asker.refresh();
    }

    update() {
        const {server, isLive} = this.page, isOn = isLive && fieldById("is-automatic").checked;
        const question = {site: fieldById("trigger").value.trim(), run: server && server.run,
                          least: Number(fieldById("threshold").value) * 1e6};
        if (JSON.stringify(isOn ? question : null) !== JSON.stringify(this.asker.question)) {
            this.since = undefined;
            this.restsUntil = 0;
            this.asker.ask(isOn ? question : null);
        }
        byId("automatic").hidden = !isLive;
        setText(byId("open-captures"), isOn ? "Armed" : "More");
        for (const ending of ["prof", "json", "pprof", "folded"])
            byId(`download-${ending}`).setAttribute("href", this.source.address(`capture.${ending}`, {}));
    }

    async list() {
        /** @type {SiteList} */
        const {sites} = await this.source.get("sites");
        const names = new Set(sites.filter(({isTimed}) => isTimed).map(({name}) => name));
        byId("triggers").replaceChildren(...[...names].map(name => new Option(name)));
    }
}
