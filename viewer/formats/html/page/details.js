// The card that describes what is under the pointer.
"use strict";

/**
 * A block's time, less its children's.
 * @param {Item} item @param {Row[]} rows
 */
function selfTime({row, index}, rows) {
    const below = rows[rows.indexOf(row) + 1];
    let time = row.duration(index);
    if (below && below.head.kind === "block" && below.head.title === undefined) {
        for (let i = firstAbove(below.begins, row.begins[index] - 1);
             i < below.ends.length && below.ends[i] <= row.ends[index]; i++)
            time -= below.duration(i);
    }
    return time;
}

/** @param {Item} item @param {Capture} capture @returns {string[]} */
function describe(item, capture) {
    const {row, index} = item, {kind, title, unit} = row.head;
    const tag = row.tags[index], duration = row.duration(index);
    const begin = capture.head.lead + row.begins[index], moment = momentWords(begin, begin, 1);
    if (kind === "plot")
        return [title || "", numberWords(tag, unit), `Since ${moment}`];
    const times = row.hasMoments ? [`At ${moment}`]
                                 : [`Duration ${durationWords(duration)}`, `Begins ${moment}`];
    if (kind === "frame")
        return [`Frame ${numberWords(tag)}`, ...times];
    const {name, site, isCut} = capture.labels[tag];
    if (isCut)
        times.push("Cut: it begins or ends outside the capture");
    else if (kind === "block")
        times.splice(1, 0, `Self ${durationWords(selfTime(item, capture.rows))}`);
    return [name, ...times, site.location];
}

/** @param {Item | null} item @param {Capture} capture @param {MouseEvent} event */
function showDetails(item, capture, event) {
    const card = byId("details");
    card.hidden = !item;
    if (!item)
        return;
    card.replaceChildren();
    for (const line of describe(item, capture))
        addElement(card, "div", line);
    const x = Math.min(event.clientX + 14, innerWidth - card.offsetWidth);
    const y = Math.min(event.clientY + 18, innerHeight - card.offsetHeight);
    card.style.transform = `translate(${x}px, ${y}px)`;
}

function hideDetails() {
    byId("details").hidden = true;
}
