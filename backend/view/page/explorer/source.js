// A graph's .story text, and the Papyrus and assembly that it came from, each line tied to its box.

class Source {
  static STRING_OR_NUMBER = String.raw`(?<string>"(?:\\.|[^"\\])*")|(?<number>(?<![^\s=])-?\d[\d.]*(?![^\s,]))`;
  static STORY_WORDS =
    "graph choice set unset toggle jump label end if else and or not is once weight continue optional " +
    "elif var const in call return cycle sequence shuffle";
  static STORY = new RegExp(
    String.raw`(?<heading>^== .*)|${Source.STRING_OR_NUMBER}|(?<keyword>(?<!\S)(?:->|\*|${Source.STORY_WORDS.replaceAll(" ", "|")})(?!\S))`,
    "g",
  );
  static ASSEMBLY = new RegExp(`(?<heading>^label\\d+:)|(?<keyword>^[A-Z]+)|${Source.STRING_OR_NUMBER}`, "g");
  static PAPYRUS_WORDS =
    "(?:End)?(?:Function|Event|If|While|LockGuard|TryLockGuard) ElseIf Else Return Global Native " +
    "as is new self parent None True False";
  static PAPYRUS = new RegExp(
    String.raw`(?<string>"(?:\\.|[^"\\])*")|(?<comment>[;{].*)|(?<number>\b\d[\w.]*)|(?<keyword>\b(?:${Source.PAPYRUS_WORDS.replaceAll(" ", "|")})\b)`,
    "g",
  );
  static MOST_COLOURED_LINES = 5000;

  #entry;
  #isPlain;
  #nodes; // the graph's nodes that have each instruction
  #boxes; // likewise, the boxes of the function as it was written
  #lines = []; // of the Papyrus
  #selection = [];

  constructor(pack) {
    this.pack = pack;
    for (const button of byId("text").querySelectorAll("h2 button")) {
      button.onclick = () => {
        button.ariaExpanded = button.ariaExpanded === "false";
        this.select(...this.#selection);
      };
    }
  }

  show(entry, isPlain) {
    const isExact = !entry.drawing;
    if (isExact !== (this.#entry ? !this.#entry.drawing : false)) {
      byId("story-part").querySelector("button").ariaExpanded = !isExact;
    }
    [this.#entry, this.#isPlain] = [entry, isPlain];
    [this.#nodes, this.#boxes] = [entry.origins, entry.plain?.origins ?? []].map(Source.#owners);
    const listings = {
      story: isPlain && !isExact ? [] : this.#story(),
      papyrus: this.#papyrus(),
      assembly: this.#assembly(),
    };
    for (const [name, lines] of Object.entries(listings)) {
      byId(`${name}-part`).hidden = !lines.length;
      fill(byId(name), this.#blocks(lines)).scrollTop = 0;
    }
  }

  // The box and the line of Papyrus that an address names.
  find(name) {
    const line = /^@\d+$/.test(name) ? Number(name.slice(1)) : undefined;
    if (line) return { line, node: this.#ownersOf(this.#entry.source[line - 1]?.[1] ?? [])[0] };
    // An exact graph's nodes for the parts of one expression share a box.
    const isNode = this.#isPlain && !this.#entry.plain.origins.some(([box]) => box === name);
    return { node: (isNode && this.#ownersOf(this.#positionsOf(name))[0]) || name };
  }

  // What stands for it in the other view.
  counterpart(name) {
    const positions = this.#positionsOf(name);
    if (this.#isPlain) return positions.map(at => this.#nodes.get(at)?.[0]).find(Boolean);
    const line = this.#entry.source.findIndex(([, own]) => own.some(at => positions.includes(at))) + 1;
    return line ? `@${line}` : undefined;
  }

  select(node, line) {
    this.#selection = [node, line];
    const written = node?.split("@-")[0]; // of which a block is a part
    const [marked] = this.#lines.filter((element, at) => element.classList.toggle("marked", at + 1 === line));
    for (const listing of byId("text").querySelectorAll(".listing")) {
      const blocks = [...listing.children].filter(block =>
        block.classList.toggle("selected", block.nodes.includes(node) || block.nodes.includes(written)),
      );
      const chosen = listing.contains(marked ?? null) ? [marked] : blocks;
      const top = listing.scrollTop,
        bottom = top + listing.clientHeight;
      const isSeen = ({ offsetTop: start, offsetHeight: height }) =>
        Math.min(bottom, start + height) - Math.max(top, start) >= Math.min(height, 60);
      if (chosen.length && !chosen.some(isSeen)) listing.scrollTop = chosen[0].offsetTop - 38;
    }
  }

  static #owners(origins) {
    const owners = new Map();
    for (const [node, positions] of origins) {
      for (const position of positions) (owners.get(position) ?? owners.set(position, []).get(position)).push(node);
    }
    return owners;
  }

  // The boxes on show that have any of these instructions.
  #ownersOf(positions) {
    const owners = this.#isPlain ? this.#boxes : this.#nodes;
    return [...new Set(positions.flatMap(position => owners.get(position) ?? []))];
  }

  #positionsOf(name) {
    const { source, origins, plain } = this.#entry;
    if (/^@\d+$/.test(name)) return source[name.slice(1) - 1]?.[1] ?? [];
    return [...origins, ...(plain?.origins ?? [])].find(([node]) => node === name)?.[1] ?? [];
  }

  #story() {
    const boxes = new Map(this.#isPlain ? this.#entry.origins.map(([node, own]) => [node, this.#ownersOf(own)]) : []);
    return this.#entry.story
      .filter(([, text]) => text)
      .map(([node, text]) => [boxes.get(node) ?? (node ? [node] : []), this.#line(text, Source.STORY)]);
  }

  #papyrus() {
    const numbers = new Map(this.#entry.code.map(([position, , number]) => [position, number]));
    this.#lines = this.#entry.source.map(([text, positions], at) => {
      const element = this.#codeLine(text.trimStart(), Source.PAPYRUS, numbers.get(positions[0]), positions);
      // Out of the flow, so that a long line wraps under its own start, and is still copied with its indent.
      const indent = /^\s*/.exec(text)[0];
      element.firstChild.after(make("span", { className: "indent" }, indent));
      element.style.setProperty("--indent", `${indent.length}ch`);
      return Object.assign(element, { address: this.#isPlain && positions.length ? `@${at + 1}` : null });
    });
    return this.#lines.map((element, at) => [this.#ownersOf(this.#entry.source[at][1]), element]);
  }

  #assembly() {
    const { code } = this.#entry;
    return code.map(([position, text, number], at) => [
      this.#ownersOf([position ?? code[at + 1]?.[0]]),
      position === null
        ? this.#line(text, Source.ASSEMBLY)
        : this.#codeLine(text, Source.ASSEMBLY, number === code[at - 1]?.[2] ? null : number, [position]),
    ]);
  }

  // With the author's line number, and a link to each function that it calls.
  #codeLine(text, pattern, number, positions) {
    const element = this.#line(text, pattern),
      calls = (this.#entry.callees ??= new Map(this.#entry.calls));
    element.prepend(make("i", {}, `${number ?? ""}`));
    const callees = [...new Set(positions.toSorted((a, b) => a - b).map(at => this.pack.entries.get(calls.get(at))))];
    for (const callee of callees.filter(Boolean)) {
      const words = positions.filter(at => calls.has(at)).length > 1 ? callee.name : "open";
      element.append(make("a", { href: addressOf(callee.id), title: callee.title }, `${words} »`));
    }
    return element;
  }

  #line(text, pattern) {
    const isColoured = this.#entry.story.length < Source.MOST_COLOURED_LINES;
    return fill(make("p"), isColoured ? this.#coloured(text, pattern) : [text]);
  }

  // Neighbouring lines of the same boxes make one block.
  #blocks(lines) {
    const blocks = [];
    for (const [nodes, line] of lines) {
      if (blocks.at(-1)?.nodes.join("#") !== nodes.join("#")) {
        const onclick = event => {
          const isPlainClick = !event.target.closest("a") && getSelection().isCollapsed;
          const name = event.target.closest("p")?.address ?? nodes[0];
          if (name && isPlainClick) location.replace(addressOf(this.#entry.id, name));
        };
        blocks.push(make("div", { className: nodes.length ? "owned" : "", nodes, onclick }));
      }
      blocks.at(-1).append(line);
    }
    return blocks;
  }

  *#coloured(text, pattern) {
    let end = 0;
    for (const found of text.matchAll(pattern)) {
      yield text.slice(end, found.index);
      yield make("span", { className: Object.keys(found.groups).find(name => found.groups[name]) }, found[0]);
      end = found.index + found[0].length;
    }
    yield text.slice(end);
  }
}
