// Rows of items, and the look-ups that make drawing cost by the pixel.

/**
 * The index of the first number above `limit`.
 * @param {Float64Array} sorted @param {number} limit
 */
export function firstAbove(sorted, limit) {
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
        this.scores = scores.map(score => Number.isNaN(score) ? -Infinity : score);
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

/** Items in the order of their beginnings. */
export class Row {
    /** @param {RowHead} head @param {Label[]} labels */
    constructor(head, labels) {
        this.head = head;
        this.labels = labels;
        this.begins = new Float64Array(head.count);
        this.ends = new Float64Array(head.count);
        /** The latest end so far, which is each one's own unless they overlap. */
        this.reaches = this.ends;
        /** The index of each item's label, or a frame's number, or a plot's highs. */
        this.tags = new Float64Array(head.count);
        this.lows = head.hasLows ? new Float64Array(head.count) : this.tags;
        /** @type {Tournament | null} */
        this.ranking = null;
        /** @type {Tournament[] | null} */
        this.extremes = null;
    }

    /** @param {number} index */
    duration(index) {
        return this.ends[index] - this.begins[index];
    }

    /** @param {number} index */
    label(index) {
        return this.labels[this.tags[index]];
    }

    /** @param {number} index @returns {Place} */
    place(index) {
        return {row: this.head.id, begin: this.begins[index], end: this.ends[index]};
    }

    /**
     * Which of some items stands for them all: the longest, though a search's match comes first.
     * @param {number} first @param {number} end
     */
    foremost(first, end) {
        if (end - first <= 1)
            return first;
        if (!this.ranking) {
            this.ranking = new Tournament(this.tags.map((_, i) =>
                this.head.tags === "labels" && !this.label(i).isMatch ? -1 / (1 + this.duration(i))
                                                                      : this.duration(i)));
        }
        return this.ranking.best(first, end);
    }

    /**
     * The indices of the lowest and the highest in a part of a plot.
     * @param {number} first @param {number} end
     */
    bounds(first, end) {
        if (!this.extremes)
            this.extremes = [new Tournament(this.lows.map(low => -low)), new Tournament(this.tags)];
        return this.extremes.map(tournament => tournament.best(first, end));
    }

    /**
     * The foremost item that touches a stretch of time, or -1.
     * @param {number} from @param {number} to
     */
    pick(from, to) {
        const first = firstAbove(this.reaches, Math.ceil(from) - 1), end = firstAbove(this.begins, to);
        if (first >= end)
            return -1;
        const index = this.foremost(first, end);
        return this.ends[index] >= from ? index : first;
    }
}
