// A graph's .story text and the assembly that it came from, each line tied to its node.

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
  static MOST_COLOURED_LINES = 5000;

  #listings = [byId("story"), byId("assembly")];

  constructor(pack) {
    this.pack = pack;
  }

  show(entry) {
    const isColoured = entry.story.length < Source.MOST_COLOURED_LINES;
    const line = (text, pattern) => fill(make("p"), isColoured ? this.#coloured(text, pattern) : [text]);
    const story = entry.story
      .filter(([, text]) => text)
      .map(([node, text]) => [node ? [node] : [], line(text, Source.STORY)]);

    const owners = new Map(),
      calls = new Map(entry.calls);
    for (const [node, positions] of entry.origins) {
      for (const position of positions) (owners.get(position) ?? owners.set(position, []).get(position)).push(node);
    }
    const assembly = entry.code.map(([position, text, number], at) => {
      const element = line(text, Source.ASSEMBLY),
        callee = this.pack.entries.get(calls.get(position));
      if (position !== null)
        element.prepend(make("i", {}, `${number === entry.code[at - 1]?.[2] ? "" : (number ?? "")}`));
      if (callee) element.append(make("a", { href: addressOf(callee.id), title: callee.title }, "open »"));
      return [owners.get(position ?? entry.code[at + 1]?.[0]) ?? [], element];
    });
    byId("assembly-part").hidden = !assembly.length;
    [story, assembly].forEach((lines, at) => {
      fill(this.#listings[at], this.#blocks(entry, lines)).scrollTop = 0;
    });
  }

  select(node) {
    const written = node?.split("@-")[0]; // of which a block is a part
    for (const listing of this.#listings) {
      const chosen = [...listing.children].filter(block =>
        block.classList.toggle("selected", block.nodes.includes(node) || block.nodes.includes(written)),
      );
      const top = listing.scrollTop,
        bottom = top + listing.clientHeight;
      const isSeen = ({ offsetTop: start, offsetHeight: height }) =>
        Math.min(bottom, start + height) - Math.max(top, start) >= Math.min(height, 60);
      if (chosen.length && !chosen.some(isSeen)) listing.scrollTop = chosen[0].offsetTop - 38;
    }
  }

  // Neighbouring lines of the same nodes make one block.
  #blocks(entry, lines) {
    const blocks = [];
    for (const [nodes, line] of lines) {
      if (blocks.at(-1)?.nodes.join("#") !== nodes.join("#")) {
        const onclick = event => {
          const isPlainClick = !event.target.closest("a") && getSelection().isCollapsed;
          if (nodes.length && isPlainClick) location.replace(addressOf(entry.id, nodes[0]));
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
