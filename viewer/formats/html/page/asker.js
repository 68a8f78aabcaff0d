// Keeps one part of the page up to date with a source, one question at a time.

/** @template Question, Answer */
export class Asker {
    /**
     * @param {(question: Question, signal: AbortSignal) => Promise<Answer>} fetchAnswer
     * @param {(answer: Answer, question: Question) => void} use
     * @param {(error: Error) => void} fail
     * @param {boolean} [finishes] A new question waits for the answer that is due, and does not cancel it.
     */
    constructor(fetchAnswer, use, fail, finishes = false) {
        this.fetchAnswer = fetchAnswer;
        this.use = use;
        this.fail = fail;
        this.finishes = finishes;
        /** @type {Question | null} */
        this.question = null;
        this.key = "";
        this.isStale = false;
        /** @type {AbortController | null} */
        this.pending = null;
    }

    /**
     * @param {Question | null} question The same as the last asks nothing, and null only forgets that.
     * @param {string} [context] whatever else the answer depends on
     */
    ask(question, context = "") {
        const key = JSON.stringify([question, context]);
        if (key === this.key)
            return;
        this.key = key;
        this.question = question;
        if (this.pending && !(this.finishes && question)) {
            this.pending.abort();
            this.pending = null;
        }
        this.isStale = true;
        this.refresh();
    }

    /** Asks the same again, unless it is waiting. */
    async refresh() {
        const {question} = this;
        if (this.pending || !question)
            return;
        const pending = this.pending = new AbortController();
        this.isStale = false;
        try {
            const answer = await this.fetchAnswer(question, pending.signal);
            if (!pending.signal.aborted)
                this.use(answer, question);
        } catch (error) {
            if (!pending.signal.aborted)
                this.fail(/** @type {Error} */ (error));
        }
        if (this.pending !== pending)
            return;
        this.pending = null;
        if (this.isStale)
            this.refresh();
    }
}
