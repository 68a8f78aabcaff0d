// A call tree as a flame graph, with its roots at the top.
import {Surface} from "../canvas.js";
import {byId, mixColors, rules} from "../dom.js";
import {pointOf} from "../timeline/pointer.js";
import {countedWords} from "../words.js";

export class Flame {
    /** @param {(row: TableRow | undefined) => void} onChoose */
    constructor(onChoose) {
        this.canvas = byId("flame");
        /** @type {{row: TableRow, left: number, right: number, y: number, words: string[]}[]} */
        this.boxes = [];
        /** @param {MouseEvent} event */
        const boxAt = event => {
            const {x, y} = pointOf(this.canvas, event);
            return this.boxes.find(box => x >= box.left && x < box.right && y >= box.y &&
                                          y < box.y + rules.rowHeight);
        };
        this.canvas.onclick = event => onChoose((boxAt(event) || {}).row);
        this.canvas.onpointermove = event => {
            this.canvas.title = (boxAt(event) || {words: []}).words.join("  ");
        };
    }

    /** @param {Table} table @param {TableQuestion} question */
    draw({columns, rows}, {focus, filter}) {
        const name = columns.findIndex(({isMain}) => isMain), size = columns.findIndex(({isSorted}) => isSorted);
        const levels = rows.reduce((most, {depth = 0}) => Math.max(most, depth + 1), 0);
        this.canvas.style.height = `${Math.min(levels, 400) * rules.rowHeight}px`;
        const next = [0];
        const placed = rows.map(row => {
            const {depth = 0} = row, begin = next[depth + 1] = next[depth];
            return {row, begin, end: next[depth] += row.cells[size][1] || 0};
        });
        const whole = placed.find(({row}) => row.key === focus) || {begin: 0, end: next[0]};
        const surface = new Surface(this.canvas), {theme} = surface;
        const xOf = (/** @type {number} */ ns) => (ns - whole.begin) / (whole.end - whole.begin) * surface.width;
        const samples = columns.findIndex(({title}) => title === "Samples");
        /** @param {TableRow} row */
        const count = ({cells}) => samples >= 0 && cells[samples][1]
            ? [`(${countedWords(cells[samples][1] || 0, "sample")})`] : [];
        this.boxes = placed.map(({row, begin, end}) => ({
            row, left: Math.max(xOf(begin), 0), right: Math.min(xOf(end), surface.width),
            y: (row.depth || 0) * rules.rowHeight, words: [row.cells[name][0], row.cells[size][0], ...count(row)],
        })).filter(({left, right}) => right - left >= 1);
        for (const {row, left, right, y, words} of this.boxes) {
            const isDimmed = !words[0].toLowerCase().includes(filter.toLowerCase());
            const color = mixColors(row.color === undefined ? theme.line : row.color, theme.back,
                                    isDimmed ? 0.2 : row.isSampled ? 0.5 : 1);
            surface.fill(color, left, y, Math.max(right - left - 1, 1), rules.rowHeight - 1);
            surface.caption(words[0], words.slice(1).join(" "), surface.inkOn(color), left, right,
                            y + rules.rowHeight / 2);
        }
    }
}
