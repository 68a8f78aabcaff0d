// Reads the data that payload.c wrote. payload.h has the layout.
"use strict";

/**
 * A plot has a title, and so has the first row of each track.
 * @typedef {object} RowHead
 * @property {"frame"|"bookmark"|"section"|"event"|"block"|"given"|"span"|"plot"} kind
 * @property {number} count
 * @property {string} [title]
 * @property {number} [thread]
 * @property {number} [blocks]
 * @property {number} [color]
 * @property {string} [unit]
 *
 * @typedef {{name: string, location: string, color: number}} Site
 * @typedef {{site?: number, name?: string, color?: number, isCut?: boolean}} PackedLabel
 * @typedef {{name: string, site: Site, fill: string, isDark: boolean, isCut: boolean}} Label
 * @typedef {{color?: number, cells: [string, (number | string)?][]}} TableRow
 * @typedef {{title: string, isFigure: boolean, isMain: boolean, isSorted: boolean}} Column
 * @typedef {{title: string, columns: Column[], rows: TableRow[]}} Table
 *
 * @typedef {object} Head
 * @property {string} title
 * @property {string} started
 * @property {number} lead from the moment that shown times count from, to the beginning
 * @property {number} budget of a frame, or 0
 * @property {number} duration
 * @property {number} blocks
 * @property {string} omissions
 * @property {string[]} warnings
 * @property {RowHead[]} rows
 * @property {Record<number, Site>} sites
 * @property {PackedLabel[]} labels
 * @property {Table[]} tables
 *
 * @typedef {{head: Head, rows: Row[], labels: Label[]}} Capture
 */

/** @param {string} base64 */
async function inflate(base64) {
    const text = atob(base64);
    const packed = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++)
        packed[i] = text.charCodeAt(i);
    // TypeScript 4 does not know this class.
    const gunzip = new (/** @type {any} */ (window).DecompressionStream)("gzip");
    const stream = /** @type {ReadableStream} */ (new Response(packed).body).pipeThrough(gunzip);
    return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {RowHead[]} heads @param {Uint8Array} bytes */
function readRows(heads, bytes) {
    const doubles = new DataView(bytes.buffer, bytes.byteOffset);
    let at = 0;
    const readDouble = () => doubles.getFloat64((at += 8) - 8, true);
    const readNumber = () => {
        let number = 0;
        // Shifts would stop at 32 bits.
        for (let scale = 1, byte = 0x80; byte & 0x80; scale *= 0x80) {
            byte = bytes[at++];
            number += (byte & 0x7f) * scale;
        }
        return number;
    };
    return heads.map(head => {
        const row = new Row(head);
        for (let i = 0; i < head.count; i++)
            row.begins[i] = readNumber();
        for (let i = 0, time = 0; i < head.count; i++) {
            row.begins[i] += time;
            time = row.ends[i] = row.begins[i] + readNumber();
        }
        for (let i = 0; i < head.count; i++)
            row.tags[i] = head.kind === "plot" ? readDouble() : readNumber();
        return row;
    });
}

/** @param {PackedLabel} label @param {Record<number, Site>} sites @returns {Label} */
function unpackLabel(label, sites) {
    const site = label.site === undefined ? {name: "", location: "", color: label.color || 0}
                                          : sites[label.site];
    const {color} = site;
    const brightness = 0.3 * (color >> 16) + 0.59 * (color >> 8 & 255) + 0.11 * (color & 255);
    return {name: label.name || site.name, site, fill: cssColor(color), isDark: brightness < 125,
            isCut: Boolean(label.isCut)};
}

/** @param {string} base64 @returns {Promise<Capture>} */
async function readPayload(base64) {
    const bytes = await inflate(base64);
    const headSize = bytes.indexOf(0);
    /** @type {Head} */
    const head = JSON.parse(new TextDecoder().decode(bytes.subarray(0, headSize)));
    return {head, rows: readRows(head.rows, bytes.subarray(headSize + 1)),
            labels: head.labels.splice(0).map(label => unpackLabel(label, head.sites))};
}
