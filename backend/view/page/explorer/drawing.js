// The elements of a diagram that geometry.py has laid out, and what is marked among them.

class Drawing {
  selected;
  #sheet;
  #callout;

  constructor(sheet, { size, boxes, links }, isMap) {
    Object.assign(this, { size, boxes, links });
    this.#sheet = sheet;
    sheet.className = isMap ? "map" : "";
    const lines = Drawing.#shape("svg", { width: size[0], height: size[1], "aria-hidden": true });
    fill(sheet, [
      fill(
        lines,
        links.map(link => (link.element = this.#line(link))),
      ),
      ...links.map(link => (link.label = link.rows && this.#label(link))),
      ...boxes.map(box => (box.element = this.#box(box, isMap))),
    ]);
    this.fitText();
  }

  // Boxes were sized for the usual fonts, so a line that comes out wider is set smaller. All is read before any is
  // written, which takes one layout.
  fitText() {
    const lines = [...this.#sheet.querySelectorAll(".box > div")].filter(line => line.scrollWidth > line.clientWidth);
    const sizes = lines.map(
      line => (parseFloat(getComputedStyle(line).fontSize) * line.clientWidth) / (line.scrollWidth + 1),
    );
    lines.forEach((line, at) => (line.style.fontSize = `${Math.floor(sizes[at] * 4) / 4}px`));
  }

  boxOf(node) {
    return this.boxes.find(
      box => box.kind === "node" && (box.prefix ? node?.startsWith(box.prefix) : box.place[1] === node),
    );
  }

  select(chosen) {
    this.selected?.element.classList.remove("selected");
    this.selected = chosen;
    chosen?.element.classList.add("selected");
    for (const { element, label, tail, head } of this.links) {
      const isNear = [this.boxes[tail], this.boxes[head]].includes(chosen);
      for (const each of [element, label]) each?.classList.toggle("near", isNear);
    }
  }

  // Marks the rows of a line of Papyrus, or of an instruction of the selected box, and returns the area of the first.
  // What `spell` gives is set under a box that leaves it out.
  markRows({ line, step }, spell) {
    this.#callout?.remove();
    const own = [...(this.selected?.element.querySelectorAll(".row") ?? [])];
    const first = step && !this.selected?.prefix && own.find(row => row.step >= step);
    const isWanted = row => (line && row.listed === line) || (first && row.step === first.step && own.includes(row));
    const [row] = [...this.#sheet.querySelectorAll(line || step ? ".row" : ".marked")].filter(row =>
      row.classList.toggle("marked", Boolean(isWanted(row))),
    );
    const isAbridged = step ? this.selected : line && own[0]?.listed && own.at(-1).matches(".note");
    if (isAbridged && (!row || row.matches(".note"))) return this.#callOut(spell());
    if (!row) return undefined;
    const { offsetLeft, offsetTop } = row.parentElement;
    const at = [offsetLeft + row.parentElement.offsetWidth / 2, offsetTop + row.offsetTop];
    return { at, size: [row.parentElement.offsetWidth, 4 * row.offsetHeight] };
  }

  // `nodes` and `edges` (positions) are the path so far.
  light(nodes, edges, current) {
    const visited = new Set([...nodes].map(node => this.boxOf(node))),
      here = this.boxOf(current);
    for (const box of this.boxes) {
      box.element.classList.toggle("visited", visited.has(box));
      box.element.classList.toggle("current", box === here);
    }
    for (const link of this.links)
      link.element.classList.toggle(
        "taken",
        link.edges.some(at => edges.has(at)),
      );
  }

  #callOut({ text, caption, href }) {
    const { at, size } = this.selected,
      [left, top] = [at[0] - size[0] / 2, at[1] + size[1] / 2 + 9];
    const link = caption && make("a", { href, tabIndex: -1 }, `${caption} »`);
    this.#callout = make("div", { className: "callout" }, make("div", { className: "row code marked" }, text), link);
    this.#callout.style.cssText = `left:${left}px;top:${top}px`;
    this.#sheet.append(this.#callout);
    const { offsetWidth: width, offsetHeight: height } = this.#callout,
      above = Math.min(size[1], 80) + 9;
    return { at: [left + width / 2, top + (height - above) / 2], size: [width, height + above] };
  }

  #put(element, { at: [x, y], size: [width, height], rows }) {
    element.style.cssText = `left:${x - width / 2}px;top:${y - height / 2}px;width:${width}px;height:${height}px`;
    rows.forEach(([kind, text, line, listed, step, edge], at) => {
      const gutter = line && make("i", {}, line === rows[at - 1]?.[2] ? "" : line);
      const row = make("div", { className: `row ${kind}${listed ? " listed" : ""}`, listed, step }, gutter, text);
      if (edge !== null) this.#tieToLink(row, edge);
      element.append(row);
    });
    return element;
  }

  // A menu's button points out its edge, and leads where that does.
  #tieToLink(row, edge) {
    const link = this.links.find(({ edges }) => edges.includes(edge)),
      place = this.boxes[link?.head]?.place;
    if (!place?.some(Boolean)) return;
    row.classList.add("leading");
    row.address = addressOf(...place);
    row.onpointerenter = row.onpointerleave = ({ type }) => {
      for (const each of [link.element, link.label]) each?.classList.toggle("pointed", type === "pointerenter");
    };
  }

  #label(link) {
    return this.#put(make("div", { className: link.lead ? "label pinned" : "label" }), link);
  }

  #box(box, isMap) {
    const title = make("div", { className: "title" }, make("b", {}, box.title), box.tags && make("span", {}, box.tags));
    const element = make("a", { className: ["box", box.kind, ...box.marks].join(" "), tabIndex: -1 }, title);
    if (box.place.some(Boolean)) element.href = addressOf(...box.place);
    if (isMap) element.onpointerenter = () => this.select(box);
    this.#put(element, box);
    if (box.callee) {
      const row = element.querySelector(".row.core");
      row?.classList.add("opening");
      if (row) row.address = addressOf(box.callee);
    }
    return element;
  }

  // `lead` is the curve to a pinned label, from which the link goes on. Its last point is the arrow's tip.
  #line(link) {
    const { marks } = link,
      [lead, curve] = [link.lead ?? [], link.curve].map(strides => Drawing.#points(this.boxes[link.tail].at, strides));
    const tip = curve.pop();
    const group = Drawing.#shape("g", { class: ["link", ...marks].join(" ") });
    const path = points => `M${points[0]}${points.length > 1 ? `C${points.slice(1).join(" ")}` : `L${tip}`}`;
    const [x, y] = curve.at(-1),
      angle = (Math.atan2(tip[1] - y, tip[0] - x) * 180) / Math.PI;
    group.append(
      Drawing.#shape("path", { d: (lead.length ? path(lead) : "") + path(curve) }),
      Drawing.#shape("path", { class: "tip", d: "M-1 0-8 3V-3Z", transform: `translate(${tip}) rotate(${angle})` }),
    );
    const [cx, cy] = lead[0] ?? curve[0];
    if (marks.includes("once")) group.append(Drawing.#shape("circle", { cx, cy, r: 5.5 }));
    return group;
  }

  static #points([x, y], strides) {
    const points = [];
    for (let at = 0; at < strides.length; at += 2) points.push([(x += strides[at]), (y += strides[at + 1])]);
    return points;
  }

  static #shape(tag, attributes) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    return element;
  }
}
