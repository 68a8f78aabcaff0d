// Sorts, filters and folds a table that is embedded, as a server does with a listing.
import {numberWords} from "../words.js";

/** @typedef {{row: TableRow, children: Branch[], isKept: boolean, leadsToKept: boolean}} Branch */

const collator = new Intl.Collator("en", {numeric: true});

/** @param {TableRow[]} rows each before its children @param {string} filter */
function growTree(rows, filter) {
    /** @type {Branch[]} */
    const roots = [], path = [];
    for (const row of rows) {
        const isKept = row.cells.some(([words, number]) =>
            !filter || (number === undefined && words.toLowerCase().includes(filter)));
        const branch = {row, children: [], isKept, leadsToKept: false};
        path.splice(row.depth || 0);
        (path.length > 0 ? path[path.length - 1].children : roots).push(branch);
        for (const ancestor of isKept && filter ? path : [])
            ancestor.leadsToKept = true;
        path.push(branch);
    }
    return roots;
}

/** @param {Table} table @param {TableQuestion} question @returns {Table} */
export function listRows(table, {sort, reversed, filter, toggled, most}) {
    const column = table.columns.findIndex(({title}) => title === sort);
    const flipped = new Set(toggled.split("\n"));
    const direction = column >= 0 && table.columns[column].isFalling === !reversed ? -1 : 1;
    /** @param {Branch} a @param {Branch} b */
    const compare = (a, b) => {
        const [aWords, aNumber = -Infinity] = a.row.cells[column];
        const [bWords, bNumber = -Infinity] = b.row.cells[column];
        return direction * (aNumber - bNumber || collator.compare(aWords, bWords));
    };
    /** @type {TableRow[]} */
    const rows = [];
    /** @param {Branch[]} branches @param {boolean} keepsAll */
    const list = (branches, keepsAll) => {
        for (const {row, children, isKept, leadsToKept} of column < 0 ? branches : branches.sort(compare)) {
            if (!keepsAll && !isKept && !leadsToKept)
                continue;
            rows.push({...row, hasChildren: children.length > 0});
            const isOpen = filter ? leadsToKept : !table.openDepth || (row.depth || 0) < table.openDepth;
            if (isOpen !== flipped.has(row.key))
                list(children, keepsAll || isKept);
        }
    };
    list(growTree(table.rows, filter.toLowerCase()), false);
    const limit = table.total > table.rows.length
        ? ` This page has the largest ${numberWords(table.rows.length)} of ${numberWords(table.total)} rows.`
        : "";
    return {...table, rows: rows.slice(0, most), total: rows.length, note: (table.note + limit).trim()};
}
