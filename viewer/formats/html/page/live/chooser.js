// The list of this user's programs, for a server that was started with none.
import {Asker} from "../asker.js";
import {addElement, byId, fieldById} from "../dom.js";

export class Chooser {
    /** @param {Page} page @param {import("../source/served.js").ServedSource} source */
    constructor(page, source) {
        this.page = page;
        this.source = source;
        this.listed = "";
        /** @type {Asker<Given, {programs: {id: number, name: string, hasDied: boolean}[]}>} */
        this.asker = new Asker((question, signal) => source.get("programs", question, signal),
                               ({programs}) => this.show(programs), page.complain);
        byId("watch-ticked").onclick = () => this.watch(this.ticked());
    }

    ticked() {
        return [...byId("program-list").querySelectorAll("input")].filter(box => box.checked)
            .map(box => box.value);
    }

    /** @param {string[]} ids */
    watch(ids) {
        const children = fieldById("with-children").checked ? 1 : "";
        this.source.post("watch", {ids: ids.join("\n"), children, run: ""}).then(() => {
            byId("programs").hidden = true;
            this.page.view.resume();
            this.page.summarizing.refresh();
        }, this.page.complain);
    }

    update() {
        this.asker.ask(byId("programs").hidden ? null : {});
    }

    /** @param {{id: number, name: string, hasDied: boolean}[]} programs */
    show(programs) {
        if (JSON.stringify(programs) === this.listed)
            return;
        this.listed = JSON.stringify(programs);
        const ticked = this.ticked();
        byId("program-list").replaceChildren();
        for (const {id, name, hasDied} of programs) {
            const entry = addElement(byId("program-list"), "div", "", {className: "entry"});
            const label = addElement(entry, "label"), value = String(id);
            addElement(label, "input", "", {type: "checkbox", value, checked: ticked.includes(value),
                                            disabled: hasDied});
            label.append(`${name} `);
            addElement(label, "span", `process ${id}${hasDied ? ", which died" : ""}`, {className: "faint"});
            addElement(entry, "button", hasDied ? "Open" : "Watch", {onclick: () => this.watch([value])});
        }
        byId("no-programs").hidden = programs.length > 0;
        byId("watch-ticked").hidden = programs.length < 2;
    }
}
