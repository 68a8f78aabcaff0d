// The timeline: where its rows are, and what the pointer does there.
"use strict";

/** @param {Row} row */
function heightOf(row) {
    return row.head.kind === "plot" ? PLOT_HEIGHT : ROW_HEIGHT;
}

/**
 * What follows the title of a plot or a track.
 * @param {Row} row
 */
function noteOf(row) {
    const {kind, unit, thread, blocks} = row.head;
    if (kind === "plot") {
        const [least, most] = row.bounds(0, row.tags.length).map(number => numberWords(number, unit));
        return least === most ? least : `${least} to ${most}`;
    }
    return [thread && `thread ${thread}`, blocks && countedWords(blocks, "block")]
        .filter(Boolean).join(" · ");
}

class Timeline {
    /** @param {Capture} capture @param {View} view @param {Search} search @param {number} budget */
    constructor(capture, view, search, budget) {
        this.capture = capture;
        this.view = view;
        this.search = search;
        this.budget = budget;
        this.canvas = /** @type {HTMLCanvasElement} */ (byId("timeline"));
        this.scroller = byId("scroller");

        this.bottoms = new Float64Array(capture.rows.length);
        let y = RULER_HEIGHT + 3;
        capture.rows.forEach((row, i) => {
            row.top = y + (row.head.title === undefined ? 0 : HEADING_HEIGHT + 4);
            y = this.bottoms[i] = row.top + heightOf(row);
        });
        // The canvas stays put and is as tall as the scroller. The spacer gives the rest.
        new ResizeObserver(() => {
            byId("spacer").style.height = `${Math.max(y + 6 - this.canvas.clientHeight, 0)}px`;
            view.onChange();
        }).observe(this.canvas);

        this.scroller.onscroll = view.onChange;
        this.canvas.addEventListener("wheel", event => this.turnWheel(event), {passive: false});
        this.followPointer();
    }

    /** @param {WheelEvent} event */
    turnWheel(event) {
        event.preventDefault();
        hideDetails();
        const scale = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
        const x = scale * event.deltaX, y = scale * event.deltaY, width = this.canvas.clientWidth;
        if (event.shiftKey)
            this.scroller.scrollTop += x + y;
        else if (Math.abs(x) > Math.abs(y))
            this.view.pan(x / width);
        else
            this.view.zoom(2 ** (-y / 240), event.offsetX / width);
    }

    followPointer() {
        const {canvas, view} = this;
        /** @type {{x: number, y: number, hasMoved: boolean} | null} */
        let drag = null;
        canvas.onpointerdown = event => {
            if (event.button !== 0)
                return;
            drag = {x: event.clientX, y: event.clientY, hasMoved: false};
            canvas.setPointerCapture(event.pointerId);
        };
        canvas.onpointermove = event => {
            if (!drag) {
                showDetails(this.itemAt(event), this.capture, event);
            } else if (drag.hasMoved || Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > 3) {
                hideDetails();
                view.pan((drag.x - event.clientX) / canvas.clientWidth);
                this.scroller.scrollTop += drag.y - event.clientY;
                drag = {x: event.clientX, y: event.clientY, hasMoved: true};
            }
        };
        canvas.onpointerup = event => {
            if (drag && !drag.hasMoved)
                view.select(this.itemAt(event));
            drag = null;
        };
        canvas.onpointercancel = () => { drag = null; };
        canvas.onpointerleave = hideDetails;
        canvas.ondblclick = event => {
            const item = this.itemAt(event);
            if (item)
                view.zoomTo(item, 0.9);
        };
    }

    /** @param {MouseEvent} event @returns {Item | null} */
    itemAt(event) {
        const y = event.offsetY + this.scroller.scrollTop;
        const row = this.capture.rows[firstAbove(this.bottoms, y)];
        if (!row || y < row.top || event.offsetY < RULER_HEIGHT)
            return null;
        const pixel = this.view.span / this.canvas.clientWidth;
        const time = this.view.from + event.offsetX * pixel, reach = (row.hasMoments ? 6 : 2) * pixel;
        if (row.head.kind === "plot") {
            const index = firstAbove(row.begins, time) - 1;
            return index < 0 ? null : {row, index};
        }
        return row.pick(time, time + pixel, this.search) ||
               row.pick(time - reach, time + reach, this.search);
    }

    /** @param {Row} row */
    scrollTo(row) {
        const y = row.top - this.scroller.scrollTop, height = this.canvas.clientHeight;
        if (y < RULER_HEIGHT || y + heightOf(row) > height)
            this.scroller.scrollTop = row.top - height / 2;
    }

    draw() {
        const {rows, labels} = this.capture, {selected} = this.view, {scrollTop} = this.scroller;
        const painter = new Painter(this.canvas, labels, this.view, this.search, this.budget);
        painter.grid();
        for (let i = firstAbove(this.bottoms, scrollTop); i < rows.length; i++) {
            const row = rows[i], y = Math.round(row.top - scrollTop);
            if (y - HEADING_HEIGHT > painter.height)
                break;
            if (row.head.title !== undefined)
                painter.heading(row.head.title, noteOf(row), y - HEADING_HEIGHT);
            if (row.head.kind === "plot")
                painter.plot(row, y);
            else if (row.hasMoments)
                painter.moments(row, y);
            else
                painter.boxes(row, y);
        }
        if (selected && selected.row.head.kind !== "plot")
            painter.outline(selected, Math.round(selected.row.top - scrollTop));
        painter.ruler();
    }
}
