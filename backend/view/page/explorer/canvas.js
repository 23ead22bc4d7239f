// Draws a diagram that geometry.py has laid out, and pans and zooms it.

function shape(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

class Canvas {
  static MARGIN = 24;
  static READING_ZOOM = 0.8;
  static LEAST_READABLE_ZOOM = 0.6;
  static DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

  #frame = byId("canvas");
  #sheet = byId("sheet");
  #view = { x: 0, y: 0, zoom: 1 };
  #drawing;
  #selected;

  constructor() {
    this.#frame.onpointerdown = event => this.#drag(event);
    this.#frame.ondragstart = () => false;
    this.#frame.onkeydown = event => this.#onKey(event);
    this.#frame.addEventListener("wheel", event => this.#onWheel(event), { passive: false });
    byId("zoom-in").onclick = () => this.zoomBy(1.3);
    byId("zoom-out").onclick = () => this.zoomBy(1 / 1.3);
    byId("fit").onclick = () => this.fit();
  }

  show(drawing, isMap) {
    const hadFocus = this.#frame.contains(document.activeElement);
    const lines = shape("svg", { width: drawing.size[0], height: drawing.size[1], "aria-hidden": true });
    this.#drawing = drawing;
    this.#selected = null;
    this.#sheet.className = isMap ? "map" : "";
    fill(this.#sheet, [
      fill(
        lines,
        drawing.links.map(link => (link.element = this.#line(link))),
      ),
      ...drawing.links.map(link => link.rows && this.#put(make("div", { className: "label" }), link)),
      ...drawing.boxes.map(box => (box.element = this.#box(box, isMap))),
    ]);
    byId("note").textContent = drawing.note;
    if (hadFocus) this.#frame.focus();
    const across = Math.min(1, this.#room()[0] / drawing.size[0]);
    const readable = [this.#fittingZoom(), across].find(zoom => zoom >= Canvas.LEAST_READABLE_ZOOM);
    const zoom = readable ?? (isMap ? Canvas.LEAST_READABLE_ZOOM : Canvas.READING_ZOOM);
    const [x, y] = (isMap ? [0, 0] : this.#openingPoint(zoom)).map((middle, axis) =>
      this.#centring(middle, axis, zoom),
    );
    this.#move({ x, y, zoom });
  }

  // `line` is one of the Papyrus source.
  select(node, line) {
    this.#mark(this.#boxOf(node));
    this.reveal(node);
    const rows = [...this.#sheet.querySelectorAll(".listed")];
    const [row] = rows.filter(row => row.classList.toggle("marked", row.listed === line));
    if (row) {
      const { offsetLeft, offsetTop } = row.parentElement;
      const at = [offsetLeft + row.offsetWidth / 2, offsetTop + row.offsetTop];
      this.#bringIn({ at, size: [row.offsetWidth, 4 * row.offsetHeight] });
    }
  }

  // `nodes` and `edges` (positions) are the path so far.
  light(nodes, edges, current) {
    const visited = new Set([...nodes].map(node => this.#boxOf(node))),
      here = this.#boxOf(current);
    for (const box of this.#drawing.boxes) {
      box.element.classList.toggle("visited", visited.has(box));
      box.element.classList.toggle("current", box === here);
    }
    for (const link of this.#drawing.links)
      link.element.classList.toggle(
        "taken",
        link.edges.some(at => edges.has(at)),
      );
  }

  reveal(node) {
    this.#bringIn(this.#boxOf(node));
  }

  fit() {
    const zoom = this.#fittingZoom();
    this.#move({ zoom, x: this.#centring(0, 0, zoom), y: this.#centring(0, 1, zoom) }, true);
  }

  zoomBy(factor, around) {
    const [x, y] = around ?? [this.#frame.clientWidth / 2, this.#frame.clientHeight / 2],
      old = this.#view;
    const zoom = Math.min(3, Math.max(this.#fittingZoom() / 2, old.zoom * factor)),
      change = zoom / old.zoom;
    this.#move({ zoom, x: x - (x - old.x) * change, y: y - (y - old.y) * change }, !around);
  }

  #boxOf(node) {
    return this.#drawing.boxes.find(
      box => box.kind === "node" && (box.prefix ? node?.startsWith(box.prefix) : box.place[1] === node),
    );
  }

  #mark(chosen) {
    const { boxes, links } = this.#drawing;
    this.#selected?.element.classList.remove("selected");
    this.#selected = chosen;
    chosen?.element.classList.add("selected");
    for (const { element, tail, head } of links)
      element.classList.toggle("near", [boxes[tail], boxes[head]].includes(chosen));
  }

  #put(element, { at: [x, y], size: [width, height], rows }) {
    element.style.cssText = `left:${x - width / 2}px;top:${y - height / 2}px;width:${width}px;height:${height}px`;
    rows.forEach(([kind, text, line, listed], at) => {
      const gutter = line && make("i", {}, line === rows[at - 1]?.[2] ? "" : line);
      element.append(make("div", { className: `row ${kind}${listed ? " listed" : ""}`, listed }, gutter, text));
    });
    return element;
  }

  #box(box, isMap) {
    const title = make("div", { className: "title" }, make("b", {}, box.title), box.tags && make("span", {}, box.tags));
    const element = make("a", { className: ["box", box.kind, ...box.marks].join(" "), tabIndex: -1 }, title);
    if (box.place.some(Boolean)) element.href = addressOf(...box.place);
    if (isMap) element.onpointerenter = () => this.#mark(box);
    return this.#put(element, box);
  }

  #line({ curve, tip, marks }) {
    const group = shape("g", { class: ["link", ...marks].join(" ") });
    const [x, y] = curve.at(-1),
      angle = (Math.atan2(tip[1] - y, tip[0] - x) * 180) / Math.PI;
    group.append(
      shape("path", { d: `M${curve[0]}${curve.length > 1 ? `C${curve.slice(1).join(" ")}` : `L${tip}`}` }),
      shape("path", { class: "tip", d: "M-1 0-8 3V-3Z", transform: `translate(${tip}) rotate(${angle})` }),
    );
    if (marks.includes("once")) group.append(shape("circle", { cx: curve[0][0], cy: curve[0][1], r: 5.5 }));
    return group;
  }

  #room() {
    return [this.#frame.clientWidth, this.#frame.clientHeight].map(side => Math.max(1, side - 2 * Canvas.MARGIN));
  }

  #fittingZoom() {
    return Math.min(1, ...this.#room().map((side, axis) => side / this.#drawing.size[axis]));
  }

  // The entry, moved sideways towards the boxes below it for as long as it stays in sight.
  #openingPoint(zoom) {
    const [width, height] = this.#room().map(side => side / zoom),
      [
        {
          at: [x, y],
          size,
        },
      ] = this.#drawing.boxes;
    const sides = this.#drawing.boxes
      .filter(box => box.at[1] < y + height)
      .flatMap(box => [box.at[0] - box.size[0] / 2, box.at[0] + box.size[0] / 2]);
    const pull = (Math.min(...sides) + Math.max(...sides)) / 2 - x,
      slack = Math.max(0, width - size[0]) / 3;
    return [x + Math.max(-slack, Math.min(slack, pull)), y];
  }

  // The offset that brings a point as near the middle as it can come without showing empty space.
  #centring(point, axis, zoom) {
    const room = this.#room()[axis],
      spare = room - this.#drawing.size[axis] * zoom;
    return Canvas.MARGIN + (spare > 0 ? spare / 2 : Math.max(spare, Math.min(0, room / 2 - point * zoom)));
  }

  #move(changes, isGliding = false) {
    const { x, y, zoom } = Object.assign(this.#view, changes);
    this.#sheet.classList.toggle("gliding", isGliding);
    this.#sheet.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
  }

  // Leaves the view alone if the box can be seen and read.
  #bringIn(box) {
    if (!box) return;
    const old = this.#view,
      sides = [this.#frame.clientWidth, this.#frame.clientHeight];
    const zoom = old.zoom < Canvas.LEAST_READABLE_ZOOM ? Canvas.READING_ZOOM : old.zoom;
    const [x, y] = [old.x, old.y].map((offset, axis) => {
      const middle = box.at[axis] * zoom,
        half = (box.size[axis] * zoom) / 2;
      const isSeen =
        zoom === old.zoom && offset + middle - half > 0 && offset + middle + half < sides[axis] - Canvas.MARGIN;
      return isSeen ? offset : Math.max(this.#centring(box.at[axis], axis, zoom), half - middle);
    });
    this.#move({ x, y, zoom }, true);
  }

  #drag(down) {
    const { x, y } = this.#view;
    this.#frame.onpointermove = event => {
      const across = event.clientX - down.clientX,
        along = event.clientY - down.clientY;
      if (!event.buttons) this.#frame.onpointermove = null;
      else if (this.#frame.hasPointerCapture(event.pointerId)) this.#move({ x: x + across, y: y + along });
      else if (Math.hypot(across, along) > 4) this.#frame.setPointerCapture(event.pointerId); // and so it is no click
    };
  }

  #onWheel(event) {
    event.preventDefault();
    const pixels = event.deltaMode ? 30 : 1,
      { left, top } = this.#frame.getBoundingClientRect();
    if (event.ctrlKey || event.metaKey) {
      const turn = Math.max(-25, Math.min(25, event.deltaY * pixels));
      return this.zoomBy(Math.exp(-turn / 100), [event.clientX - left, event.clientY - top]);
    }
    const [across, along] = event.shiftKey && !event.deltaX ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
    this.#move({ x: this.#view.x - across * pixels, y: this.#view.y - along * pixels });
  }

  #onKey(event) {
    const direction = Canvas.DIRECTIONS[event.key];
    if (!direction || event.altKey) return;
    event.preventDefault();
    if (event.shiftKey)
      return this.#move({ x: this.#view.x - direction[0] * 120, y: this.#view.y - direction[1] * 120 }, true);
    const next = this.#selected ? this.#neighbour(this.#selected, direction) : this.#drawing.boxes[0];
    if (!next) return;
    next.element.focus({ preventScroll: true });
    this.#mark(next);
    this.#bringIn(next);
    // Other boxes lead elsewhere, and wait for Enter.
    if (next.kind === "node" && next.place[1]) location.replace(next.element.href);
  }

  #neighbour(from, [dx, dy]) {
    let nearest,
      least = Infinity;
    for (const box of this.#drawing.boxes) {
      const x = box.at[0] - from.at[0],
        y = box.at[1] - from.at[1],
        ahead = x * dx + y * dy;
      const distance = ahead + 2 * Math.abs(x * dy + y * dx);
      if (ahead > 0 && distance < least) [nearest, least] = [box, distance];
    }
    return nearest;
  }
}
