// The frame in which a diagram is panned, zoomed and walked through.

class Canvas {
  static DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  static KEY_PAN = 120;
  static BUTTON_ZOOM = 1.3;
  static FAR_ZOOM = 0.25; // under it no text can be read, so boxes are drawn as solid shapes

  drawing;
  #frame = byId("canvas");
  #sheet = byId("sheet");
  #view = { x: 0, y: 0, zoom: 1 };
  #isNew = false; // the drawing has not been seen yet, so there is nowhere to glide from

  // `onStep` is given the address of each node that the arrow keys come to.
  constructor(onStep) {
    this.onStep = onStep;
    new Gestures(
      this.#frame,
      distances => this.#move(this.#viewport.panned(this.#view, distances)),
      (factor, point) => this.#move(this.#viewport.zoomed(this.#view, factor, point)),
    );
    this.#frame.onkeydown = event => this.#onKey(event);
    byId("zoom-in").onclick = () => this.#move(this.#viewport.zoomed(this.#view, Canvas.BUTTON_ZOOM), true);
    byId("zoom-out").onclick = () => this.#move(this.#viewport.zoomed(this.#view, 1 / Canvas.BUTTON_ZOOM), true);
    byId("fit").onclick = () => this.#move(this.#viewport.fitting(), true);
  }

  get memory() {
    return this.#view;
  }

  restore(view) {
    this.#move(this.#viewport.panned(view, [0, 0]), true);
  }

  show(layout, isMap) {
    const hadFocus = this.#frame.contains(document.activeElement);
    this.drawing = new Drawing(this.#sheet, layout, isMap);
    if (hadFocus) this.#frame.focus();
    this.#isNew = true;
    requestAnimationFrame(() => (this.#isNew = false));
    this.#move(this.#viewport.opening(isMap));
  }

  // A tail call has no node, but a box that leads to its callee. See Drawing.markRows for `spell`.
  select(focus, spell) {
    const { drawing } = this;
    const away = () => drawing.boxes.find(box => box.kind === "away" && box.place[0] === focus.callee);
    drawing.select(drawing.boxOf(focus.node) ?? away());
    this.#bringIn(drawing.markRows(focus, spell) ?? drawing.selected);
  }

  reveal(node) {
    this.#bringIn(this.drawing.boxOf(node));
  }

  get #viewport() {
    return new Viewport([this.#frame.clientWidth, this.#frame.clientHeight], this.drawing);
  }

  #bringIn(area) {
    if (area) this.#move(this.#viewport.showing(this.#view, area), true);
  }

  #move(view, isGliding = false) {
    const { x, y, zoom } = (this.#view = view),
      isFar = zoom < Canvas.FAR_ZOOM;
    this.#sheet.classList.toggle("gliding", isGliding && !this.#isNew);
    this.#sheet.classList.toggle("far", isFar);
    // In steps and only from afar, since each change styles every box again.
    this.#sheet.style.setProperty("--screen-pixel", isFar ? `${2 ** Math.round(-Math.log2(zoom))}px` : "");
    this.#sheet.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
  }

  #onKey(event) {
    const direction = Canvas.DIRECTIONS[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    if (event.shiftKey)
      return this.#move(
        this.#viewport.panned(
          this.#view,
          direction.map(sign => -sign * Canvas.KEY_PAN),
        ),
        true,
      );
    const { boxes, selected } = this.drawing;
    const next = selected ? Viewport.neighbour(boxes, selected, direction) : boxes[0];
    if (!next) return;
    next.element.focus({ preventScroll: true });
    this.drawing.select(next);
    this.#bringIn(next);
    // Other boxes lead elsewhere, and wait for Enter.
    if (next.kind === "node" && next.place[1]) this.onStep(addressOf(...next.place));
  }
}
