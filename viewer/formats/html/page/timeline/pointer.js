// What a mouse, a pen or fingers do on a canvas.

const DRAG_PIXELS = 4;

/**
 * Positions are within the element.
 * @typedef {{x: number, y: number}} Point
 * @typedef {object} Gestures
 * @property {(point: Point | null, event: PointerEvent) => void} hover null once it is over nothing
 * @property {(point: Point) => void} tap
 * @property {(start: Point, before: Point, now: Point, event: PointerEvent) => void} drag
 * @property {(factor: number, x: number) => void} pinch
 */

/** @param {HTMLElement} element @param {MouseEvent} event @returns {Point} */
export function pointOf(element, event) {
    const {left, top} = element.getBoundingClientRect();
    return {x: event.clientX - left, y: event.clientY - top};
}

/** @param {HTMLElement} element @param {Gestures} gestures */
export function followPointers(element, gestures) {
    /** @type {Map<number, {start: Point, last: Point}>} */
    const pressed = new Map();
    let hasMoved = false;
    element.onpointerdown = event => {
        const point = pointOf(element, event);
        hasMoved = pressed.size > 0;
        pressed.set(event.pointerId, {start: point, last: point});
        element.setPointerCapture(event.pointerId);
    };
    element.onpointermove = event => {
        const own = pressed.get(event.pointerId), point = pointOf(element, event);
        if (!own) {
            gestures.hover(point, event);
            return;
        }
        if (!hasMoved && Math.hypot(point.x - own.start.x, point.y - own.start.y) < DRAG_PIXELS)
            return;
        hasMoved = true;
        gestures.hover(null, event);
        const other = [...pressed.values()].find(pointer => pointer !== own);
        /** @param {Point} a @param {Point} b */
        const apart = (a, b) => Math.max(Math.hypot(a.x - b.x, a.y - b.y), 20);
        if (other)
            gestures.pinch(apart(point, other.last) / apart(own.last, other.last), other.last.x);
        else
            gestures.drag(own.start, own.last, point, event);
        own.last = point;
    };
    element.onpointerup = event => {
        if (pressed.delete(event.pointerId) && !hasMoved && event.button === 0)
            gestures.tap(pointOf(element, event));
    };
    element.onpointercancel = event => pressed.delete(event.pointerId);
    element.onpointerleave = event => gestures.hover(null, event);
    element.oncontextmenu = event => event.preventDefault();
}
