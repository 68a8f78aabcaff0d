// Figures as people read them, where no words have come with them. The units are those of base/words.c.
import {rules} from "./dom.js";

/**
 * As printf does it, which rounds an exact half to the even digit.
 * @param {number} number @param {number} decimals
 */
function fixedDigits(number, decimals) {
    const half = /^(.*[02468])\.?50{24}$/.exec(number.toFixed(decimals + 25));
    return half ? half[1] : number.toFixed(decimals);
}

/** @param {number} amount @param {Wording[]} wordings */
function amountWords(amount, wordings) {
    const {size, decimals, unit, sixtieth} =
        wordings.find(({below}) => amount < below) || wordings[wordings.length - 1];
    const parts = Math.round(amount / (size / 60));
    return sixtieth ? `${Math.floor(parts / 60)} ${unit} ${String(parts % 60).padStart(2, "0")} ${sixtieth}`
                    : `${fixedDigits(amount / size, decimals)} ${unit}`;
}

/** @param {number} ns */
export function durationWords(ns) {
    return amountWords(ns, rules.duration);
}

/** @param {number} number @param {NumberStyle} [style] */
export function numberWords(number, style = "count") {
    if (style === "duration" || style === "bytes")
        return (number < 0 ? "-" : "") + amountWords(Math.abs(number), rules[style]);
    if (style === "flag")
        return String(number !== 0);
    if (style === "count" && Number.isInteger(number))
        return number.toLocaleString("en-US");
    return String(Number.isInteger(number) ? number : Number(number.toPrecision(6)));
}

/** @param {number} count @param {string} one @param {string} [many] */
export function countedWords(count, one, many = `${one}s`) {
    return `${numberWords(count)} ${count === 1 ? one : many}`;
}

/**
 * In a unit that suits `largest`, with the digits to tell apart `step`.
 * @param {number} ns @param {number} largest @param {number} step
 */
export function momentWords(ns, largest, step) {
    const units = rules.duration.filter(({sixtieth}) => !sixtieth);
    const {size, unit} = units.find(({below}) => largest < below) || units[units.length - 1];
    let digits = "";
    for (let place = size / 10; place >= 1 && place * 10 > step; place /= 10)
        digits += Math.floor(ns / place) % 10;
    return `${Math.floor(ns / size)}${digits && "."}${digits.replace(/(...)(?=.)/g, "$1 ")} ${unit}`;
}
