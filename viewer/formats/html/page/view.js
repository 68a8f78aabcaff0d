// The stretch of time that is shown, and the item that is selected.
"use strict";

const NARROWEST_NS = 20;

class View {
    /** @param {Head} head @param {() => void} onChange */
    constructor({lead, duration}, onChange) {
        this.lead = lead;
        this.duration = Math.max(duration, NARROWEST_NS);
        this.onChange = onChange;
        this.from = 0;
        this.span = this.duration;
        /** @type {Item | null} */
        this.selected = null;
    }

    /** @param {number} span */
    limit(span) {
        return Math.min(Math.max(span, NARROWEST_NS), this.duration);
    }

    /** @param {number} from @param {number} span */
    show(from, span) {
        this.span = this.limit(span);
        this.from = Math.min(Math.max(from, 0), this.duration - this.span);
        this.onChange();
    }

    fit() {
        this.show(0, this.duration);
    }

    /** @param {number} share of the width */
    pan(share) {
        this.show(this.from + share * this.span, this.span);
    }

    /** @param {number} factor @param {number} anchor the share of the width that stays still */
    zoom(factor, anchor) {
        const span = this.limit(this.span / factor);
        this.show(this.from + anchor * (this.span - span), span);
    }

    /** @param {Item | null} item */
    select(item) {
        this.selected = item;
        this.onChange();
    }

    /**
     * Selects and centres an item.
     * @param {Item} item @param {number} share of the width for it
     */
    zoomTo(item, share) {
        const duration = item.row.duration(item.index);
        const span = this.limit(duration > 0 ? duration / share : this.span);
        this.selected = item;
        this.show(item.row.begins[item.index] + (duration - span) / 2, span);
    }
}
