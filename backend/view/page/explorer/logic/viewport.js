// The geometry of a drawing in a frame. A *view* is { x, y, zoom }: where the drawing's corner is, and its scale.

class Viewport {
  static MARGIN = 24;
  static FOOT = 56; // under the buttons
  static LEAST_IN_SIGHT = 80;
  static MOST_ZOOM = 3;
  static READING_ZOOM = 0.8;
  static LEAST_READABLE_ZOOM = 0.6;

  // `frame` is a width and a height.
  constructor(frame, drawing) {
    Object.assign(this, { frame, drawing });
    this.room = frame.map(side => Math.max(1, side - 2 * Viewport.MARGIN));
  }

  // The nearest box that lies in a direction.
  static neighbour(boxes, from, [dx, dy]) {
    let nearest,
      least = Infinity;
    for (const box of boxes) {
      const x = box.at[0] - from.at[0],
        y = box.at[1] - from.at[1],
        ahead = x * dx + y * dy;
      const distance = ahead + 2 * Math.abs(x * dy + y * dx);
      if (ahead > 0 && distance < least) [nearest, least] = [box, distance];
    }
    return nearest;
  }

  opening(isMap) {
    const across = Math.min(1, this.room[0] / this.drawing.size[0]);
    const readable = [this.#fittingZoom(), across].find(zoom => zoom >= Viewport.LEAST_READABLE_ZOOM);
    if (isMap) return this.#around([0, 0], readable ?? Viewport.LEAST_READABLE_ZOOM);
    const zoom = readable ?? Viewport.READING_ZOOM;
    return this.#around(this.#openingPoint(zoom), zoom);
  }

  fitting() {
    return this.#around([0, 0], this.#fittingZoom());
  }

  // The point of the frame stays over the same point of the drawing.
  zoomed(view, factor, [x, y] = this.frame.map(side => side / 2)) {
    const zoom = within(view.zoom * factor, this.#fittingZoom() / 2, Viewport.MOST_ZOOM),
      change = zoom / view.zoom;
    return { zoom, x: x - (x - view.x) * change, y: y - (y - view.y) * change };
  }

  // Some of the drawing always stays in the frame.
  panned(view, distances) {
    const [x, y] = [view.x, view.y].map((offset, axis) => {
      const length = this.drawing.size[axis] * view.zoom,
        kept = Math.min(length, Viewport.LEAST_IN_SIGHT);
      return Math.max(kept - length, Math.min(this.frame[axis] - kept, offset + distances[axis]));
    });
    return { x, y, zoom: view.zoom };
  }

  // The same view, if the area can be seen and read in it. Of one that is too large, the start is shown.
  showing(view, { at, size }) {
    const zoom = view.zoom < Viewport.LEAST_READABLE_ZOOM ? Viewport.READING_ZOOM : view.zoom;
    const [x, y] = [view.x, view.y].map((offset, axis) => {
      const start = (at[axis] - size[axis] / 2) * zoom,
        length = size[axis] * zoom;
      const clear = this.frame[axis] - (axis ? Viewport.FOOT : 0);
      const startsInSight = offset + start >= 0 && offset + start < clear / 2;
      const isSeen = length > clear ? startsInSight : offset + start >= 0 && offset + start + length <= clear;
      if (isSeen && zoom === view.zoom) return offset;
      const clearOfFoot = Math.min(this.#centring(at[axis], axis, zoom), clear - start - length);
      return Math.max(clearOfFoot, Viewport.MARGIN / 3 - start);
    });
    return { x, y, zoom };
  }

  #fittingZoom() {
    return Math.min(1, ...this.room.map((side, axis) => side / this.drawing.size[axis]));
  }

  #around(point, zoom) {
    return { x: this.#centring(point[0], 0, zoom), y: this.#centring(point[1], 1, zoom), zoom };
  }

  // The entry, moved sideways towards the boxes below it for as long as it stays in sight.
  #openingPoint(zoom) {
    const [width, height] = this.room.map(side => side / zoom);
    const { at, size } = this.drawing.boxes[0],
      [x, top] = [at[0], at[1] - size[1] / 2];
    if (size[0] > width) return [x - (size[0] - width) / 2, top];
    const sides = this.drawing.boxes
      .filter(box => box.at[1] < at[1] + height)
      .flatMap(box => [box.at[0] - box.size[0] / 2, box.at[0] + box.size[0] / 2]);
    const pull = (Math.min(...sides) + Math.max(...sides)) / 2 - x,
      slack = (width - size[0]) / 3;
    return [x + within(pull, -slack, slack), top];
  }

  // The offset that brings a point as near the middle as it can come without showing empty space.
  #centring(point, axis, zoom) {
    const room = this.room[axis],
      spare = room - this.drawing.size[axis] * zoom;
    return Viewport.MARGIN + (spare > 0 ? spare / 2 : Math.max(spare, Math.min(0, room / 2 - point * zoom)));
  }
}
