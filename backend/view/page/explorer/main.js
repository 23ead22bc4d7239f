// Ties the views together. The address says what is shown: #graph, #graph#node, #script=Name, or nothing for the map.
// A function as it was written is #graph#@, and in it #graph#@b2 is a box and #graph#@12 a line of its source.

class Page {
  #canvas = new Canvas();
  #shown; // a graph's entry, a script, or the pack
  #node;
  #isPlain = false; // the function on show is drawn as it was written
  #prefersPlain = false;
  #turn = 0;

  constructor(pack) {
    this.pack = pack;
    this.sidebar = new Sidebar(pack);
    this.source = new Source(pack);
    this.playing = new Playing(pack, here => this.#followPlay(here));
    byId("text-tab").onclick = () => this.#openTab(false);
    byId("play-tab").onclick = () => this.#openTab(true);
    byId("theme").onclick = () => {
      const style = document.documentElement.style;
      const isDark = style.colorScheme
        ? style.colorScheme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
      style.colorScheme = isDark ? "light" : "dark";
    };
    byId("plain-view").onclick = () => this.#switchView(true);
    byId("ported-view").onclick = () => this.#switchView(false);
    byId("wide").onclick = () => this.#widen(!byId("sidebar").hidden);
    byId("sheet").onclick = event => this.#onBoxClick(event);
    onhashchange = () => this.#route();
    onkeydown = event => this.#onKey(event);
    const isFresh = Boolean(pack.opening) && !location.href.includes("#"); // a bare # is the map
    if (isFresh) history.replaceState(null, "", addressOf(pack.opening));
    const plays = isFresh && pack.plays;
    this.#markTab(plays);
    this.#route().then(() => plays && this.playing.start(pack.opening));
  }

  get #entry() {
    return this.#shown?.id && this.#shown;
  }

  get #isPlaying() {
    return !byId("play").hidden;
  }

  async #route() {
    const turn = ++this.#turn;
    const [name, node] = location.hash
      .slice(1)
      .split("#")
      .map(part => {
        try {
          return decodeURIComponent(part);
        } catch {
          return part;
        }
      });
    const entry = this.pack.find(name);
    const script =
      entry?.script ?? this.pack.scripts.find(each => `script=${each.name}`.toLowerCase() === name.toLowerCase());
    if (script) await this.pack.load(script);
    if (turn !== this.#turn) return;
    this.#show(entry ?? script ?? this.pack, node);
    if (name && !script) byId("note").textContent = `There is no graph ${name} in this page.`;
    await this.#keepPlayInStep();
  }

  #show(subject, node) {
    if (node && subject.plain && subject.drawing) this.#prefersPlain = node.startsWith("@");
    const isPlain = Boolean(subject.plain) && (this.#prefersPlain || !subject.drawing);
    if (isPlain && subject.drawing && !node) history.replaceState(null, "", addressOf(subject.id, "@"));
    if (subject !== this.#shown || isPlain !== this.#isPlain) {
      this.#shown = subject;
      document.body.classList.toggle("plain", (this.#isPlain = isPlain));
      const entry = this.#entry;
      byId("panel").hidden = !entry;
      if (isPlain && subject.drawing) this.#markTab(false); // only the ported graph plays
      this.#describe();
      this.sidebar.mark(entry, entry?.script ?? subject);
      this.#canvas.show(isPlain ? subject.plain.drawing : (subject.drawing ?? subject.map), !entry);
      if (entry) this.source.show(entry, isPlain);
    }
    this.#node = node;
    this.#select();
  }

  #select() {
    const { node, line } = this.#entry ? this.source.find(this.#node) : { node: this.#node };
    this.#canvas.select(node, line);
    if (this.#entry) this.source.select(node, line);
  }

  // What is selected stays so, as nearly as the other view has it.
  #switchView(isPlain) {
    if (!this.#entry?.plain || !this.#entry.drawing || isPlain === this.#isPlain) return;
    this.#prefersPlain = isPlain;
    const node = this.source.counterpart(this.#node) ?? (isPlain ? "@" : "");
    history.pushState(null, "", addressOf(this.#entry.id, node));
    this.#show(this.#entry, node);
    this.#light();
  }

  #describe() {
    const { pack } = this,
      entry = this.#entry,
      packName = byId("home").textContent;
    const script = entry?.script.name,
      name = this.#shown.name ?? packName;
    document.title = this.#shown === pack ? packName : `${entry?.title ?? name} · ${packName}`;
    fill(byId("name"), [script && make("a", { href: addressOf("", "", script) }, `${script} › `), name]);
    fill(byId("status"), [entry && pack.badge(entry.level, ` ${pack.levels[entry.level]}`)]);
    byId("views").hidden = !(entry?.plain && entry.drawing);
    byId("plain-view").ariaPressed = this.#isPlain;
    byId("ported-view").ariaPressed = !this.#isPlain;
    fill(byId("facts"), entry ? this.#graphFacts(entry) : this.#mapFacts(this.#shown));
  }

  #graphFacts({ id, blockers, leadsTo, comesFrom }) {
    const row = (words, links) =>
      links.length && fill(make("div"), [words, ...links.map(([text, href]) => make("a", { href }, text))]);
    const named = ids =>
      ids
        .map(other => this.pack.entries.get(other))
        .filter(other => other && !other.isGenerated)
        .map(other => [other.script === this.#entry.script ? other.name : other.title, addressOf(other.id)]);
    return [
      row(
        "Because it",
        (this.#isPlain ? [] : blockers).map(([node, what, line]) => [what + (line ? ` (line ${line})` : ""), addressOf(id, node)]),
      ),
      row("Leads to", named(leadsTo)),
      row("Comes from", named(comesFrom)),
    ];
  }

  #mapFacts({ headline, counts, graphs }) {
    const entries = graphs ?? [...this.pack.entries.values()];
    const scripts = new Set(entries.map(entry => entry.script.name).filter(Boolean)).size;
    const parts = [(scripts > 1 ? `${counted(scripts, "script")}, ` : "") + counted(entries.length, "graph")];
    for (const [level, words] of Object.entries(this.pack.levels)) {
      if (counts[level]) parts.push(this.pack.badge(level, ` ${words}: ${counts[level].toLocaleString("en")}`));
    }
    return [headline && make("div", { id: "headline" }, headline), make("div", {}, ...parts)];
  }

  // Picking a node of the graph on show is not worth a place in the browser's history.
  #onBoxClick(event) {
    const line = event.target.closest(".listed")?.listed;
    const box = event.target.closest(".node[href], .stub[href]");
    if (!(line || box) || !this.#entry || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const href = line ? new URL(addressOf(this.#entry.id, `@${line}`), location).href : box.href;
    if (href === location.href) this.#route();
    else location.replace(href);
  }

  #widen(isWide) {
    byId("sidebar").hidden = byId("wide").ariaPressed = isWide;
  }

  #markTab(isPlay) {
    for (const [name, isOpen] of [
      ["text", !isPlay],
      ["play", isPlay],
    ]) {
      byId(name).hidden = !isOpen;
      byId(`${name}-tab`).ariaSelected = isOpen;
    }
  }

  async #openTab(isPlay) {
    if (!this.#entry) return;
    if (isPlay) this.#switchView(false);
    this.#markTab(isPlay);
    await this.#keepPlayInStep();
    if (isPlay) this.playing.focus();
    else this.#select();
  }

  async #keepPlayInStep() {
    if (this.#entry && this.#isPlaying) await this.playing.offer(this.#entry.id);
    this.#light();
  }

  async #followPlay({ graph, node }) {
    const entry = this.pack.entries.get(graph),
      turn = ++this.#turn;
    await this.pack.load(entry.script);
    if (turn !== this.#turn) return;
    history.replaceState(null, "", addressOf(graph));
    this.#prefersPlain = false;
    this.#markTab(true);
    this.#show(entry);
    this.#light();
    this.#canvas.reveal(node);
  }

  #light() {
    if (!this.#entry) return;
    const { nodes, edges, current } = this.playing.trailIn(this.#entry.id);
    this.#canvas.light(nodes, edges, current);
  }

  #onKey(event) {
    if (event.key === "Escape") return byId("canvas").focus();
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select"))
      return;
    const buttons = {
      "+": "zoom-in",
      "=": "zoom-in",
      "-": "zoom-out",
      0: "fit",
      p: "play-tab",
      s: this.#isPlain ? "ported-view" : "plain-view",
      t: "text-tab",
      w: "wide",
    };
    if (this.#isPlaying && this.#entry && this.playing.onKey(event)) return event.preventDefault();
    const button = byId(buttons[event.key]);
    if (event.key === "/") {
      this.#widen(false);
      byId("search").focus();
      byId("search").select();
    }
    if (button || event.key === "/") event.preventDefault();
    button?.click();
  }
}

Pack.open().then(pack => new Page(pack));
