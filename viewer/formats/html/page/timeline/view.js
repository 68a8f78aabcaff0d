// The stretch of time that is shown. A live view follows the capture's end until it is frozen.
import {clamp} from "../dom.js";

const NARROWEST_NS = 20, FOLLOWED_NS = 5e8;

export class View {
    /** @param {Page} page */
    constructor(page) {
        this.page = page;
        this.address = page.address;
    }

    /** The end of a live capture, as it was when it was frozen. */
    get until() {
        return this.address.number("until");
    }

    get isFollowing() {
        return this.page.isLive && this.until === undefined;
    }

    get duration() {
        return Math.max(this.until || this.page.extent.duration, NARROWEST_NS);
    }

    get span() {
        const span = this.address.number("span") || (this.isFollowing ? FOLLOWED_NS : this.duration);
        return clamp(span, NARROWEST_NS, this.isFollowing ? Infinity : this.duration);
    }

    get from() {
        const from = this.isFollowing ? undefined : this.address.number("from");
        return clamp(from === undefined ? Infinity : from, 0, this.duration - this.span);
    }

    /**
     * The range that the user has dragged out.
     * @returns {Interval | null}
     */
    get range() {
        const [begin, end] = this.address.text("range").split("-").map(Number);
        return end > begin ? {begin, end} : null;
    }

    /** What to put in the address to hold a live view still. A restart then leaves it alone too. */
    get frozen() {
        const {server} = this.page;
        return this.isFollowing && server
            ? {until: this.duration, run: server.run, from: this.from, span: this.span} : {};
    }

    toggleFrozen() {
        if (this.until === undefined)
            this.address.set(this.frozen);
        else
            this.resume();
    }

    resume() {
        this.address.set({until: "", run: "", from: "", selected: "", frame: "", range: ""});
    }

    /** @param {number} from @param {number} span */
    placed(from, span) {
        const fitted = clamp(span, NARROWEST_NS, this.duration);
        const round = (/** @type {number} */ ns) => Number(ns.toFixed(fitted < 1e5 ? 2 : 0));
        return {...this.frozen, from: round(clamp(from, 0, this.duration - fitted)), span: round(fitted)};
    }

    /**
     * Centred on something.
     * @param {Interval} interval @param {number} share of the width for it
     */
    around({begin, end}, share) {
        const span = clamp(end > begin ? (end - begin) / share : this.span, NARROWEST_NS, this.duration);
        return this.placed((begin + end - span) / 2, span);
    }

    fit() {
        this.address.set({...this.frozen, from: "", span: ""});
    }

    /** @param {number} share of the width */
    pan(share) {
        if (share !== 0)
            this.address.set(this.placed(this.from + share * this.span, this.span), "move");
    }

    /** @param {number} factor @param {number} anchor the share of the width that stays still */
    zoom(factor, anchor) {
        const span = clamp(this.span / factor, NARROWEST_NS, Math.max(this.duration, this.span));
        const from = this.from + anchor * (this.span - span);
        this.address.set(this.isFollowing ? {span: Math.round(span)} : this.placed(from, span), "move");
    }

    /** @param {number} a @param {number} b */
    setRange(a, b) {
        const ends = [Math.min(a, b), Math.max(a, b)].map(ns => Math.round(clamp(ns, 0, this.duration)));
        this.address.set({...this.frozen, range: ends.join("-")}, "move");
    }
}
