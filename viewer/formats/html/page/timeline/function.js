// What the selection's card says of a sampled function: its lines, and how to time it exactly.
import {Asker} from "../asker.js";
import {addElement, byId, setText} from "../dom.js";
import {countedWords, durationWords, numberWords} from "../words.js";

/** @param {SampledFunction} sampled */
function describeInlining({host, isCalled}) {
    return !host ? ""
        : isCalled ? `Where it is inlined, as in ${host}, it cannot be timed exactly.`
        : `It is inlined in ${host}, so there is no call to time exactly. Time ${host} instead.`;
}

/** @param {SampledFunction} sampled */
function fillLines({lines, lineCount, waiting}) {
    const list = byId("function-line-list");
    list.replaceChildren();
    for (const line of lines) {
        const row = addElement(list, "tr");
        addElement(row, "td", line.location);
        for (const words of [numberWords(line.samples), numberWords(line.self),
                             line.waiting ? durationWords(line.waiting) : ""])
            addElement(row, "td", words, {className: "figure"});
    }
    byId("function-lines").hidden = lines.length === 0;
    byId("function-lines").classList.toggle("never-waits", !waiting);
    setText(byId("function-rest"), lineCount === 0 ? "Its module has no line numbers."
        : lineCount > lines.length ? `And ${countedWords(lineCount - lines.length, "smaller line")}.` : "");
}

export class FunctionCard {
    /** @param {Page} page */
    constructor(page) {
        this.page = page;
        /** @type {SampledFunction | null} */
        this.sampled = null;
        /** @type {Asker<{site: number, to?: number}, SampledFunction | null>} */
        this.asker = new Asker((question, signal) => page.source.sampledFunction(question, signal),
                               sampled => this.show(sampled), page.complain);
        byId("time-exactly").onclick = () => this.timeExactly();
    }

    /** @param {number | undefined} site */
    ask(site) {
        const {view, context} = this.page, before = this.asker.key;
        this.asker.ask(site ? {site, to: view.until} : null, context);
        if (this.asker.key !== before)
            this.show(null);
    }

    /** @param {SampledFunction | null} sampled */
    show(sampled) {
        const {isLive} = this.page;
        this.sampled = sampled;
        byId("function").hidden = !sampled;
        byId("time-exactly").hidden = !(sampled && isLive && sampled.isNamed && sampled.isCalled);
        if (!sampled)
            return;
        const {name, module, samples, waiting, isNamed} = sampled;
        setText(byId("function-name"), `${name} (${module})`);
        setText(byId("function-totals"), `In the whole capture: ${countedWords(samples, "sample")}` +
                                         (waiting ? `, and ${durationWords(waiting)} of waiting` : ""));
        fillLines(sampled);
        setText(byId("timing"), !isLive ? ""
            : isNamed ? describeInlining(sampled) : "It has no symbol, so it cannot be timed exactly.");
    }

    async timeExactly() {
        const {sampled} = this, {live} = this.page;
        if (!sampled || !live)
            return;
        const outcome = await live.functions.timeExactly(sampled);
        if (sampled === this.sampled)
            setText(byId("timing"), outcome);
    }
}
