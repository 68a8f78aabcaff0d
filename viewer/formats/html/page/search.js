// Finds items by a part of their names, in either case.
"use strict";

class Search {
    /** @param {Capture} capture */
    constructor(capture) {
        this.labels = capture.labels;
        this.rows = capture.rows.filter(row => row.hasLabels);
        this.text = "";
        /** By label: 1 if it matches. */
        this.hits = new Uint8Array(this.labels.length);
        this.count = 0;
        /**
         * The match that was stepped to last, and its number from 1.
         * @type {Item | null}
         */
        this.current = null;
        this.position = 0;
    }

    /** @param {string} text */
    set(text) {
        this.text = text.toLowerCase();
        this.labels.forEach((label, i) => {
            this.hits[i] = Number(text !== "" && (this.takes(label.name) || this.takes(label.site.name)));
        });
        this.current = null;
        this.position = this.count = 0;
        for (const row of this.rows) {
            row.ranking = null;
            for (let i = 0; i < row.tags.length; i++)
                this.count += this.hits[row.tags[i]];
        }
    }

    /** @param {string} name */
    takes(name) {
        return name.toLowerCase().includes(this.text);
    }

    /**
     * Whether there is a search, and a label is not among its matches.
     * @param {number} label
     */
    dims(label) {
        return this.text !== "" && !this.hits[label];
    }

    /**
     * Goes to the next or the previous match, and round at the ends. They are in order of time, and
     * then from the top down.
     * @param {1 | -1} direction
     */
    step(direction) {
        if (this.count === 0)
            return null;
        const isAtEnd = this.position === (direction > 0 ? this.count : 1);
        const from = isAtEnd ? null : this.current;
        const rows = direction > 0 ? this.rows : [...this.rows].reverse();
        let bestTime = Infinity, isPastRow = false;
        for (const row of rows) {
            let index = direction > 0 ? 0 : row.tags.length - 1;
            if (from && from.row === row) {
                index = from.index + direction;
                isPastRow = true;
            } else if (from) {
                // Times are whole numbers, so half a nanosecond decides whether a tie is included.
                const time = from.row.begins[from.index] + direction * (isPastRow ? -0.5 : 0.5);
                index = firstAbove(row.begins, time) - Number(direction < 0);
            }
            for (; index >= 0 && index < row.tags.length && direction * row.begins[index] < bestTime;
                 index += direction) {
                if (this.hits[row.tags[index]]) {
                    bestTime = direction * row.begins[index];
                    this.current = {row, index};
                }
            }
        }
        this.position = from ? this.position + direction : direction > 0 ? 1 : this.count;
        return this.current;
    }

    words() {
        if (this.text === "")
            return "";
        if (this.current)
            return `${numberWords(this.position)} of ${numberWords(this.count)}`;
        return `${numberWords(this.count)} ${this.count === 1 ? "match" : "matches"}`;
    }
}
