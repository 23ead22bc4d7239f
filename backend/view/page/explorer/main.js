// Ties the views together, and shows what the address names.

class Page {
  static KEYS = { "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit", p: "play-tab", t: "text-tab", w: "wide" };

  #shown; // a graph's entry, a script, or the pack
  #locator; // of the graph on show
  #focus = {};
  #prefersPlain = false;
  #turn = 0;

  constructor(pack, tools) {
    this.pack = pack;
    this.visits = new Visits(
      () => this.#memory,
      memory => this.#route(memory),
    );
    this.panes = new Panes();
    this.canvas = new Canvas(hash => this.visits.replace(hash));
    this.sidebar = new Sidebar(pack, hash => this.visits.push(hash));
    this.facts = new Facts(pack);
    this.source = new Source(pack, hash => this.visits.replace(hash));
    this.playing = new Playing(pack, here => this.#followPlay(here));
    this.tools = new StoryTools(this.playing, tools);
    byId("text-tab").onclick = () => this.#openTab(false);
    byId("play-tab").onclick = () => this.#openTab(true);
    byId("plain-view").onclick = () => this.#switchView(true);
    byId("ported-view").onclick = () => this.#switchView(false);
    addEventListener("click", event => this.#onClick(event));
    onkeydown = event => this.#onKey(event);
    const isFresh = Boolean(pack.opening) && !location.href.includes("#"); // a bare # is the map
    if (isFresh) this.visits.rename(addressOf(pack.opening));
    const plays = isFresh && pack.plays,
      { memory } = this.visits;
    if (memory) this.panes.settings = memory.settings;
    this.panes.isPlay = plays;
    this.#route(memory).then(() => plays && this.playing.start(pack.opening));
  }

  get #entry() {
    return this.#locator?.entry;
  }

  get #isPlain() {
    return Boolean(this.#locator?.isPlain);
  }

  get #memory() {
    const { panes, canvas, sidebar, facts, source } = this;
    return {
      subject: this.#shown?.id ?? this.#shown?.name,
      prefersPlain: this.#prefersPlain,
      isPlay: panes.isPlay,
      isBrowsing: panes.isBrowsing,
      settings: panes.settings,
      view: canvas.memory,
      list: sidebar.memory,
      facts: facts.memory,
      text: source.memory,
    };
  }

  // `memory` is of how this visit was left, if the user has come back to it.
  async #route(memory) {
    const turn = ++this.#turn,
      address = new Address(location.hash);
    const entry = this.pack.find(address.name),
      script = entry?.script ?? this.pack.findScript(address.script);
    if (script) await this.pack.load(script);
    if (turn !== this.#turn) return;
    const subject = entry ?? script ?? this.pack;
    const isReturn = Boolean(memory) && memory.subject === (subject.id ?? subject.name); // and was not left while it loaded
    if (isReturn) {
      this.#prefersPlain = memory.prefersPlain;
      Object.assign(this.panes, { isPlay: memory.isPlay, isBrowsing: memory.isBrowsing });
    }
    this.#show(subject, address);
    if (address.name && !script) {
      this.#say(`There is no ${address.script ? `script ${address.script}` : `graph ${address.name}`} in this page.`);
    }
    if (isReturn) this.#restore(memory);
    else this.#showMarkedLine();
    await this.#keepPlayInStep();
  }

  #restore({ view, list, facts, text }) {
    this.facts.restore(facts);
    this.canvas.restore(view);
    if (this.#entry) this.source.restore(text);
    this.sidebar.restore(list);
  }

  #show(subject, address) {
    const hasBoth = Boolean(subject.plain && subject.drawing);
    if (hasBoth) this.#prefersPlain = address.isPlain ?? this.#prefersPlain;
    const isPlain = Boolean(subject.plain) && (this.#prefersPlain || !subject.drawing);
    if (isPlain && hasBoth) {
      if (!address.node) this.visits.rename(addressOf(subject.id, "@"));
      this.panes.isPlay = false; // only the ported graph plays
    }
    if (subject !== this.#shown || isPlain !== this.#isPlain) this.#draw(subject, isPlain);
    this.#focus = this.#locator?.focus(address) ?? {};
    this.#select();
  }

  #draw(subject, isPlain) {
    const entry = subject.id ? subject : undefined;
    [this.#shown, this.#locator] = [subject, entry && new Locator(this.pack, entry, isPlain)];
    document.body.classList.toggle("plain", isPlain);
    document.body.classList.toggle("on-map", !entry);
    byId("panel").hidden = byId("panel-grip").hidden = !entry;
    this.#describe();
    this.tools.offer(entry?.level ? entry.id : null);
    this.sidebar.mark(entry, entry?.script ?? subject);
    if (entry) this.source.show(this.#locator);
    this.canvas.show(this.#layout, !entry);
  }

  get #layout() {
    return this.#isPlain ? this.#shown.plain.drawing : (this.#shown.drawing ?? this.#shown.map);
  }

  #select() {
    const focus = this.#focus;
    this.canvas.select(focus, () => this.#spelled(focus));
    if (this.#entry) this.source.select(focus);
    this.facts.mark(location.hash);
    const isLeftOut = focus.node && !this.canvas.drawing.selected;
    const lacking = focus.missing && `There is no ${focus.missing} in this graph.`;
    this.#say(
      lacking ||
        (isLeftOut ? `${focus.node} is not drawn: ${this.#layout.note || "see its text"}.` : this.#layout.note),
    );
  }

  #spelled({ home = this.#entry, line, positions, storyLine }) {
    const text = (line ? home.source[line - 1][0] : this.#entry.story[storyLine][1]).trim();
    if (!positions) return { text };
    const number = Locator.authorsLine(home, positions[0]);
    const caption = number === null ? home.name : `line ${number} of ${home.name}`;
    const href =
      home === this.#entry && line ? Address.ofSourceLine(home.id, line) : Address.ofInstruction(home.id, positions[0]);
    return { text, caption, href };
  }

  #showMarkedLine() {
    if (this.#focus.storyLine === undefined && !this.#focus.line) return;
    if (this.panes.isPlay) {
      this.panes.isPlay = false;
      this.#select();
    }
    this.source.showMarked();
  }

  #say(words) {
    byId("note").textContent = words;
  }

  // What is selected stays so, as nearly as the other view has it.
  async #switchView(isPlain) {
    if (!this.#entry?.plain || !this.#entry.drawing || isPlain === this.#isPlain) return;
    const arrival = this.visits.push(this.#locator.counterpart(this.#focus));
    this.#prefersPlain = isPlain; // once the old view is remembered, and before the new one is drawn
    await arrival;
  }

  #describe() {
    const { pack } = this,
      entry = this.#entry,
      packName = byId("home").textContent;
    const script = entry?.script.name,
      name = this.#shown.name ?? packName;
    document.title = this.#shown === pack ? packName : `${entry?.title ?? name} · ${packName}`;
    fill(byId("name"), [script && make("a", { href: addressOf("", "", script) }, `${script} › `), name]);
    fill(byId("status"), [entry && levelBadge(pack, entry.level, ` ${pack.levels[entry.level]}`)]);
    byId("views").hidden = !(entry?.plain && entry.drawing);
    byId("plain-view").ariaPressed = this.#isPlain;
    byId("ported-view").ariaPressed = !this.#isPlain;
    if (entry) this.facts.showGraph(entry, this.#isPlain);
    else this.facts.showMap(this.#shown);
  }

  // Picking a node of the graph on show is not worth a place in the browser's history. Any jump is.
  #onClick(event) {
    if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    const { target } = event,
      link = target.closest("a[href^='#']");
    const jump = target.closest(".selected > .leading, .opening")?.address;
    const line = target.closest("#sheet .listed")?.listed;
    if (!(jump || line || link)) return;
    event.preventDefault();
    const hash = jump ?? (line ? Address.ofSourceLine(this.#entry.id, line) : link.getAttribute("href"));
    const isPick =
      line || (this.#entry && link.matches(".box.node")) || (hash === location.hash && !link.matches(".stub"));
    if (isPick && !jump) this.visits.replace(hash);
    else this.visits.push(hash);
    this.panes.isBrowsing = false;
    if (Panes.NARROW.matches) this.facts.fold();
  }

  async #openTab(isPlay) {
    if (!this.#entry) return;
    if (isPlay) await this.#switchView(false);
    this.panes.isPlay = isPlay;
    await this.#keepPlayInStep();
    if (isPlay) this.playing.focus();
    else this.#select();
  }

  async #keepPlayInStep() {
    if (this.#entry && this.panes.isPlay) await this.playing.offer(this.#entry.id);
    this.#light();
  }

  async #followPlay({ graph, node }) {
    const entry = this.pack.entries.get(graph),
      turn = ++this.#turn;
    await this.pack.load(entry.script);
    if (turn !== this.#turn) return;
    this.visits.rename(addressOf(graph));
    this.#prefersPlain = false;
    Object.assign(this.panes, { isPlay: true, isBrowsing: false });
    this.#show(entry, new Address(location.hash));
    this.#light();
    this.canvas.reveal(node);
  }

  #light() {
    if (!this.#entry) return;
    const { nodes, edges, current } = this.playing.trailIn(this.#entry.id);
    this.canvas.drawing.light(nodes, edges, current);
  }

  #onKey(event) {
    if (event.key === "Escape") {
      this.panes.isBrowsing = false;
      return byId("canvas").focus();
    }
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input:not([type=checkbox]), select"))
      return;
    if (this.panes.isPlay && this.#entry && this.playing.onKey(event)) return event.preventDefault();
    const button = byId({ ...Page.KEYS, s: this.#isPlain ? "ported-view" : "plain-view" }[event.key]);
    if (event.key === "/") {
      this.panes.showList();
      byId("search").focus();
      byId("search").select();
    }
    if (button || event.key === "/") event.preventDefault();
    button?.click();
  }
}

Promise.all([Pack.open(), unpack("tools")]).then(([pack, tools]) => new Page(pack, tools));
