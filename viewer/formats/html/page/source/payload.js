// Reads what formats/html/rows.c has written. rows.h has the layout.
import {Row} from "./rows.js";

/** @param {RowHead[]} heads @param {Label[]} labels @param {Uint8Array} bytes */
function readRows(heads, labels, bytes) {
    const doubles = new DataView(bytes.buffer, bytes.byteOffset);
    let at = 0;
    const readDouble = () => doubles.getFloat64((at += 8) - 8, true);
    const readNumbers = (/** @type {number} */ count) => {
        const numbers = new Float64Array(count), unfinished = new Uint32Array(count).map((_, i) => i);
        // Shifts would stop at 32 bits.
        for (let scale = 1, left = count; left > 0; scale *= 0x80) {
            const places = unfinished.subarray(0, left);
            left = 0;
            for (let i = 0; i < places.length; i++) {
                const byte = bytes[at++];
                numbers[places[i]] += (byte & 0x7f) * scale;
                if (byte & 0x80)
                    unfinished[left++] = places[i];
            }
        }
        return numbers;
    };
    return new Map(heads.map(head => {
        const row = new Row(head, labels);
        const firstBytes = bytes.subarray(at), gaps = readNumbers(head.count), durations = readNumbers(head.count);
        let isInOrder = true, reach = -Infinity;
        for (let i = 0, time = 0; i < head.count; i++) {
            row.begins[i] = time + Math.ceil(gaps[i] / 2) * (firstBytes[i] & 1 ? -1 : 1);
            row.ends[i] = row.begins[i] + durations[i];
            isInOrder = isInOrder && (i === 0 || row.ends[i] >= time);
            time = row.ends[i];
        }
        if (!isInOrder)
            row.reaches = row.ends.map(end => reach = Math.max(reach, end));
        row.tags.set(head.tags === "numbers" ? Float64Array.from(gaps, readDouble) : readNumbers(head.count));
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
