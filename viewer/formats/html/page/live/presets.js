// Uses and saves presets, and sets the budget of a frame.
import {addElement, byId, fieldById, setText} from "../dom.js";

export class Presets {
    /**
     * @param {Page} page @param {import("../source/served.js").ServedSource} source
     * @param {import("./graphs.js").Graphs} graphs @param {import("./functions.js").Functions} functions
     */
    constructor(page, source, graphs, functions) {
        this.page = page;
        this.source = source;
        this.graphs = graphs;
        this.functions = functions;
        /** The run that the first preset has been used on. */
        this.run = 0;
        byId("save-preset").onsubmit = event => {
            event.preventDefault();
            this.save(fieldById("preset-name").value.trim()).catch(error => this.say(error.message));
        };
        fieldById("budget").onchange = () =>
            page.address.set({budget: Math.round(Number(fieldById("budget").value) * 1e6) || ""}, "quiet");
    }

    /** @param {string} sentence */
    say(sentence) {
        setText(byId("presets-note"), sentence);
    }

    /**
     * Each new run gets the preset in the address, in the path or on the command line.
     * @param {Server} server
     */
    greet({run, preset}) {
        const {address} = this.page, [, inPath = ""] = /^\/[^/]+\/+p\/(.+)/.exec(location.pathname) || [];
        const name = address.text("preset") || (this.run ? "" : decodeURIComponent(inPath) || preset);
        const isReload = !this.run && address.text("preset");
        if (run !== this.run && name && !isReload && this.page.view.until === undefined)
            this.use(name, this.run > 0).catch(this.page.complain);
        this.run = run;
    }

    /** @param {string} preset @param {boolean} [keepsView] */
    async use(preset, keepsView = false) {
        const {graphs, trace} = await this.source.post("use-preset", {preset});
        if (!keepsView)
            this.page.address.set({preset, graphs: graphs.join("\n"), toggled: "", budget: "", y: ""}, "quiet");
        if (trace.length > 0 && this.page.isLive)
            this.functions.change("replace", trace.join(";"));
    }

    /** @param {string} name */
    async save(name) {
        const {rules} = await this.functions.askTracer("rules").catch(() => ({rules: []}));
        await this.source.post("save-preset", {name, toggled: this.page.address.text("toggled"),
                                               graphs: this.graphs.names.join("\n"), trace: rules.join("\n")});
        this.page.address.set({preset: name, toggled: ""}, "quiet");
        await this.list();
        this.say("Saved.");
    }

    async list() {
        const {names, flaw} = await this.source.get("presets", {preset: ""}), {address} = this.page;
        byId("preset-list").replaceChildren();
        for (const name of ["", ...names]) {
            addElement(byId("preset-list"), "button", name || "None",
                       {onclick: () => this.use(name).then(() => this.list(), error => this.say(error.message))})
                .setAttribute("aria-pressed", String(name === address.text("preset")));
        }
        fieldById("budget").value = String((address.number("budget") || 0) / 1e6 || "");
        this.say(flaw);
    }
}
