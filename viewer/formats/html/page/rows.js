// Rows of items, and the look-ups that make drawing cost by the pixel.
"use strict";

/**
 * The index of the first number above `limit`.
 * @param {Float64Array} sorted @param {number} limit
 */
function firstAbove(sorted, limit) {
    let low = 0, high = sorted.length;
    while (low < high) {
        const middle = (low + high) >>> 1;
        if (sorted[middle] > limit)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

/** Finds the greatest of any stretch of scores in logarithmic time. */
class Tournament {
    /** @param {Float64Array} scores */
    constructor(scores) {
        const count = scores.length;
        this.scores = scores;
        // Node i holds the winner of nodes 2i and 2i + 1. The leaves follow, and are not stored.
        this.winners = new Uint32Array(count);
        for (let node = count - 1; node > 0; node--)
            this.winners[node] = this.better(this.winnerAt(2 * node), this.winnerAt(2 * node + 1));
    }

    /** @param {number} node */
    winnerAt(node) {
        return node < this.winners.length ? this.winners[node] : node - this.winners.length;
    }

    /** @param {number} a @param {number} b */
    better(a, b) {
        return this.scores[b] > this.scores[a] ? b : a;
    }

    /**
     * The winner's index.
     * @param {number} first @param {number} end past the last, and above `first`
     */
    best(first, end) {
        let best = first;
        const count = this.winners.length;
        for (let low = first + count, high = end + count; low < high; low >>= 1, high >>= 1) {
            if (low & 1)
                best = this.better(best, this.winnerAt(low++));
            if (high & 1)
                best = this.better(best, this.winnerAt(--high));
        }
        return best;
    }
}

/** @typedef {{row: Row, index: number}} Item */

/** Items that are in order and do not overlap. Times are nanoseconds since the beginning. */
class Row {
    /** @param {RowHead} head */
    constructor(head) {
        this.head = head;
        this.begins = new Float64Array(head.count);
        this.ends = new Float64Array(head.count);
        /** The index of each item's label, or a frame's number, or what a plot shows. */
        this.tags = new Float64Array(head.count);
        this.hasLabels = head.kind !== "frame" && head.kind !== "plot";
        this.hasMoments = head.kind === "event" || head.kind === "bookmark";
        /** Where the timeline has put it. */
        this.top = 0;
        /** @type {Tournament | null} */
        this.ranking = null;
        /** @type {Tournament[] | null} */
        this.extremes = null;
    }

    /** @param {number} index */
    duration(index) {
        return this.ends[index] - this.begins[index];
    }

    /**
     * Which of some items stands for them all: the longest, though a search's match comes first.
     * @param {number} first @param {number} end @param {Search} search
     */
    foremost(first, end, search) {
        if (end - first <= 1)
            return first;
        if (!this.ranking) {
            this.ranking = new Tournament(this.tags.map((tag, i) =>
                this.hasLabels && search.dims(tag) ? -1 / (1 + this.duration(i)) : this.duration(i)));
        }
        return this.ranking.best(first, end);
    }

    /**
     * The least and the most of a part of a plot.
     * @param {number} first @param {number} end
     */
    bounds(first, end) {
        if (!this.extremes)
            this.extremes = [new Tournament(this.tags.map(tag => -tag)), new Tournament(this.tags)];
        return this.extremes.map(tournament => this.tags[tournament.best(first, end)]);
    }

    /**
     * The foremost item that touches a stretch of time.
     * @param {number} from @param {number} to @param {Search} search @returns {Item | null}
     */
    pick(from, to, search) {
        const first = firstAbove(this.ends, from), end = firstAbove(this.begins, to);
        return first < end ? {row: this, index: this.foremost(first, end, search)} : null;
    }
}
