// Figures as people read them, and elements that hold them.
"use strict";

/** @type {[number, string][]} */
const TIME_UNITS = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"], [1, "ns"]];
/** @type {[number, string][]} */
const BYTE_UNITS = [[2 ** 30, "GiB"], [2 ** 20, "MiB"], [2 ** 10, "KiB"], [1, "B"]];

/** @param {[number, string][]} units @param {number} amount */
function unitFor(units, amount) {
    return units.find(([size]) => Math.abs(amount) >= 0.9995 * size) || units[units.length - 1];
}

/**
 * Three significant digits.
 * @param {[number, string][]} units @param {number} amount
 */
function amountWords(units, amount) {
    const [size, name] = unitFor(units, amount);
    const scaled = Math.abs(amount / size);
    const decimals = size === 1 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
    return `${(amount / size).toFixed(decimals)} ${name}`;
}

/** @param {number} ns */
function durationWords(ns) {
    return amountWords(TIME_UNITS, ns);
}

/**
 * In a unit that suits `largest`, with the digits to tell apart `step`.
 * @param {number} ns @param {number} largest @param {number} step
 */
function momentWords(ns, largest, step) {
    const [size, name] = unitFor(TIME_UNITS, largest);
    const decimals = Math.max(Math.ceil(Math.log10(size / Math.max(step, 1)) - 1e-9), 0);
    return `${(ns / size).toFixed(decimals)} ${name}`;
}

const NUMBER_FORMAT = new Intl.NumberFormat("en-US", {maximumSignificantDigits: 7});

/** @param {number} number @param {string} [unit] */
function numberWords(number, unit) {
    if (unit)
        return amountWords(unit === "bytes" ? BYTE_UNITS : TIME_UNITS, number);
    const size = Math.abs(number);
    if (size >= 1e21 || (size > 0 && size < 1e-6))
        return number.toPrecision(4);
    return Number.isInteger(number) ? number.toLocaleString("en-US") : NUMBER_FORMAT.format(number);
}

/** @param {number} count @param {string} noun */
function countedWords(count, noun) {
    return `${numberWords(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} rgb */
function cssColor(rgb) {
    return `#${rgb.toString(16).padStart(6, "0")}`;
}

/** @param {string} id */
function byId(id) {
    return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {Element} parent @param {string} tag @param {string} [text] */
function addElement(parent, tag, text = "") {
    const element = parent.appendChild(document.createElement(tag));
    element.textContent = text;
    return element;
}
