// What stands above the diagram: a map's figures, or why a graph needs a provider and what it is linked with.

class Facts {
  static MOST_AT_FIRST = 6;
  static LETTERS_AT_FIRST = 125;
  static OVERRIDES = "Child scripts' own versions of the functions that this one calls";
  static OVERRIDDEN = "Calls of the parent script's function that this one overrides";

  #element = byId("facts");
  #groups = [];
  #open; // the name of the group that is listed in full

  constructor(pack) {
    this.pack = pack;
  }

  get memory() {
    return { open: this.#open, scroll: this.#element.querySelector(".open ul")?.scrollTop };
  }

  restore({ open, scroll }) {
    if (!this.#groups.length) return;
    this.#list(open);
    this.#element.querySelector(".open ul")?.scrollTo(0, scroll);
  }

  fold() {
    if (this.#open) this.#list();
  }

  showMap({ headline, counts, graphs }) {
    const entries = graphs ?? [...this.pack.entries.values()];
    const scripts = new Set(entries.map(entry => entry.script.name).filter(Boolean)).size;
    const parts = [(scripts > 1 ? `${counted(scripts, "script")}, ` : "") + counted(entries.length, "graph")];
    for (const [level, words] of Object.entries(this.pack.levels)) {
      if (counts[level]) parts.push(levelBadge(this.pack, level, ` ${words}: ${counts[level].toLocaleString("en")}`));
    }
    [this.#groups, this.#open] = [[], undefined];
    fill(this.#element, [
      headline && make("div", { id: "headline" }, headline),
      make("div", { id: "figures" }, ...parts),
    ]);
  }

  showGraph(entry, isPlain) {
    const links = (pairs, isCaller) => pairs.flatMap(link => this.#link(entry, link, isCaller));
    const byName = (a, b) => a.isForeign - b.isForeign || a.text.localeCompare(b.text);
    this.#groups = [
      { name: "reasons", title: "Reasons", items: entry.reasons.map(reason => this.#reason(entry, reason, isPlain)) },
      { name: "callees", title: "Leads to", items: links(entry.leadsTo, false) },
      { name: "callers", title: "Comes from", items: links(entry.comesFrom, true).sort(byName) },
      { name: "overrides", title: "May lead to", hint: Facts.OVERRIDES, items: links(entry.mayLeadTo, false) },
      {
        name: "overridden",
        title: "May come from",
        hint: Facts.OVERRIDDEN,
        items: links(entry.mayComeFrom, true).sort(byName),
      },
    ].filter(({ items }) => items.length);
    this.#list();
  }

  // Shows which of the reasons is in focus.
  mark(hash) {
    for (const link of this.#element.querySelectorAll("#reasons a"))
      link.ariaCurrent = link.hash === hash ? "true" : null;
  }

  #reason(entry, { what, spot: [node, , offset], times, line, origin, cause }, isPlain) {
    const home = this.pack.entries.get(origin?.[0]),
      culprit = this.pack.entries.get(cause);
    const elsewhere = home && home !== entry && home.name;
    const where = [line !== null && `line ${line}`, elsewhere && `${line === null ? "in" : "of"} ${elsewhere}`].filter(
      Boolean,
    );
    const note = [where.join(" "), times > 1 && `${times.toLocaleString("en")} times`].filter(Boolean).join(", ");
    const href = isPlain && home ? Address.ofInstruction(...origin) : Address.ofStoryLine(entry.id, node, offset);
    return { text: what, note, href, onward: culprit && make("a", { href: addressOf(cause) }, `${culprit.name} »`) };
  }

  // A caller opens at its call.
  #link(entry, [id, times, place], isCaller) {
    const other = this.pack.entries.get(id);
    if (!other || other.isGenerated) return [];
    const isForeign = other.script !== entry.script;
    const note = [other === entry && "itself", times > 1 && counted(times, "call")].filter(Boolean).join(", ");
    const call = typeof place === "number" ? Address.ofInstruction(id, place) : addressOf(id, place);
    const href = isCaller || other === entry ? call : addressOf(id);
    return { text: isForeign ? other.title : other.name, note, href, times, isForeign };
  }

  #list(open) {
    this.#open = open;
    fill(
      this.#element,
      this.#groups.map(group => this.#group(group)),
    );
    this.mark(location.hash);
  }

  #group({ name, title, hint = "", items }) {
    const isOpen = name === this.#open,
      shown = isOpen ? items : Facts.#firstFew(items);
    const onclick = () => {
      this.#list(isOpen ? undefined : name);
      byId(name).firstChild.focus();
    };
    const calls = items.reduce((sum, { times = 0 }) => sum + times, 0),
      rest = items.length - shown.length;
    const count = make("small", {}, items.length.toLocaleString("en"));
    const rows = shown.map(({ text, note, href, onward }) =>
      make("li", {}, make("a", { href }, text, note && make("small", {}, ` (${note})`)), onward && " ", onward),
    );
    const more =
      rest && make("li", {}, make("button", { className: "more", onclick }, `${rest.toLocaleString("en")} more`));
    const total =
      isOpen && calls > items.length && make("li", { className: "total" }, `${counted(calls, "call")} in all`);
    return make(
      "div",
      { id: name, className: isOpen ? "fact open" : "fact" },
      make("button", { ariaExpanded: isOpen, title: hint, onclick }, `${title} `, count),
      fill(make("ul"), [total, ...rows, more]),
    );
  }

  static #firstFew(items) {
    let letters = 0;
    const fits = ({ text, note }, at) => (letters += text.length + note.length) <= Facts.LETTERS_AT_FIRST || !at;
    const few = items.slice(0, Facts.MOST_AT_FIRST).filter(fits);
    return few.length + 1 === items.length ? items : few;
  }
}
