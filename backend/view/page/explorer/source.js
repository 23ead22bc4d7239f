// The Text tab: a graph's .story, and the Papyrus and assembly that it came from, each line tied to its box.

class Source {
  static PARTS = ["story", "papyrus", "assembly"];
  static MOST_COLOURED_LINES = 5000;
  static LINES_ABOVE = 38; // pixels, over a selected block

  #locator;
  #home; // the function whose Papyrus and assembly are listed
  #lines = {}; // each part's, as [the boxes that it belongs to, its element]
  #focus = {};

  // `onPick` is given the address of a line that is clicked.
  constructor(pack, onPick) {
    Object.assign(this, { pack, onPick });
    for (const part of Source.PARTS) {
      this.#heading(part).onclick = () => {
        this.#setOpen(part, Panes.NARROW.matches || !this.#isOpen(part));
        this.select(this.#focus);
      };
    }
    Panes.NARROW.addEventListener("change", () => this.#keepOneOpen());
  }

  get memory() {
    return Source.PARTS.map(part => [this.#isOpen(part), byId(part).scrollTop]);
  }

  restore(memory) {
    Source.PARTS.forEach((part, at) => (this.#heading(part).ariaExpanded = memory[at][0]));
    this.#keepOneOpen();
    Source.PARTS.forEach((part, at) => (byId(part).scrollTop = memory[at][1]));
  }

  show(locator) {
    const { entry, isPlain } = locator,
      isExact = !entry.drawing;
    if (isExact !== (this.#locator ? !this.#locator.entry.drawing : false))
      this.#heading("story").ariaExpanded = !isExact;
    this.#locator = locator;
    this.#list("story", isPlain && !isExact ? [] : this.#story());
    this.#listCode(entry);
    this.#keepOneOpen();
  }

  select(focus) {
    const { node, storyLine, home = this.#locator.entry, line, positions = [] } = (this.#focus = focus);
    if (home !== this.#home) this.#listCode(home);
    this.#caption(node);
    const isMarked = {
      story: element => element.storyLine === storyLine,
      papyrus: (element, at) => at + 1 === line,
      assembly: element => positions.includes(element.position),
    };
    const written = node && writtenNode(node);
    for (const part of Source.PARTS) {
      const elements = this.#lines[part].map(([, element]) => element);
      const marked = elements.filter((element, at) => element.classList.toggle("marked", isMarked[part](element, at)));
      const blocks = [...byId(part).children].filter(block =>
        block.classList.toggle("selected", block.nodes.includes(node) || block.nodes.includes(written)),
      );
      if (marked.length) this.#scrollToLine(byId(part), marked[0]);
      else this.#scrollToBlocks(byId(part), blocks);
    }
  }

  // Unfolds a part with a marked line, if none is open.
  showMarked() {
    const parts = Source.PARTS.filter(part => byId(part).querySelector(".marked"));
    if (!parts.length || parts.some(part => this.#isOpen(part))) return;
    this.#setOpen(parts[0], true);
    this.select(this.#focus);
  }

  #heading(part) {
    return byId(`${part}-part`).querySelector("h2 button");
  }

  #isOpen(part) {
    return this.#heading(part).ariaExpanded === "true";
  }

  // A narrow window has room for one part.
  #setOpen(part, isOpen) {
    for (const other of Panes.NARROW.matches ? Source.PARTS : []) this.#heading(other).ariaExpanded = false;
    this.#heading(part).ariaExpanded = isOpen;
  }

  #keepOneOpen() {
    const listed = Source.PARTS.filter(part => this.#lines[part]?.length);
    if (Panes.NARROW.matches && listed.length)
      this.#setOpen(listed.find(part => this.#isOpen(part)) ?? listed[0], true);
  }

  #scrollToLine(listing, { offsetTop: start, offsetHeight: height }) {
    const { scrollTop: top, clientHeight: room } = listing;
    if (start < top || start + height > top + room) listing.scrollTop = start - Math.max(0, room - height) / 3;
  }

  #scrollToBlocks(listing, blocks) {
    if (!blocks.length) return;
    const { scrollTop: top, clientHeight: room } = listing;
    const isSeen = ({ offsetTop: start, offsetHeight: height }) =>
      Math.min(top + room, start + height) - Math.max(top, start) >= Math.min(height, 60);
    if (!blocks.some(isSeen)) listing.scrollTop = blocks[0].offsetTop - Source.LINES_ABOVE;
  }

  // Says so where the code is another function's.
  #caption(node) {
    const { entry } = this.#locator,
      home = this.#home;
    const call = home === entry ? undefined : entry.origins.find(([name]) => name === node)?.[1][0];
    const line = call === undefined ? null : Locator.authorsLine(entry, call);
    for (const caption of byId("text").querySelectorAll(".inlined")) {
      caption.hidden = home === entry;
      const via = line && [" through ", make("a", { href: Address.ofInstruction(entry.id, call) }, `line ${line}`)];
      fill(caption, ["Of ", make("a", { href: addressOf(home.id) }, home.name), ", inlined here", ...(via || [])]);
    }
  }

  #listCode(home) {
    this.#home = home;
    this.#list("papyrus", this.#papyrus());
    this.#list("assembly", this.#assembly());
  }

  #list(part, lines) {
    this.#lines[part] = lines;
    byId(`${part}-part`).hidden = !lines.length;
    fill(byId(part), this.#blocks(lines)).scrollTop = 0;
  }

  #ownersOf(positions) {
    return this.#home === this.#locator.entry ? this.#locator.ownersOf(positions) : [];
  }

  #story() {
    const { entry, isPlain } = this.#locator;
    const boxes = new Map(isPlain ? entry.origins.map(([node, own]) => [node, this.#locator.ownersOf(own)]) : []);
    return entry.story.flatMap(([node, text], storyLine) =>
      text
        ? [[boxes.get(node) ?? (node ? [node] : []), Object.assign(this.#line(text, Syntax.STORY), { storyLine })]]
        : [],
    );
  }

  #papyrus() {
    const { id, code, source } = this.#home;
    const numbers = new Map(code.map(([position, , number]) => [position, number]));
    return source.map(([text, positions], at) => {
      const element = this.#codeLine(text.trimStart(), Syntax.PAPYRUS, numbers.get(positions[0]), positions);
      // Out of the flow, so that a long line wraps under its own start, and is still copied with its indent.
      const indent = /^\s*/.exec(text)[0];
      element.firstChild.after(make("span", { className: "indent" }, indent));
      element.style.setProperty("--indent", `${indent.length}ch`);
      if (this.#locator.isPlain) element.address = Address.ofSourceLine(id, at + 1);
      return [this.#ownersOf(positions), element];
    });
  }

  #assembly() {
    const { code } = this.#home;
    return code.map(([position, text, number], at) => {
      const element =
        position === null
          ? this.#line(text, Syntax.ASSEMBLY)
          : this.#codeLine(text, Syntax.ASSEMBLY, number === code[at - 1]?.[2] ? null : number, [position]);
      return [this.#ownersOf([position ?? code[at + 1]?.[0]]), Object.assign(element, { position })];
    });
  }

  // With the author's line number, and a link to each function that it calls.
  #codeLine(text, language, number, positions) {
    const element = this.#line(text, language),
      calls = (this.#home.callees ??= new Map(this.#home.calls));
    element.prepend(make("i", {}, `${number ?? ""}`));
    const callees = [...new Set(positions.toSorted((a, b) => a - b).map(at => this.pack.entries.get(calls.get(at))))];
    for (const callee of callees.filter(Boolean)) {
      const words = positions.filter(at => calls.has(at)).length > 1 ? callee.name : "open";
      element.append(make("a", { href: addressOf(callee.id), title: callee.title }, `${words} »`));
    }
    const owned = positions.find(at => this.#ownersOf([at]).length);
    if (owned !== undefined) element.address = Address.ofInstruction(this.#home.id, owned);
    return element;
  }

  #line(text, language) {
    const isColoured = this.#locator.entry.story.length < Source.MOST_COLOURED_LINES;
    const pieces = isColoured ? [...Syntax.pieces(text, language)] : [[text]];
    return fill(
      make("p"),
      pieces.map(([piece, className]) => (className ? make("span", { className }, piece) : piece)),
    );
  }

  // Neighbouring lines of the same boxes make one block.
  #blocks(lines) {
    const blocks = [];
    for (const [nodes, line] of lines) {
      if (blocks.at(-1)?.nodes.join("#") !== nodes.join("#")) {
        const onclick = ({ target }) => {
          if (!nodes.length || target.closest("a") || !getSelection().isCollapsed) return;
          this.onPick(target.closest("p")?.address ?? addressOf(this.#locator.entry.id, nodes[0]));
        };
        blocks.push(make("div", { className: nodes.length ? "owned" : "", nodes, onclick }));
      }
      blocks.at(-1).append(line);
    }
    return blocks;
  }
}
