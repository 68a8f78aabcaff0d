// Finds the program's functions, and chooses those that are traced.
import {Asker} from "../asker.js";
import {addElement, byId, fieldById, setText} from "../dom.js";
import {countedWords} from "../words.js";

/**
 * Keeps the choice, and the first option.
 * @param {string} id @param {string[][]} options value and text
 */
function fillChoices(id, options) {
    const select = /** @type {HTMLSelectElement} */ (byId(id)), {value} = select;
    if (JSON.stringify(options) === select.dataset.options)
        return;
    select.dataset.options = JSON.stringify(options);
    select.replaceChildren(select.options[0], ...options.map(([key, text]) => new Option(text, key)));
    select.value = options.some(([key]) => key === value) ? value : select.options[0].value;
}

export class Functions {
    /** @param {Page} page @param {import("../source/served.js").ServedSource} source */
    constructor(page, source) {
        this.page = page;
        this.source = source;
        this.outcome = "";
        /**
         * Changes keep their order.
         * @type {Promise<unknown>}
         */
        this.changing = Promise.resolve();
        this.asker = new Asker((/** @type {{argument: string}} */ {argument}) => this.look(argument),
                               answers => this.show(answers),
                               error => setText(byId("functions-note"), error.message), true);
        for (const id of ["function-filter", "module", "process"])
            fieldById(id).oninput = () => this.update();
        byId("trace-none").onclick = () => this.change("replace", "");
    }

    /** @param {string} verb @param {string} [argument] @returns {Promise<Tracing>} */
    askTracer(verb, argument = "") {
        return this.source.post("trace", {verb, argument, process: fieldById("process").value});
    }

    /** @param {string} argument */
    async look(argument) {
        /** @type {SiteList} */
        const {processes} = await this.source.get("sites");
        fillChoices("process", processes.map(({id, name}) => [`${id}`, `${name} ${id}`]));
        byId("process").hidden = processes.length < 2;
        await this.changing;
        return {rules: (await this.askTracer("rules")).rules, modules: (await this.askTracer("modules")).modules,
                found: await this.askTracer("find", argument)};
    }

    /** @param {string} verb @param {string} argument */
    change(verb, argument) {
        this.changing = this.changing.then(() => this.askTracer(verb, argument)).then(({complaints, on}) => {
            this.outcome = complaints[0] ||
                (verb === "callees" ? `Timing ${countedWords(on, "function")} that it calls.` : "");
        }, this.page.complain).then(() => {
            this.asker.isStale = true;
            this.asker.refresh();
        });
    }

    /**
     * Traces a sampled function in each process that it was seen in, and says how that went.
     * @param {SampledFunction} sampled
     */
    async timeExactly({name, module, processes}) {
        // These would mean something else in a pattern.
        const argument = [name, module].map(text => text.replace(/[,*@!]/g, "?")).join("@");
        const outcomes = await Promise.all(processes.map(process =>
            this.source.post("trace", {verb: "add", argument, process}).then(
                (/** @type {Tracing} */ {complaints}) => complaints[0] || "", error => error.message)));
        if (!outcomes.includes(""))
            return `It cannot be timed. ${outcomes[0]}`;
        // A search for the sampled function's own site would not find the new blocks.
        this.page.address.set({site: ""}, "quiet");
        return "From now on its calls are blocks. Untick it under Functions to stop that.";
    }

    update() {
        const argument = `${fieldById("module").value}\t${fieldById("function-filter").value.trim()}`;
        this.asker.ask(byId("functions").hidden ? null : {argument},
                       this.page.context + fieldById("process").value);
    }

    /** @param {{rules: string[], modules: string[], found: Tracing}} answers */
    show({rules, modules, found}) {
        const list = byId("function-list"), focused = [...list.querySelectorAll("input, button")]
            .findIndex(element => element === document.activeElement);
        fillChoices("module", modules.map(name => [name, name]));
        list.replaceChildren();
        for (const {pattern, name, module, refusal, isOn} of found.functions) {
            const entry = addElement(list, "div", "", {className: "entry"}), label = addElement(entry, "label");
            const box = addElement(label, "input", "", {type: "checkbox", checked: isOn});
            box.onchange = () => this.change("add", (box.checked ? "" : "!") + pattern);
            label.append(`${name} `);
            addElement(label, "span", module + (refusal && ` · cannot be traced: ${refusal}`),
                       {className: "faint"});
            addElement(entry, "button", "Callees", {title: "Time all that it calls directly",
                                                    onclick: () => this.change("callees", pattern)});
        }
        const again = list.querySelectorAll("input, button")[focused];
        if (again instanceof HTMLElement)
            again.focus();
        setText(byId("traced"), rules.length > 0 ? `Traced: ${rules.join("; ")}` : "");
        setText(byId("functions-note"), this.outcome || found.complaints[0] ||
            (found.found === 0 ? "No function has that in its name."
             : found.found > found.functions.length
                 ? `These are the first of ${countedWords(found.found, "function")}.` : ""));
        this.outcome = "";
    }
}
