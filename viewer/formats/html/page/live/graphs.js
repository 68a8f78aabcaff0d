// Graphs with a bar for each of the last frames. A server is asked only for the frames that are new.
import {Asker} from "../asker.js";
import {Surface} from "../canvas.js";
import {addElement, byId, fieldById, setText} from "../dom.js";
import {numberWords} from "../words.js";

const GRAPHED_FRAMES = 500;
/** Another thread's part of a frame may come this much later than the frame. */
const SETTLING_NS = 3e8;

/**
 * The older answer's frames up to where the newer's begin, and then those.
 * @param {GraphAnswer} older @param {GraphAnswer} newer @returns {GraphAnswer}
 */
function joinAnswers(older, newer) {
    const first = newer.frames.length > 0 ? newer.frames[0].number : Infinity;
    const kept = older.frames.filter(({number}) => number < first).length;
    /** @template T @param {T[]} before @param {T[]} after */
    const join = (before, after) => [...before.slice(0, kept), ...after].slice(-GRAPHED_FRAMES);
    /** @param {Graph} graph @param {string} name @param {number} count */
    const numbersOf = (graph, name, count) =>
        (graph.layers.find(layer => layer.name === name) || {numbers: Array(count).fill(null)}).numbers;
    return {
        frames: join(older.frames, newer.frames),
        graphs: Object.fromEntries(Object.entries(newer.graphs).map(([key, graph]) => {
            const before = older.graphs[key];
            const layers = new Map([...before.layers, ...graph.layers].map(layer => [layer.name, layer]));
            return [key, {style: (graph.layers.length > 0 ? graph : before).style,
                          layers: [...layers.values()].map(({name, color}) => ({
                              name, color, numbers: join(numbersOf(before, name, kept),
                                                         numbersOf(graph, name, newer.frames.length))}))}];
        })),
    };
}

export class Graphs {
    /** @param {Page} page @param {import("../source/served.js").ServedSource} source */
    constructor(page, source) {
        this.page = page;
        /** @type {GraphAnswer | null} */
        this.answer = null;
        this.shown = "";
        /** @type {Asker<{names: string, until?: number}, GraphAnswer>} */
        this.asker = new Asker((question, signal) => {
            const frames = this.answer ? this.answer.frames : [];
            const from = frames.length > 0 ? Math.max(frames[frames.length - 1].begin - SETTLING_NS, 0) : 0;
            return source.get("graphs", {...question, last: GRAPHED_FRAMES, from}, signal);
        }, answer => {
            this.answer = this.answer ? joinAnswers(this.answer, answer) : answer;
            this.draw();
        }, page.complain);
        fieldById("sorted").onchange = () =>
            page.address.set({sorted: fieldById("sorted").checked ? 1 : ""}, "quiet");
    }

    /** A live capture has its frames' times until the user says otherwise. */
    get names() {
        const {address, isLive} = this.page;
        return address.text("graphs") ? address.list("graphs").filter(name => name !== "none")
                                      : isLive ? ["frame"] : [];
    }

    /** @param {string} name */
    toggle(name) {
        const others = this.names.filter(other => other !== name);
        const names = others.length < this.names.length ? others : [...others, name];
        this.page.address.set({graphs: names.join("\n") || "none"}, "quiet");
    }

    update() {
        const {extent, view, context, address} = this.page, {names} = this, before = this.asker.key;
        const isShown = names.length > 0 && Boolean(extent.frames), {answer} = this;
        byId("graphs").hidden = !isShown;
        fieldById("sorted").checked = address.text("sorted") !== "";
        this.answer = null;
        this.asker.ask(isShown ? {names: names.join("\n"), until: view.until} : null, context);
        this.answer = this.asker.key === before ? answer : null;
        if (names.join("\n") !== this.shown) {
            this.shown = names.join("\n");
            byId("graph-list").replaceChildren();
            names.forEach(name => this.addGraph(name));
        }
    }

    /** @param {string} name */
    addGraph(name) {
        const figure = addElement(byId("graph-list"), "figure"), caption = addElement(figure, "figcaption");
        const title = name === "frame" ? "Frame time" : name.replace(/^\w+:/, "");
        addElement(caption, "strong", title);
        addElement(caption, "span", "", {className: "faint"});
        addElement(caption, "button", "×", {title: "Remove this graph", onclick: () => this.toggle(name)});
        addElement(figure, "canvas").setAttribute("aria-label", `${title}, by frame`);
    }

    /** @param {Element} figure @param {Graph} graph @param {number} [target] */
    drawGraph(figure, {style, layers}, target) {
        const totals = (layers.length > 0 ? layers[0].numbers : []).map((_, frame) => ({
            frame, total: layers.reduce((sum, {numbers}) => sum + (numbers[frame] || 0), 0),
        })).filter(({frame}) => layers.some(({numbers}) => numbers[frame] !== null));
        const ranked = [...totals].sort((a, b) => a.total - b.total);
        const at = (/** @type {number} */ percent) => ranked[Math.ceil(ranked.length * percent / 100) - 1].total;
        /** @type {[string, number][]} */
        const figures = ranked.length === 0 ? [] : [["now", totals[totals.length - 1].total], ["median", at(50)],
                                                    ["p90", at(90)], ["p99", at(99)], ["most", at(100)]];
        setText(/** @type {HTMLElement} */ (figure.querySelector("span")),
                figures.map(([name, number]) => `${name} ${numberWords(number, style)}`).join(" · ") ||
                "nothing in these frames");

        const surface = new Surface(/** @type {HTMLElement} */ (figure.lastChild)), {width, height} = surface;
        if (ranked.length === 0)
            return;
        const least = Math.min(ranked[0].total, 0), most = Math.max(at(100), 1.1 * (target || 0), 0);
        const yOf = (/** @type {number} */ number) => height * (1 - (number - least) / (most - least || 1));
        const isSorted = fieldById("sorted").checked, count = layers[0].numbers.length;
        const barWidth = width / (isSorted ? ranked.length : GRAPHED_FRAMES);
        (isSorted ? ranked : totals).forEach(({frame}, rank) => {
            const x = isSorted ? rank * barWidth : width - (count - frame) * barWidth;
            let sum = 0;
            for (const {color, numbers} of layers) {
                const base = yOf(sum);
                sum += numbers[frame] || 0;
                surface.fill(target ? surface.theme.frame : color, Math.floor(x), base, Math.ceil(barWidth),
                             yOf(sum) - base);
            }
        });
        if (target)
            surface.fill(surface.theme.slow, 0, Math.round(yOf(target)), width, 1);
        let x = 4;
        for (const {name, color} of layers.length > 1 ? layers : []) {
            surface.fill(surface.theme.back, x - 4, 0, surface.context.measureText(name).width + 24, 16, 0.8);
            surface.fill(color, x, 4, 8, 8);
            x = surface.write(name, surface.theme.text, x + 12, 8) + 12;
        }
    }

    draw() {
        const {frames} = this.page.extent;
        this.names.forEach((name, i) => {
            const graph = this.answer && this.answer.graphs[name], figure = byId("graph-list").children[i];
            if (graph && figure)
                this.drawGraph(figure, graph, name === "frame" && frames ? frames.slow : undefined);
        });
    }
}
