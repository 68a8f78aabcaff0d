// The search field, its matches, and the threads and plots that it finds.
import {Asker} from "./asker.js";
import {addElement, byId, fieldById, setText} from "./dom.js";
import {countedWords, numberWords} from "./words.js";

const MOST_BUTTONS = 12;

export class Search {
    /** @param {Page} page */
    constructor(page) {
        this.page = page;
        this.field = fieldById("search");
        /** @type {Found | null} */
        this.found = null;
        /**
         * The one that was stepped to last.
         * @type {Match | undefined}
         */
        this.match = undefined;
        /** Counts the searches that have been answered, since a server's pictures have only those. */
        this.answers = 0;
        /** @type {Asker<Sought, Found>} */
        this.counting = new Asker((sought, signal) => page.source.search(sought, signal),
                                  found => this.take(found), page.complain);
        /** @type {Asker<Parameters<Source["search"]>[0], Found>} */
        this.stepping = new Asker((question, signal) => page.source.search(question, signal),
                                  found => this.arrive(found), page.complain);
        this.field.oninput = () => page.address.set({q: this.field.value.trim(), site: ""}, "move");
        byId("next").onclick = () => this.step(1);
        byId("previous").onclick = () => this.step(-1);
    }

    /**
     * With a site, the text is only its name.
     * @returns {Sought}
     */
    get sought() {
        return {q: this.page.address.text("q"), site: this.page.address.text("site")};
    }

    /** @param {Panel} panel */
    hasFound({key}) {
        return Boolean(this.found && this.found.panels.some(panel => panel.key === key));
    }

    update() {
        const {sought} = this, before = this.counting.key;
        if (this.field.value.trim() !== sought.q)
            this.field.value = sought.q;
        this.counting.ask(sought.q ? sought : null, this.page.context);
        if (this.counting.key !== before) {
            this.stepping.ask(null);
            this.found = null;
            this.match = undefined;
            this.show();
        }
    }

    /** @param {Found} found */
    take(found) {
        const isFirst = !this.found;
        this.found = found;
        this.answers += Number(isFirst);
        this.show(isFirst);
        this.page.update();
    }

    /** @param {boolean} [hasOtherPanels] */
    show(hasOtherPanels = true) {
        const {found, match} = this;
        const count = !found ? "Searching…"
            : match ? `${numberWords(match.number)} of ${numberWords(found.count)}`
            : countedWords(found.count - found.cut, "match", "matches") +
              (found.cut ? `, and ${numberWords(found.cut)} cut` : "");
        const hasOnlyPanels = found && found.count === 0 && found.panels.length > 0;
        setText(byId("found"), this.sought.q && !hasOnlyPanels ? count : "");
        for (const id of ["next", "previous"])
            byId(id).toggleAttribute("disabled", !found || found.count + found.panels.length === 0);
        if (!hasOtherPanels)
            return;
        byId("found-panels").replaceChildren();
        byId("found-panels").hidden = !found || found.panels.length === 0;
        for (const {key, kind, title} of found ? found.panels.slice(0, MOST_BUTTONS) : []) {
            addElement(byId("found-panels"), "button", `${kind} ${title}`,
                       {onclick: () => this.page.timeline.reveal(key)});
        }
    }

    /**
     * From the last match if that is in view, and else from the view's edge.
     * @param {number} step
     */
    step(step) {
        const {view, timeline} = this.page, {found, match, sought} = this;
        if (found && found.count === 0 && found.panels.length > 0)
            timeline.reveal(found.panels[0].key);
        if (!sought.q || (found && found.count === 0))
            return;
        const isInView = match && match.place.end >= view.from && match.place.begin <= view.from + view.span;
        this.stepping.ask(null);
        this.stepping.ask({...sought, step, match: isInView ? match.token : "",
                           from: view.from + (step > 0 ? 0 : view.span)});
    }

    /** @param {Found} found */
    arrive(found) {
        this.take(found);
        this.match = found.match;
        this.show(false);
        if (found.match)
            this.page.goTo(found.match.place, 0.3);
    }
}
