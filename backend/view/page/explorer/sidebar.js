// The list of scripts and graphs, and of what a search finds.

function levelBadge(pack, level, words = "") {
  return level && make("i", { className: `level ${level}`, title: pack.levels[level] }, words);
}

class Sidebar {
  static FIRST_FOUND = 8; // of each kind, so that no kind hides the next
  static MORE_FOUND = 200;

  #list = byId("list");
  #search = byId("search");
  #level = byId("level");
  #folders = new Map();
  #lengths = {}; // how many are shown, of the kinds that have been asked for more
  #current;
  #turn = 0;

  // `onOpenScript` is given the address of a script whose folder the user opens.
  constructor(pack, onOpenScript) {
    Object.assign(this, { pack, onOpenScript });
    for (const [level, words] of Object.entries(pack.levels)) {
      if (pack.counts[level]) this.#level.append(new Option(`${words} (${pack.counts[level]})`, level));
    }
    if (pack.headline && [...pack.entries.values()].some(entry => entry.showsText)) {
      this.#level.append(new Option("shows text", "text"));
    }
    this.#level.hidden = this.#level.length < 3;
    this.#search.oninput = this.#level.onchange = () => {
      this.#lengths = {};
      this.#refresh();
    };
    byId("finder").onkeydown = event => this.#onKey(event);
    this.#refresh();
  }

  get memory() {
    const open = [...this.#folders].filter(([, folder]) => folder.open).map(([script]) => script.name);
    const asked = { query: this.#search.value, level: this.#level.value, lengths: { ...this.#lengths } };
    return { asked, open, scroll: this.#list.scrollTop };
  }

  async restore({ asked, open, scroll }) {
    if (JSON.stringify(asked) !== JSON.stringify(this.memory.asked)) {
      this.#search.value = asked.query;
      this.#level.value = asked.level;
      this.#lengths = { ...asked.lengths };
      if (!(await this.#refresh())) return;
    }
    for (const [script, folder] of this.#folders) this.#setOpen(folder, open.includes(script.name));
    this.#list.scrollTop = scroll;
  }

  mark(entry, script) {
    this.#current = entry;
    const folder = this.#folders.get(script);
    if (folder) this.#setOpen(folder, true);
    for (const link of this.#list.querySelectorAll("a")) {
      link.ariaCurrent = entry && link.entry === entry ? "page" : null;
    }
    if (this.#search.value) return; // what was found stays where it is
    (this.#list.querySelector("[aria-current]") ?? folder?.firstChild)?.scrollIntoView({ block: "nearest" });
  }

  #setOpen(folder, isOpen) {
    folder.open = isOpen;
    if (isOpen) folder.ontoggle();
  }

  #onKey(event) {
    if (event.target === this.#level) return;
    const stops = [this.#search, ...this.#list.querySelectorAll("summary, #list > a, [open] > a, button")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Enter" && event.target === this.#search) {
      this.searching.then(() => this.#list.querySelector("summary, a")?.click());
    }
  }

  #link(entry) {
    const ariaCurrent = entry === this.#current ? "page" : null;
    const properties = { href: addressOf(entry.id), title: entry.title, entry, ariaCurrent };
    const link = make("a", properties, levelBadge(this.pack, entry.level), make("span", {}, entry.name));
    link.classList.toggle("generated", entry.isGenerated);
    return link;
  }

  #folder(script, entries) {
    const links = () => entries.map(entry => this.#link(entry));
    if (!script.name) return links();
    const summary = make(
      "summary",
      { title: script.name },
      make("span", {}, script.name),
      make("small", {}, `${entries.length}`),
    );
    const folder = make("details", {}, summary);
    folder.ontoggle = () => folder.children.length > 1 || folder.append(...links());
    summary.onclick = () => {
      if (!folder.open) this.onOpenScript(addressOf("", "", script.name));
    };
    folder.open = this.pack.scripts.length <= 2; // one script, and its init
    this.#folders.set(script, folder);
    return [folder];
  }

  // Resolves to false if it is overtaken by a later one.
  #refresh() {
    const turn = ++this.#turn,
      search = new Search(this.#search.value),
      level = this.#level.value;
    // Every script has a GotoState, which needs a provider.
    const isWanted = entry =>
      !level || (!entry.isGenerated && (level === "text" ? entry.showsText : entry.level === level));
    this.#folders.clear();
    this.#list.scrollTop = 0;
    if (!search.query) this.#listAll(isWanted);
    const listed = search.query && this.#listFound(search, [...this.pack.entries.values()].filter(isWanted), turn);
    return (this.searching = Promise.resolve(listed).then(() => turn === this.#turn));
  }

  #listAll(isWanted) {
    const isBare = script => !script.name && script.graphs.every(entry => entry.isGenerated);
    const inOrder = (a, b) => a.isGenerated - b.isGenerated || a.name.localeCompare(b.name);
    const items = this.pack.scripts
      .toSorted((a, b) => isBare(a) - isBare(b))
      .flatMap(script => {
        const entries = script.graphs.filter(isWanted).sort(inOrder);
        return entries.length ? this.#folder(script, entries) : [];
      });
    fill(this.#list, items);
    this.mark(this.#current, this.#current?.script);
  }

  async #listFound(search, entries, turn) {
    const named = ({ entry }) => {
      const link = this.#link(entry);
      link.classList.add("found");
      link.append(make("small", {}, entry.script.name));
      return link;
    };
    const quoted = className => found => {
      const [before, match, after] = search.excerpt(found.text);
      const where = [found.speaker, found.entry.title].filter(Boolean).join(" · ");
      const excerpt = make("span", {}, before, make("mark", {}, match), after);
      const href = Address.ofStoryLine(found.entry.id, found.node, found.offset);
      return make("a", { className: `found ${className}`, href }, excerpt, make("small", {}, where));
    };
    fill(this.#list, this.#group("Names", search.names(entries), named));
    if (search.isForText) {
      await this.pack.loadAll();
      if (turn !== this.#turn) return;
      this.#list.append(
        ...this.#group("Lines and buttons", search.spoken(entries), quoted("spoken")),
        ...this.#group("Story code", search.code(entries), quoted("coded")),
        ...this.#group("Papyrus", search.papyrus(entries), quoted("coded")),
      );
    }
    if (!this.#list.children.length) this.#list.append(make("p", {}, "Nothing found."));
  }

  #group(kind, found, show) {
    if (!found.length) return [];
    const from = start => {
      const end = this.#lengths[kind] ?? Sidebar.FIRST_FOUND,
        rest = found.length - end;
      const onclick = ({ target }) => {
        this.#lengths[kind] = end + Sidebar.MORE_FOUND;
        const more = from(end);
        target.replaceWith(...more);
        more[0].focus();
      };
      const button =
        rest > 0 ? [make("button", { className: "more", onclick }, `${rest.toLocaleString("en")} more`)] : [];
      return [...found.slice(start, end).map(show), ...button];
    };
    return [make("h2", {}, `${kind} `, make("small", {}, found.length.toLocaleString("en"))), ...from(0)];
  }
}
