// The list of scripts and graphs, and the search through their names and text.

class Sidebar {
  static MOST_FOUND = 150;
  static LEAST_TEXT_QUERY = 2;

  #list = byId("list");
  #search = byId("search");
  #level = byId("level");
  #folders = new Map();
  #current;
  #turn = 0;

  constructor(pack) {
    this.pack = pack;
    for (const [level, words] of Object.entries(pack.levels)) {
      if (pack.counts[level]) this.#level.append(new Option(`${words} (${pack.counts[level]})`, level));
    }
    if (pack.headline && [...pack.entries.values()].some(entry => entry.showsText)) {
      this.#level.append(new Option("shows text", "text"));
    }
    this.#level.hidden = this.#level.length < 3;
    this.#search.oninput = this.#level.onchange = () => this.#refresh();
    this.#list.parentElement.onkeydown = event => this.#onKey(event);
    this.#refresh();
  }

  mark(entry, script) {
    this.#current = entry;
    const folder = this.#folders.get(script);
    if (folder) {
      folder.open = true;
      folder.ontoggle();
    }
    for (const link of this.#list.querySelectorAll("a")) {
      link.ariaCurrent = entry && link.entry === entry ? "page" : null;
    }
    (this.#list.querySelector("[aria-current]") ?? folder)?.scrollIntoView({ block: "nearest" });
  }

  #onKey(event) {
    if (event.target === this.#level) return;
    const stops = [this.#search, ...this.#list.querySelectorAll("summary, #list > a, [open] > a")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      stops[stops.indexOf(event.target) + step]?.focus();
    } else if (event.key === "Enter" && event.target === this.#search) {
      stops[1]?.click();
    }
  }

  #link(entry, name) {
    const ariaCurrent = entry === this.#current ? "page" : null;
    const properties = { href: addressOf(entry.id), title: entry.title, entry, ariaCurrent };
    const link = make("a", properties, this.pack.badge(entry.level), make("span", {}, name));
    link.classList.toggle("generated", entry.isGenerated);
    return link;
  }

  #folder(script, entries) {
    const links = () => entries.map(entry => this.#link(entry, entry.name));
    if (!script.name) return links();
    const summary = make(
      "summary",
      { title: script.name },
      make("span", {}, script.name),
      make("small", {}, `${entries.length}`),
    );
    const folder = make("details", {}, summary);
    folder.ontoggle = () => folder.children.length > 1 || fill(folder, [summary, ...links()]);
    summary.onclick = () => {
      if (!folder.open) location.hash = addressOf("", "", script.name);
    };
    folder.open = this.pack.scripts.length <= 2; // one script, and its init
    this.#folders.set(script, folder);
    return [folder];
  }

  async #refresh() {
    const turn = ++this.#turn,
      query = this.#search.value.trim().toLowerCase();
    const filter = this.#level.value;
    const isWanted = entry =>
      !filter || (!entry.isGenerated && (filter === "text" ? entry.showsText : entry.level === filter));
    this.#folders.clear();
    this.#list.scrollTop = 0;
    if (!query) {
      const isBare = script => !script.name && script.graphs.every(entry => entry.isGenerated);
      fill(
        this.#list,
        this.pack.scripts
          .toSorted((a, b) => isBare(a) - isBare(b))
          .flatMap(script => {
            const entries = script.graphs
              .filter(isWanted)
              .sort((a, b) => a.isGenerated - b.isGenerated || a.name.localeCompare(b.name));
            return entries.length ? this.#folder(script, entries) : [];
          }),
      );
      return this.mark(this.#current, this.#current?.script);
    }
    const wanted = [...this.pack.entries.values()].filter(isWanted),
      words = query.split(/\s+/);
    const named = wanted.filter(({ id, title }) => words.every(word => `${title} ${id}`.toLowerCase().includes(word)));
    const closeness = ({ name }) => (name.toLowerCase() === query) + name.toLowerCase().includes(words.at(-1));
    named.sort((a, b) => closeness(b) - closeness(a) || a.isGenerated - b.isGenerated);
    fill(
      this.#list,
      this.#group("name", named, entry => {
        const link = this.#link(entry, entry.name);
        link.classList.add("found");
        link.append(make("small", {}, entry.script.name));
        return link;
      }),
    );
    // One Chinese character is a word.
    if (query.length >= Sidebar.LEAST_TEXT_QUERY || query > "\x7f") {
      await this.pack.loadAll();
      if (turn !== this.#turn) return;
      this.#list.append(
        ...this.#group("line", this.#linesWith(query, wanted), ({ entry, node, text }) => {
          const start = Math.max(0, text.toLowerCase().indexOf(query) - 12);
          const excerpt = make("span", {}, (start ? "…" : "") + text.slice(start, start + 120).trim());
          return make(
            "a",
            { className: "found", href: addressOf(entry.id, node) },
            excerpt,
            make("small", {}, entry.title),
          );
        }),
      );
    }
    if (!this.#list.children.length) this.#list.append(make("p", {}, "Nothing found."));
  }

  #linesWith(query, entries) {
    return entries.flatMap(entry =>
      entry.story
        .filter(([node, text]) => node && text.toLowerCase().includes(query))
        .map(([node, text]) => ({ entry, node, text })),
    );
  }

  #group(noun, found, show) {
    if (!found.length) return [];
    const rest = found.length > Sidebar.MOST_FOUND ? [make("p", {}, "Type more to see the rest.")] : [];
    return [make("h2", {}, counted(found.length, noun)), ...found.slice(0, Sidebar.MOST_FOUND).map(show), ...rest];
  }
}
