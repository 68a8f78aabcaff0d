// Elements, the rules that the C side has put in the page, and colours.

/** @param {string} id */
export function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * An input or a select.
 * @param {string} id
 */
export function fieldById(id) {
    return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent @param {Tag} tag @param {string} [text]
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 */
export function addElement(parent, tag, text = "", properties = {}) {
    return Object.assign(parent.appendChild(document.createElement(tag)), {textContent: text}, properties);
}

/**
 * Text that has not changed is left alone, so that it can be selected. Empty text hides.
 * @param {HTMLElement} element @param {string} text
 */
export function setText(element, text) {
    if (element.textContent !== text)
        element.textContent = text;
    element.hidden = text === "";
}

/** @type {Rules} */
export const rules = JSON.parse(byId("rules").textContent || "");

export const darkness = matchMedia("(prefers-color-scheme: dark)");

export function getTheme() {
    return darkness.matches ? rules.dark : rules.light;
}

/** @param {number} rgb @param {number} [alpha] */
export function cssColor(rgb, alpha = 1) {
    return `rgb(${rgb >> 16} ${rgb >> 8 & 255} ${rgb & 255} / ${alpha})`;
}

/** @param {number} first @param {number} second @param {number} share of the first */
export function mixColors(first, second, share) {
    return [16, 8, 0].reduce((rgb, shift) =>
        rgb | Math.round((first >> shift & 255) * share + (second >> shift & 255) * (1 - share)) << shift, 0);
}

/** @param {number} number @param {number} least @param {number} most */
export function clamp(number, least, most) {
    return Math.max(Math.min(number, most), least);
}
