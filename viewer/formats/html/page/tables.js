// The statistics. Their words and figures were worked out when the page was written.
"use strict";

const ROWS_AT_A_TIME = 500;

class Tables {
    /** @param {Table[]} tables @param {(name: string) => void} onChoose for a click on a row */
    constructor(tables, onChoose) {
        this.onChoose = onChoose;
        this.table = tables[0];
        /**
         * Its rows, as they are sorted.
         * @type {TableRow[]}
         */
        this.rows = [];
        this.sortedBy = -1;
        this.isFalling = false;
        this.limit = ROWS_AT_A_TIME;
        this.tabs = tables.map(table => {
            const tab = addElement(byId("tabs"), "button", table.title);
            tab.onclick = () => this.open(table);
            return tab;
        });
        byId("more").onclick = () => {
            this.limit += ROWS_AT_A_TIME;
            this.fill();
        };
        if (this.table)
            this.open(this.table);
    }

    /** @param {Table} table */
    open(table) {
        for (const tab of this.tabs)
            tab.setAttribute("aria-pressed", String(tab.textContent === table.title));
        this.table = table;
        this.sortedBy = table.columns.findIndex(column => column.isSorted);
        this.isFalling = this.sortedBy >= 0 && table.columns[this.sortedBy].isFigure;
        this.limit = ROWS_AT_A_TIME;
        this.rows = table.rows;
        this.fill();
    }

    /** @param {number} column */
    sortBy(column) {
        this.isFalling = column === this.sortedBy ? !this.isFalling : this.table.columns[column].isFigure;
        this.sortedBy = column;
        const collator = new Intl.Collator("en", {numeric: true});
        const numberOf = (/** @type {TableRow} */ row) => {
            const number = row.cells[column][1];
            return typeof number === "number" ? number : -Infinity;
        };
        this.rows = [...this.table.rows].sort((a, b) => (this.isFalling ? -1 : 1) *
            (numberOf(a) - numberOf(b) || collator.compare(a.cells[column][0], b.cells[column][0])));
        this.fill();
    }

    fill() {
        const element = byId("table");
        element.replaceChildren();
        this.addHeadings(addElement(addElement(element, "thead"), "tr"));
        const body = addElement(element, "tbody");
        for (const row of this.rows.slice(0, this.limit))
            this.addCells(addElement(body, "tr"), row);
        const left = this.rows.length - this.limit;
        byId("more").hidden = left <= 0;
        byId("more").textContent = `Show more (${numberWords(left)} left)`;
    }

    /** @param {HTMLElement} line */
    addHeadings(line) {
        this.table.columns.forEach((column, i) => {
            const heading = addElement(line, "th");
            heading.classList.toggle("figure", column.isFigure);
            if (i === this.sortedBy)
                heading.setAttribute("aria-sort", this.isFalling ? "descending" : "ascending");
            addElement(heading, "button", column.title).onclick = () => this.sortBy(i);
        });
    }

    /** @param {HTMLElement} line @param {TableRow} row */
    addCells(line, row) {
        const main = this.table.columns.findIndex(column => column.isMain);
        row.cells.forEach(([words], i) => {
            const cell = addElement(line, "td");
            cell.className = this.table.columns[i].isFigure ? "figure" : i === main ? "" : "dim";
            if (i === main && row.color !== undefined) {
                const swatch = addElement(cell, "span");
                swatch.className = "swatch";
                swatch.style.background = cssColor(row.color);
            }
            cell.append(words);
        });
        if (row.color !== undefined)
            line.onclick = () => this.onChoose(row.cells[main][0]);
    }
}
