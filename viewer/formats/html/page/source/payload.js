// Reads what formats/html/rows.c has written. rows.h has the layout.
import {Row} from "./rows.js";

/** @param {RowHead[]} heads @param {Label[]} labels @param {Uint8Array} bytes */
function readRows(heads, labels, bytes) {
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
    return new Map(heads.map(head => {
        const row = new Row(head, labels);
        for (let i = 0; i < head.count; i++) {
            const isBack = bytes[at] & 1, half = Math.ceil(readNumber() / 2);
            row.begins[i] = isBack ? -half : half;
        }
        let isInOrder = true, reach = -Infinity;
        for (let i = 0, time = 0; i < head.count; i++) {
            row.begins[i] += time;
            row.ends[i] = row.begins[i] + readNumber();
            isInOrder = isInOrder && (i === 0 || row.ends[i] >= time);
            time = row.ends[i];
        }
        if (!isInOrder)
            row.reaches = row.ends.map(end => reach = Math.max(reach, end));
        for (let i = 0; i < head.count; i++)
            row.tags[i] = head.tags === "numbers" ? readDouble() : readNumber();
        for (let i = 0; head.hasLows && i < head.count; i++)
            row.lows[i] = readDouble();
        return [head.id, row];
    }));
}

/**
 * Its object, in which `labels` and `rows` are ready for use.
 * @param {Uint8Array} bytes
 */
export function readPayload(bytes) {
    const size = bytes.indexOf(0);
    const object = JSON.parse(new TextDecoder().decode(bytes.subarray(0, size)));
    /** @type {Label[]} */
    const labels = object.labels.map((/** @type {PackedLabel} */ label) => {
        const about = object.sites[String(label.site)] || {name: "", location: "", color: 0, isSought: false};
        return {...label, name: label.name || about.name, about,
                color: label.color === undefined ? about.color : label.color};
    });
    return {...object, labels, rows: readRows(object.rows, labels, bytes.subarray(size + 1))};
}
