// The frame strip: a bar for each frame or, where they share a pixel, for the slowest.
"use strict";

/** @param {number} duration @param {number} budget @param {Record<string, string>} theme */
function lateColor(duration, budget, theme) {
    return duration > 1.5 * budget ? theme.late : theme.slow;
}

class Strip {
    /** @param {Row} frames @param {Capture} capture @param {View} view @param {Search} search */
    constructor(frames, capture, view, search) {
        this.frames = frames;
        this.view = view;
        this.search = search;
        this.canvas = /** @type {HTMLCanvasElement} */ (byId("strip"));

        const durations = frames.tags.map((_, i) => frames.duration(i)).sort();
        const median = durations[(durations.length - 1) >> 1];
        const p99 = durations[Math.ceil(durations.length * 99 / 100) - 1];
        const slowest = durations[durations.length - 1];
        this.budget = capture.head.budget || 1.5 * median;
        // One long hitch must not flatten the other bars.
        this.ceiling = Math.max(Math.min(slowest, 4 * this.budget), 1.2 * this.budget, 1);
        byId("frames").hidden = false;
        byId("frame-summary").textContent = `${countedWords(durations.length, "frame")} · ` +
            `median ${durationWords(median)} · p99 ${durationWords(p99)} · slowest ${durationWords(slowest)}`;
        byId("frame-budget").textContent =
            `budget ${capture.head.budget ? "" : "(1.5 × median) "}${durationWords(this.budget)}`;

        this.canvas.onclick = event => view.zoomTo(this.frameAt(event.offsetX, 2), 0.9);
        this.canvas.onpointermove = event => showDetails(this.frameAt(event.offsetX, 2), capture, event);
        this.canvas.onpointerleave = hideDetails;
    }

    /** @param {number} x @param {number} reach pixels to either side @returns {Item} */
    frameAt(x, reach, width = this.canvas.clientWidth) {
        const count = this.frames.tags.length, perPixel = count / width;
        // A wide bar is easy to hit, and should not lose its edge to a taller neighbour.
        const slack = perPixel > 0.2 ? reach : 0;
        const first = Math.min(Math.max(Math.floor((x - slack) * perPixel), 0), count - 1);
        const end = Math.min(Math.floor((x + 1 + slack) * perPixel), count);
        return {row: this.frames, index: this.frames.foremost(first, end, this.search)};
    }

    draw() {
        const {context, width, height, theme} = beginPicture(this.canvas);
        const {frames, view} = this, count = frames.tags.length, barWidth = width / count;
        if (view.span < view.duration) {
            const left = firstAbove(frames.ends, view.from) * barWidth;
            const right = firstAbove(frames.begins, view.from + view.span) * barWidth;
            context.fillStyle = theme.frame;
            context.fillRect(left - 2, 0, right - left + 4, height);
        }
        const bars = Math.min(count, width);
        for (let bar = 0; bar < bars; bar++) {
            const duration = frames.duration(count > width ? this.frameAt(bar, 0, width).index : bar);
            const left = Math.round(bar * width / bars), right = Math.round((bar + 1) * width / bars);
            const tall = Math.max(Math.round(Math.min(duration / this.ceiling, 1) * height), 1);
            context.fillStyle =
                duration > this.budget ? lateColor(duration, this.budget, theme) : theme.accent;
            context.fillRect(left, height - tall, right - left - Number(barWidth > 4), tall);
        }
        context.fillStyle = theme.slow;
        for (let x = 0; x < width; x += 8)
            context.fillRect(x, Math.round(height * (1 - this.budget / this.ceiling)), 4, 1);
    }
}
