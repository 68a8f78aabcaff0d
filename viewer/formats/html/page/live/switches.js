// Switches groups and sites in the running program.
import {Asker} from "../asker.js";
import {addElement, byId, fieldById, setText} from "../dom.js";
import {countedWords} from "../words.js";

export class Switches {
    /** @param {Page} page @param {import("../source/served.js").ServedSource} source */
    constructor(page, source) {
        this.page = page;
        this.source = source;
        this.listed = "";
        /** @type {Asker<Given, SiteList>} */
        this.asker = new Asker((question, signal) => source.get("sites", question, signal),
                               list => this.show(list), page.complain);
        fieldById("site-filter").oninput = () => this.update();
    }

    update() {
        const filter = fieldById("site-filter").value.trim();
        this.asker.ask(byId("switches").hidden ? null : {filter}, this.page.context);
    }

    /**
     * The program's answer shows in the next list.
     * @param {Given} change
     */
    send(change) {
        this.source.post("status", change).catch(this.page.complain);
    }

    /** @param {SiteList} list */
    build({groups, sites, statuses}) {
        byId("groups").replaceChildren();
        for (const {name, site} of groups) {
            const label = addElement(byId("groups"), "label");
            const box = addElement(label, "input", "", {type: "checkbox"});
            box.onchange = () => this.send({site, group: 1, status: box.checked ? "as-declared" : "off"});
            label.append(name);
        }
        byId("sites").replaceChildren();
        for (const {name, location, site} of sites) {
            const label = addElement(byId("sites"), "label", "", {className: "entry"});
            addElement(addElement(label, "span", `${name} `), "span", location, {className: "faint"});
            const choice = addElement(label, "select");
            statuses.forEach(status => addElement(choice, "option", status));
            choice.onchange = () => this.send({site, status: choice.value});
        }
    }

    /**
     * Only a change is shown, so an answer that was on its way does not undo a click.
     * @param {SiteList} list
     */
    show(list) {
        const {groups, sites, total} = list;
        const listed = JSON.stringify([groups.map(({name}) => name), sites.map(({site}) => site)]);
        if (listed !== this.listed)
            this.build(list);
        this.listed = listed;
        byId("groups").querySelectorAll("input").forEach((box, i) => {
            if (box.dataset.state !== String(groups[i].isOn))
                box.checked = groups[i].isOn;
            box.dataset.state = String(groups[i].isOn);
        });
        byId("sites").querySelectorAll("select").forEach((choice, i) => {
            if (choice.dataset.state !== sites[i].status)
                choice.value = choice.dataset.state = sites[i].status;
        });
        byId("no-groups").hidden = groups.length > 0;
        setText(byId("sites-note"),
                total > sites.length ? `These are the first of ${countedWords(total, "site")}.` : "");
    }
}
