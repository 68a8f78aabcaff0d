// A canvas, made ready for one picture. Lengths are CSS pixels.
import {cssColor, getTheme} from "./dom.js";

const FONT = "12px system-ui, sans-serif";

export class Surface {
    /**
     * Gives the canvas the screen's resolution, and clears it.
     * @param {HTMLElement} element
     */
    constructor(element) {
        const canvas = /** @type {HTMLCanvasElement} */ (element), scale = devicePixelRatio;
        this.width = canvas.clientWidth;
        this.height = canvas.clientHeight;
        const pixels = {width: Math.round(this.width * scale), height: Math.round(this.height * scale)};
        if (canvas.width !== pixels.width || canvas.height !== pixels.height)
            Object.assign(canvas, pixels);
        this.context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
        this.context.setTransform(scale, 0, 0, scale, 0, 0);
        this.context.clearRect(0, 0, this.width, this.height);
        this.context.font = FONT;
        this.context.textBaseline = "middle";
        this.theme = getTheme();
    }

    /**
     * @param {number} color @param {number} x @param {number} y @param {number} width
     * @param {number} height @param {number} [alpha]
     */
    fill(color, x, y, width, height, alpha = 1) {
        this.context.fillStyle = cssColor(color, alpha);
        this.context.fillRect(x, y, width, height);
    }

    /** @param {number} color @param {number[][]} corners */
    polygon(color, corners) {
        this.context.fillStyle = cssColor(color);
        this.context.beginPath();
        for (const [x, y] of corners)
            this.context.lineTo(x, y);
        this.context.fill();
    }

    /** @param {number} x @param {number} y @param {number} width @param {number} height */
    outline(x, y, width, height, color = this.theme.text) {
        this.context.strokeStyle = cssColor(color);
        this.context.lineWidth = 2;
        this.context.strokeRect(x, y, width, height);
    }

    /**
     * For text on a colour.
     * @param {number} color
     */
    inkOn(color) {
        const lightness = 0.3 * (color >> 16) + 0.59 * (color >> 8 & 255) + 0.11 * (color & 255);
        return lightness > 120 ? this.theme.ink : 0xffffff;
    }

    /**
     * Writes as much as fits left of `right`, and returns where that ends.
     * @param {string} text
     * @param {number} color @param {number} x @param {number} y
     * @param {number} [right] @param {boolean} [isBold]
     */
    write(text, color, x, y, right = this.width, isBold = false) {
        const {context} = this;
        if (isBold)
            context.font = `bold ${FONT}`;
        let shown = text, length = text.length, width = context.measureText(text).width;
        while (width > right - x && shown) {
            length = Math.min(Math.floor(length * (right - x) / width), length - 1);
            shown = length > 0 ? `${text.slice(0, length)}…` : "";
            width = context.measureText(shown).width;
        }
        context.fillStyle = cssColor(color);
        context.fillText(shown, x, y);
        if (isBold)
            context.font = FONT;
        return shown === text ? x + width : right;
    }

    /**
     * A box's name and, if there is room, a figure.
     * @param {string} name @param {string} figure @param {number} ink @param {number} left
     * @param {number} right @param {number} y
     */
    caption(name, figure, ink, left, right, y) {
        const x = right - left < 28 ? right : this.write(name, ink, left + 4, y, right - 4) + 6;
        this.context.globalAlpha = 0.7;
        if (right - x > 60)
            this.write(figure, ink, x, y, right - 4);
        this.context.globalAlpha = 1;
    }
}
