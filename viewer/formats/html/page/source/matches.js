// Searches an embedded page. Matches are in order of time, and then from the top down.

export class Matches {
    /** @param {Label[]} labels @param {Row[]} rows */
    constructor(labels, rows) {
        this.labels = labels;
        this.rows = rows.filter(row => row.head.tags === "labels");
        this.sought = {q: "", site: "", count: 0, cut: 0};
    }

    /**
     * Marks the labels that match, and counts their items.
     * @param {Sought} sought
     */
    seek({q, site}) {
        if (q === this.sought.q && site === this.sought.site)
            return this.sought;
        const text = q.toLowerCase();
        for (const label of this.labels) {
            const names = text && label.about.isSought ? [label.name, label.about.name] : [];
            label.isMatch = site ? String(label.site) === site
                                 : names.some(name => name.toLowerCase().includes(text));
        }
        this.sought = {q, site, count: 0, cut: 0};
        for (const row of this.rows) {
            row.ranking = null;
            for (let i = 0; i < row.head.count; i++) {
                const {isMatch, isCut} = row.label(i);
                this.sought.count += isMatch ? 1 : 0;
                this.sought.cut += isMatch && isCut ? 1 : 0;
            }
        }
        return this.sought;
    }

    /**
     * The nearest beyond a time, a row and an index, and how many are beyond that place.
     * @param {number[]} start @param {number} step
     */
    lookAhead([time, rowNumber, index], step) {
        let count = 0, nearest = [step * Infinity, 0, 0];
        this.rows.forEach((row, number) => {
            for (let i = 0; i < row.head.count; i++) {
                const begin = row.begins[i];
                if (!row.label(i).isMatch || step * (begin - time || number - rowNumber || i - index) <= 0)
                    continue;
                count++;
                if (step > 0 ? begin < nearest[0] : begin >= nearest[0])
                    nearest = [begin, number, i];
            }
        });
        return {count, nearest};
    }

    /**
     * It goes round at the ends.
     * @param {{step?: number, match?: string, from?: number}} question @returns {Match | undefined}
     */
    step({step = 1, match, from = 0}) {
        const ahead = this.lookAhead(match ? match.split(" ").map(Number) : [from, -1, 0], step);
        const {count, nearest} = ahead.count ? ahead : this.lookAhead([-step * Infinity, 0, 0], step);
        if (count === 0)
            return undefined;
        return {place: this.rows[nearest[1]].place(nearest[2]), token: nearest.join(" "),
                number: step > 0 ? this.sought.count - count + 1 : count};
    }
}
