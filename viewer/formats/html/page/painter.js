// Draws the parts of one picture of the timeline. Lengths are CSS pixels.
"use strict";

const RULER_HEIGHT = 24, HEADING_HEIGHT = 24, ROW_HEIGHT = 20, PLOT_HEIGHT = 48;
const FONT = "12px system-ui, sans-serif";

/**
 * Gives a canvas the screen's resolution, and clears it.
 * @param {HTMLCanvasElement} canvas
 */
function beginPicture(canvas) {
    const width = canvas.clientWidth, height = canvas.clientHeight, scale = devicePixelRatio;
    const pixels = {width: Math.round(width * scale), height: Math.round(height * scale)};
    if (canvas.width !== pixels.width || canvas.height !== pixels.height)
        Object.assign(canvas, pixels);
    const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.clearRect(0, 0, width, height);
    context.font = FONT;
    context.textBaseline = "middle";
    const style = getComputedStyle(canvas);
    const theme = Object.fromEntries(
        ["back", "panel", "line", "text", "dim", "accent", "frame", "slow", "late"].map(
            name => [name, style.getPropertyValue(`--${name}`).trim()]));
    return {context, width, height, theme};
}

/** A row's narrowest boxes, as one line of pixels. Stretching that is cheaper than a fill each. */
class Slivers {
    /** @param {number} width */
    constructor(width) {
        this.line = new ImageData(Math.max(width, 1), 1);
        this.pixels = new DataView(this.line.data.buffer);
        this.canvas = Object.assign(document.createElement("canvas"), {width: this.line.width, height: 1});
        this.context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
    }

    /** @param {string} color as #rrggbb @param {number} left @param {number} right */
    add(color, left, right) {
        const rgba = parseInt(color.slice(1), 16) << 8 | 0xff;
        for (let x = left; x < Math.min(right, this.line.width); x++)
            this.pixels.setInt32(4 * x, rgba);
    }

    /** @param {CanvasRenderingContext2D} target @param {number} y @param {number} height */
    moveTo(target, y, height) {
        this.context.putImageData(this.line, 0, 0);
        target.imageSmoothingEnabled = false;
        target.drawImage(this.canvas, 0, y, this.line.width, height);
        this.line.data.fill(0);
    }
}

class Painter {
    /**
     * @param {HTMLCanvasElement} canvas @param {Label[]} labels @param {View} view
     * @param {Search} search @param {number} budget of a frame
     */
    constructor(canvas, labels, view, search, budget) {
        const {context, width, height, theme} = beginPicture(canvas);
        this.context = context;
        this.width = width;
        this.height = height;
        this.theme = theme;
        this.labels = labels;
        this.view = view;
        this.search = search;
        this.budget = budget;
        this.nsPerPixel = view.span / width;
        this.slivers = new Slivers(width);
    }

    /** @param {number} time */
    xOf(time) {
        return Math.min(Math.max((time - this.view.from) / this.nsPerPixel, -2), this.width + 2);
    }

    /**
     * The last moment that is left of `x`.
     * @param {number} x
     */
    timeBefore(x) {
        return Math.ceil(this.view.from + x * this.nsPerPixel) - 1;
    }

    /** @param {string} color @param {number} x @param {number} y @param {number} w @param {number} h */
    fill(color, x, y, w, h) {
        this.context.fillStyle = color;
        this.context.fillRect(x, y, w, h);
    }

    /**
     * Writes as much as fits left of `right`, and returns where that ends.
     * @param {string} text @param {string} color @param {number} x @param {number} y
     * @param {number} right
     */
    write(text, color, x, y, right = this.width) {
        let shown = text, length = text.length, width = this.context.measureText(text).width;
        while (width > right - x) {
            // An empty text has no width, and gives NaN.
            length = Math.min(Math.floor(length * (right - x) / width), length - 1) || 0;
            if (length < 1)
                return right;
            shown = `${text.slice(0, length)}…`;
            width = this.context.measureText(shown).width;
        }
        this.context.fillStyle = color;
        this.context.fillText(shown, x, y);
        return shown === text ? x + width : right;
    }

    ticks() {
        const {lead, span} = this.view, from = lead + this.view.from;
        const least = Math.max(120 * this.nsPerPixel, 1);
        const power = 10 ** Math.floor(Math.log10(least));
        const step = power * ([1, 2, 5].find(factor => factor * power >= least) || 10);
        const first = Math.ceil(from / step);
        return Array.from({length: Math.floor((from + span) / step) - first + 1}, (_, i) => ({
            x: Math.round(this.xOf((first + i) * step - lead)),
            words: momentWords((first + i) * step, from + span, step),
        }));
    }

    grid() {
        for (const {x} of this.ticks())
            this.fill(this.theme.panel, x, 0, 1, this.height);
    }

    ruler() {
        this.fill(this.theme.back, 0, 0, this.width, RULER_HEIGHT);
        this.fill(this.theme.line, 0, RULER_HEIGHT - 1, this.width, 1);
        for (const {x, words} of this.ticks()) {
            this.fill(this.theme.dim, x, 6, 1, RULER_HEIGHT - 7);
            this.write(words, this.theme.dim, x + 5, RULER_HEIGHT / 2, Infinity);
        }
    }

    /** @param {string} title @param {string} note @param {number} y */
    heading(title, note, y) {
        const middle = y + HEADING_HEIGHT / 2;
        this.fill(this.theme.panel, 0, y + 1, this.width, HEADING_HEIGHT - 3);
        this.context.font = `bold ${FONT}`;
        const x = this.write(title, this.theme.text, 12, middle);
        this.context.font = FONT;
        this.write(note, this.theme.dim, x + 12, middle);
    }

    /** @param {Row} row @param {number} index */
    lookOf(row, index) {
        const tag = row.tags[index];
        if (!row.hasLabels) {
            const duration = row.duration(index), isLate = duration > this.budget;
            return {name: `Frame ${tag}`, ink: isLate ? "#1a1a1a" : this.theme.text,
                    fill: isLate ? lateColor(duration, this.budget, this.theme) : this.theme.frame};
        }
        const {name, fill, isDark, isCut} = this.labels[tag];
        const isDimmed = this.search.dims(tag);
        return {name: isCut ? `${name} (cut)` : name, fill: isDimmed ? this.theme.line : fill,
                ink: isDimmed ? this.theme.dim : isDark ? "#ffffff" : "#1a1a1a"};
    }

    /**
     * Each step passes a pixel or more, however many items are in it.
     * @param {Row} row @param {number} y
     */
    boxes(row, y) {
        for (let x = 0, next = 0; x < this.width;) {
            const first = Math.max(firstAbove(row.ends, this.timeBefore(x)), next);
            if (first === row.ends.length)
                break;
            x = Math.max(x, Math.floor(this.xOf(row.begins[first])));
            const end = firstAbove(row.begins, this.timeBefore(x + 1));
            const index = row.foremost(first, end, this.search);
            const right = Math.max(Math.floor(this.xOf(row.ends[index])), x + 1);
            const look = this.lookOf(row, index);
            if (right - x > 3) {
                this.fill(look.fill, x, y, right - x - 1, ROW_HEIGHT - 1);
                this.caption(look.name, row.duration(index), look.ink, x, right, y);
            } else {
                this.slivers.add(look.fill, x, right);
            }
            x = right;
            next = index + 1;
        }
        this.slivers.moveTo(this.context, y, ROW_HEIGHT - 1);
    }

    /**
     * @param {string} name @param {number} duration @param {string} ink @param {number} left
     * @param {number} right @param {number} y
     */
    caption(name, duration, ink, left, right, y) {
        if (right - left < 28)
            return;
        const x = this.write(name, ink, left + 4, y + ROW_HEIGHT / 2, right - 4) + 6;
        if (right - x > 60)
            this.write(durationWords(duration), `${ink}b0`, x, y + ROW_HEIGHT / 2, right - 4);
    }

    /**
     * Events and bookmarks.
     * @param {Row} row @param {number} y
     */
    moments(row, y) {
        const {context} = this, middle = y + ROW_HEIGHT / 2, radius = 5;
        for (let first = firstAbove(row.begins, this.timeBefore(0)); first < row.begins.length;) {
            const x = this.xOf(row.begins[first]);
            if (x > this.width)
                break;
            const end = Math.max(firstAbove(row.begins, this.timeBefore(x + radius)), first + 1);
            const {name, fill} = this.lookOf(row, row.foremost(first, end, this.search));
            context.fillStyle = fill;
            context.beginPath();
            context.moveTo(x - radius, middle);
            context.lineTo(x, middle - radius - 1);
            context.lineTo(x + radius, middle);
            context.lineTo(x, middle + radius + 1);
            context.fill();
            const right = end < row.begins.length ? this.xOf(row.begins[end]) - 8 : this.width;
            if (right - x > 40)
                this.write(name, this.theme.text, x + 9, middle, right);
            first = end;
        }
    }

    /**
     * A number holds until the next. A pixel shows the least and the most that it had there.
     * @param {Row} row @param {number} y
     */
    plot(row, y) {
        const [least, most] = row.bounds(0, row.tags.length), color = cssColor(row.head.color || 0);
        const floor = y + PLOT_HEIGHT - 2, lowest = Math.min(least, 0);
        // Halves, since the difference of two doubles can overflow.
        const yOf = (/** @type {number} */ number) => Math.round(
            floor - 2 - (PLOT_HEIGHT - 6) * ((number / 2 - lowest / 2) / (most / 2 - lowest / 2) || 0));
        for (let x = 0; x < this.width;) {
            const first = firstAbove(row.begins, this.timeBefore(x));
            const end = firstAbove(row.begins, this.timeBefore(x + 1));
            const nextX = first < row.tags.length ? this.xOf(row.begins[first]) : this.width;
            const width = Math.max(Math.floor(nextX) - x, 1);
            if (end > 0) {
                const [bottom, top] = row.bounds(Math.max(first - 1, 0), end).map(yOf);
                this.fill(`${color}48`, x, top, width, floor - top);
                this.fill(color, x, top, width, bottom - top + 2);
            }
            x += width;
        }
    }

    /** @param {Item} item @param {number} y */
    outline({row, index}, y) {
        const margin = row.hasMoments ? 7 : 0;
        const left = this.xOf(row.begins[index]), right = this.xOf(row.ends[index]);
        if (right < 0 || left > this.width)
            return;
        this.context.strokeStyle = this.theme.text;
        this.context.lineWidth = 2;
        this.context.strokeRect(left - margin, y, Math.max(right - left + 2 * margin, 1), ROW_HEIGHT - 1);
    }
}
