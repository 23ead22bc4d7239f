// Turns drags, pinches and the wheel over an element into pans and zooms.

class Gestures {
  static DRAG_START = 4; // pixels; less is a click
  static LINE_PIXELS = 30;
  static MOST_TURN = 25;

  #frame;
  #pointers = new Map(); // where each was when it last counted
  #isMoving = false;

  // `pan` takes two distances, and `zoom` a factor and a point of the frame.
  constructor(frame, pan, zoom) {
    Object.assign(this, { pan, zoom });
    this.#frame = frame;
    frame.ondragstart = () => false;
    frame.onpointerdown = event => {
      if (event.isPrimary) this.#pointers.clear();
      this.#pointers.set(event.pointerId, this.#pointOf(event));
      this.#isMoving = this.#pointers.size > 1;
    };
    frame.onpointermove = event => this.#onMove(event);
    frame.onpointerup = frame.onpointercancel = event => this.#pointers.delete(event.pointerId);
    frame.addEventListener("wheel", event => this.#onWheel(event), { passive: false });
  }

  #pointOf({ clientX, clientY }) {
    const { left, top } = this.#frame.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #onMove(event) {
    if (!event.buttons) this.#pointers.delete(event.pointerId); // it was let go outside
    const from = this.#pointers.get(event.pointerId);
    if (!from) return;
    const to = this.#pointOf(event),
      distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
    if (!this.#isMoving && distance(from, to) <= Gestures.DRAG_START) return;
    this.#isMoving = true;
    this.#frame.setPointerCapture(event.pointerId); // and so it is no click
    const other = [...this.#pointers.values()].find(point => point !== from);
    this.#pointers.set(event.pointerId, to);
    const moved = to.map((end, axis) => (end - from[axis]) / this.#pointers.size); // as their middle has
    this.pan(moved);
    if (other && distance(from, other)) {
      this.zoom(
        distance(to, other) / distance(from, other),
        to.map((end, axis) => (end + other[axis]) / 2),
      );
    }
  }

  // A pinch on a touchpad comes as the wheel with Ctrl.
  #onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode ? Gestures.LINE_PIXELS : 1;
    if (event.ctrlKey || event.metaKey) {
      const turn = within(event.deltaY * pixels, -Gestures.MOST_TURN, Gestures.MOST_TURN);
      return this.zoom(Math.exp(-turn / 100), this.#pointOf(event));
    }
    const deltas = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
    this.pan(deltas.map(delta => -delta * pixels));
  }
}
