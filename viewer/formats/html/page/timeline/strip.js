// The frame strip. Each bar lies where its frame does in time and, where they share a pixel, is the slowest.
import {byId, clamp, setText} from "../dom.js";
import {durationWords} from "../words.js";
import {frameColor, Painter} from "./painter.js";
import {followPointers} from "./pointer.js";

/** Of the height. Above the budget, the scale is logarithmic, so no hitch flattens the others. */
const BUDGET_SHARE = 0.4;

export class Strip {
    /** @param {Page} page */
    constructor(page) {
        this.page = page;
        this.canvas = byId("strip");
        const {view, cards, address} = page;
        byId("slowest").onclick = () => page.chooseSlowest();
        followPointers(this.canvas, {
            hover: (point, event) => cards.hover(point && this.aimAt(point.x), event),
            tap: ({x}) => page.choose(this.aimAt(x), 0.9),
            pinch: factor => view.zoom(factor, 0.5),
            drag: (start, before, now, event) => {
                if (event.shiftKey || event.buttons & 2 || view.span >= view.duration)
                    view.setRange(this.timeAt(start.x), this.timeAt(now.x));
                else
                    address.set(view.placed(this.timeAt(now.x) - view.span / 2, view.span), "move");
            },
        });
    }

    /** @param {number} x */
    timeAt(x) {
        const {picture} = this.page.timeline;
        return picture ? picture.strip.from + x * picture.strip.span / this.canvas.clientWidth : 0;
    }

    /**
     * A hitch among thin bars is hard to hit, but a wide bar keeps its edges.
     * @param {number} x
     */
    aimAt(x) {
        const {frames} = this.page.extent, pixel = this.timeAt(1) - this.timeAt(0);
        const slack = frames && frames.median < 5 * pixel ? 2 : 0;
        return {row: "frames", from: this.timeAt(x - slack), to: this.timeAt(x + 1 + slack), reach: 0};
    }

    draw() {
        const {picture} = this.page.timeline, {view} = this.page;
        const frames = picture && picture.frames, row = picture && picture.rows.get("strip");
        byId("frames").hidden = !frames;
        if (!picture || !frames || !row || this.canvas.clientWidth === 0)
            return;
        setText(byId("frame-caption"), `${frames.caption} · `);
        setText(byId("slowest"), `slowest ${durationWords(frames.slowest)}`);
        setText(byId("frame-budget"), frames.budgetCaption);

        const painter = new Painter(this.canvas, picture, picture.strip), {theme, height} = painter;
        const budget = Math.max(frames.slow, 1), above = Math.log(Math.max(frames.slowest / budget, 2));
        /** @param {number} duration */
        const heightOf = duration => height * (duration <= budget
            ? BUDGET_SHARE * duration / budget
            : BUDGET_SHARE + (1 - BUDGET_SHARE) * Math.log(duration / budget) / above);
        if (view.range)
            painter.shade(view.range, theme.faint, 0.25, 0);
        for (let x = 0; x < painter.width; x++) {
            const index = row.pick(painter.timeBefore(x) + 1, painter.timeBefore(x + 1) + 1);
            const duration = row.duration(index);
            const isEdge = duration > 4 * painter.nsPerPixel && painter.xOf(row.ends[index]) < x + 1;
            if (index < 0 || isEdge)
                continue;
            const tall = clamp(Math.round(heightOf(duration)), 1, height);
            painter.fill(frameColor(duration, frames, theme), x, height - tall, 1, tall);
        }
        for (let x = 0; x < painter.width; x += 8)
            painter.fill(theme.slow, x, Math.round(height * (1 - BUDGET_SHARE)), 4, 1);
        if (view.span < view.duration) {
            const left = painter.xOf(view.from), width = painter.xOf(view.from + view.span) - left;
            painter.shade({begin: view.from, end: view.from + view.span}, theme.accent, 0.15, 0);
            painter.outline(left - 1, 1, width + 2, height - 2, theme.accent);
        }
    }
}
