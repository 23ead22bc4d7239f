// Works out what an address marks in each view of a graph. That is its *focus*, any part of which may be missing:
//   node, step       the box, and the instruction in it
//   storyLine        an index into the graph's story
//   home             the function whose Papyrus and assembly go with it: another's, for an inlined instruction
//   line, positions  there, the line of Papyrus and the instructions
//   missing          what the address names and the graph lacks, in words

class Locator {
  #nodes; // the graph's nodes that have each instruction
  #boxes; // likewise, the boxes of the function as it was written

  constructor(pack, entry, isPlain) {
    Object.assign(this, { pack, entry, isPlain });
    [this.#nodes, this.#boxes] = [entry.origins, entry.plain?.origins ?? []].map(Locator.#owners);
  }

  // Of the Papyrus, counted from 1. An instruction that the source has no word for goes with others of its line.
  static lineOf(entry, position) {
    const having = wanted => entry.source.findIndex(([, positions]) => positions.some(at => wanted.includes(at))) + 1;
    const number = Locator.authorsLine(entry, position) ?? NaN;
    return having([position]) || having(entry.code.filter(line => line[2] === number).map(([at]) => at)) || undefined;
  }

  static authorsLine(entry, position) {
    return entry.code.find(([at]) => at === position)?.[2];
  }

  static #owners(origins) {
    const owners = new Map();
    for (const [node, positions] of origins) {
      for (const position of positions) (owners.get(position) ?? owners.set(position, []).get(position)).push(node);
    }
    return owners;
  }

  // The boxes on show that have any of these instructions.
  ownersOf(positions) {
    const owners = this.isPlain ? this.#boxes : this.#nodes;
    return [...new Set(positions.flatMap(position => owners.get(position) ?? []))];
  }

  focus({ node, offset, line, position }) {
    const isCode = this.entry.code.length > 0;
    if (isCode && line !== undefined) return this.#atSourceLine(line);
    if (isCode && position !== undefined) return this.#atInstruction(position);
    if (node === "@" && this.isPlain) return {};
    if (node && !this.#has(node)) return { missing: `node ${node}` };
    if (offset) return this.#atStoryLine(node, offset);
    return node ? { node: this.#boxFor(node) } : {};
  }

  // The address of the same thing in the other view, as nearly as that has it.
  counterpart({ node, home = this.entry, positions = this.#positionsOf(node), line }) {
    if (!this.isPlain) {
      line ??= positions.map(at => Locator.lineOf(home, at)).find(Boolean);
      return line ? Address.ofSourceLine(home.id, line) : addressOf(this.entry.id, "@");
    }
    const reason = positions.map(at => this.#reasonAt(at)).find(Boolean);
    if (reason) return Address.ofStoryLine(this.entry.id, reason.spot[0], reason.spot[2]);
    return addressOf(this.entry.id, positions.map(at => this.#nodes.get(at)?.[0]).find(Boolean));
  }

  #atSourceLine(line) {
    const positions = this.entry.source[line - 1]?.[1];
    return positions ? { node: this.ownersOf(positions)[0], line, positions } : { missing: `line ${line}` };
  }

  #atInstruction(position) {
    const { entry } = this;
    if (!entry.code.some(([at]) => at === position)) return { missing: `instruction ${position}` };
    const reason = !this.isPlain && this.#reasonAt(position);
    if (reason) return this.#atStoryLine(reason.spot[0], reason.spot[2]);
    const callee = entry.calls.find(([at]) => at === position)?.[1];
    return { node: this.ownersOf([position])[0], line: Locator.lineOf(entry, position), positions: [position], callee };
  }

  #atStoryLine(node, offset) {
    const { story, reasons, words } = this.entry,
      written = writtenNode(node);
    const own = story.flatMap(([owner], at) => (owner === node || owner === (written || null) ? [at] : []));
    const storyLine = /^\d+$/.test(offset) ? own[offset] : undefined;
    if (storyLine === undefined)
      return { node: this.#boxFor(node), missing: `line ${offset} under ${node || "the heading"}` };
    const isHere = spot => spot[0] === node && spot[2] === Number(offset);
    const reason = reasons.find(({ spot }) => isHere(spot));
    const focus = {
      node: this.#boxFor(node),
      step: (reason?.spot ?? words.find(([spot]) => isHere(spot))?.[0])?.[1],
      storyLine,
    };
    if (!reason?.origin) return focus;
    const [id, position] = reason.origin,
      home = this.pack.entries.get(id);
    return { ...focus, home, line: Locator.lineOf(home, position), positions: [position] };
  }

  #reasonAt(position) {
    return this.entry.reasons.find(({ origin }) => origin?.[0] === this.entry.id && origin[1] === position);
  }

  #has(node) {
    const { story, drawing, plain } = this.entry;
    const boxes = (this.isPlain ? plain.drawing : drawing).boxes;
    return story.some(([owner]) => owner === node) || boxes.some(box => box.kind === "node" && box.place[1] === node);
  }

  // An exact graph's nodes for the parts of one expression share a box.
  #boxFor(node) {
    const isShared = this.isPlain && !this.entry.plain.origins.some(([box]) => box === node);
    return (isShared && this.ownersOf(this.#positionsOf(node))[0]) || node;
  }

  #positionsOf(name) {
    const { origins, plain } = this.entry;
    return (
      ((this.isPlain && plain.origins.find(([box]) => box === name)) || origins.find(([node]) => node === name))?.[1] ??
      []
    );
  }
}
