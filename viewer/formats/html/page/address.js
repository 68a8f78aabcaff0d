// All that the user has chosen is kept in the page's address, so a link or a reload shows the same, and
// Back goes to the view before. The rest of the page reads it from here.

/** Changes that follow each other this closely, as those of one pan do, are one step back. */
const GESTURE_MS = 700;
/** Browsers refuse to change an address too often. */
const WRITING_DELAY_MS = 200;

export class Address {
    /** @param {() => void} onChange */
    constructor(onChange) {
        this.onChange = onChange;
        this.parts = new URLSearchParams(location.hash.slice(1));
        this.movedAt = -Infinity;
        this.timer = 0;
        addEventListener("popstate", () => {
            clearTimeout(this.timer);
            this.timer = 0;
            this.movedAt = -Infinity;
            this.parts = new URLSearchParams(location.hash.slice(1));
            onChange();
        });
    }

    get isEmpty() {
        return String(this.parts) === "";
    }

    /** @param {string} name */
    text(name) {
        return this.parts.get(name) || "";
    }

    /** @param {string} name @returns {number | undefined} */
    number(name) {
        const number = parseFloat(this.text(name));
        return Number.isFinite(number) ? number : undefined;
    }

    /** @param {string} name */
    list(name) {
        return this.text(name).split("\n").filter(Boolean);
    }

    /**
     * A list's text, with an entry added or else taken out.
     * @param {string} name @param {string} entry
     */
    flipped(name, entry) {
        const others = this.list(name).filter(other => other !== entry);
        return (others.length < this.list(name).length ? others : [...others, entry]).join("\n");
    }

    write() {
        clearTimeout(this.timer);
        this.timer = 0;
        history.replaceState(null, "", `#${this.parts}`);
    }

    /**
     * @param {Given} changes
     * @param {"jump" | "move" | "quiet"} how A jump is a step of its own, and a quiet change is none.
     */
    set(changes, how = "jump") {
        const parts = new URLSearchParams(this.parts);
        for (const [name, value] of Object.entries(changes)) {
            if (value === undefined || value === "")
                parts.delete(name);
            else
                parts.set(name, String(value));
        }
        if (String(parts) === String(this.parts))
            return;
        const isStep = how === "jump" || (how === "move" && performance.now() - this.movedAt > GESTURE_MS);
        if (isStep && this.timer)
            this.write();
        this.parts = parts;
        if (isStep)
            history.pushState(null, "", `#${parts}`);
        else if (!this.timer)
            this.timer = setTimeout(() => this.write(), WRITING_DELAY_MS);
        if (how !== "quiet")
            this.movedAt = how === "move" ? performance.now() : -Infinity;
        this.onChange();
    }
}
