// Finds and ranks what a query matches. Case, accents, spacing and the shape of quotes and dashes do not count.

class Search {
  static LEAST_TEXT_QUERY = 2;
  static EXCERPT_LEAD = 14;
  static EXCERPT_LENGTH = 140;
  static #folded = new WeakMap(); // each entry's texts

  static fold(text) {
    const plain = /^[ -~]*$/.test(text)
      ? text
      : text
          .normalize("NFKD")
          .replace(/[\u0300-\u036f\u00ad]/g, "")
          .replace(/[‘’‚‛ʼ′]/g, "'")
          .replace(/[“”„‟«»]/g, '"')
          .replace(/[‐-―−]/g, "-");
    return plain
      .toLowerCase()
      .replace(/\\(?=")/g, "")
      .replace(/\s{2,}|[^\S ]/g, " ");
  }

  constructor(typed) {
    this.query = Search.fold(typed).trim();
    this.words = this.query.split(" ");
  }

  // One Chinese character is a word.
  get isForText() {
    return this.query.length >= Search.LEAST_TEXT_QUERY || this.query > "\x7f";
  }

  names(entries) {
    const closeness = name => (name === this.query) + name.startsWith(this.query) + name.includes(this.words.at(-1));
    return entries
      .filter(({ id, title }) => this.#hasEveryWord(Search.fold(`${title} ${id}`)))
      .map(entry => ({
        entry,

        rank: 2 * closeness(Search.fold(entry.name)) - entry.isGenerated,
      }))
      .sort((a, b) => b.rank - a.rank);
  }

  // What a reader sees, the closest first. A function's own comes before its copies in those that call it.
  spoken(entries) {
    return entries
      .flatMap(entry =>
        Search.#textsOf(entry).spoken.flatMap(([folded, whole], at) => {
          const closeness = this.#closeness(folded, whole);
          if (!closeness) return [];
          const [[node, , offset], speaker, text] = entry.words[at];
          const rank = 2 * closeness - Search.#isCopy(entry, node);
          return { entry, speaker, text, rank, node, offset };
        }),
      )
      .sort((a, b) => b.rank - a.rank);
  }

  // The other lines of each graph's story.
  code(entries) {
    const found = [];
    for (const entry of entries) {
      const { story, spoken } = Search.#textsOf(entry);
      if (!story.includes(this.query)) continue;
      const said = entry.words.filter((_, at) => this.#closeness(...spoken[at]));
      const shown = new Set(said.map(([[node, , offset]]) => `${writtenNode(node)}#${offset}`));
      const offsets = new Map();
      story.split("\n").forEach((folded, at) => {
        const [node, text] = entry.story[at],
          offset = offsets.get(node) ?? 0;
        offsets.set(node, offset + 1);
        if (at && folded.includes(this.query) && !shown.has(`${node}#${offset}`)) {
          const rank = -Search.#isCopy(entry, node);
          found.push({ entry, text, rank, node, offset });
        }
      });
    }
    return found.sort((a, b) => b.rank - a.rank);
  }

  papyrus(entries) {
    return entries.flatMap(entry => {
      const { source } = Search.#textsOf(entry);
      const lines = source.includes(this.query) ? source.split("\n") : [];
      return lines.flatMap((folded, at) =>
        folded.includes(this.query) ? { entry, text: entry.source[at][0], node: `@${at + 1}` } : [],
      );
    });
  }

  // What comes before the match, the match, and what follows.
  excerpt(whole) {
    const text = whole.replace(/\s+/g, " ").trim();
    let folded = "";
    const sources = []; // for each folded character, its index in the text
    for (const { 0: character, index } of text.matchAll(/\\"|./gsu)) {
      folded += Search.fold(character);
      while (sources.length < folded.length) sources.push(index);
    }
    const wanted = [this.query, ...this.words].find(each => folded.includes(each)) ?? "";
    const at = folded.indexOf(wanted),
      [start, end] = [sources[at] ?? 0, sources[at + wanted.length] ?? text.length];
    const before = [...text.slice(0, start)],
      isCut = before.length > 2 * Search.EXCERPT_LEAD;
    const lead = isCut ? `…${before.slice(-Search.EXCERPT_LEAD).join("")}` : before.join("");
    return [lead, text.slice(start, end), text.slice(end, end + Search.EXCERPT_LENGTH)];
  }

  static #isCopy(entry, node) {
    return Boolean(entry.script.name && node?.includes("/"));
  }

  static #textsOf(entry) {
    if (!Search.#folded.has(entry)) {
      Search.#folded.set(entry, {
        spoken: entry.words.map(([, speaker, text]) => [Search.fold(text).trim(), Search.fold(`${speaker}: ${text}`)]),
        story: entry.story.map(([, text]) => Search.fold(text)).join("\n"),
        source: entry.source.map(([text]) => Search.fold(text)).join("\n"),
      });
    }
    return Search.#folded.get(entry);
  }

  #hasEveryWord(folded) {
    return this.words.every(word => folded.includes(word));
  }

  #closeness(text, withSpeaker) {
    if (!this.#hasEveryWord(withSpeaker)) return 0;
    const at = text.indexOf(this.query);
    if (at < 0) return withSpeaker.includes(this.query) ? 2 : 1;
    return text === this.query ? 5 : /[\p{L}\d]/u.test(text[at - 1] ?? "") ? 3 : 4;
  }
}
