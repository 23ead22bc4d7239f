// The Play tab: a session's lines and options. A play lasts until its user starts another, also through a reload.

class Playing {
  static MOST_LINES = 400;

  session;
  #replaced; // the session before a restart, which a step back returns to
  #story;
  #shown; // the id of the graph on show
  #notice;
  #store = new Store("sessionStorage", "play");
  #options = new OptionList(byId("options"));
  #markUnread = offerMore(byId("stage"), byId("unread"));
  #flags = new FlagList(
    (flag, value) => this.#setFlag(flag, value),
    flag => this.#forget(flag),
  );

  // `onMove` is told where the play is, whenever that should be shown.
  constructor(pack, onMove) {
    this.pack = pack;
    this.onMove = onMove;
    byId("back").onclick = () => this.#stepBack();
    byId("restart").onclick = () => this.#begin(this.session.start, this.session.keptMoves);
    byId("start-here").onclick = () => this.start(this.#shown);
    byId("to-play").onclick = () => this.#moved();
    byId("directions").onchange = () => this.session && this.#render();
  }

  // The graph on show. It takes the place of a play only if that has not begun.
  async offer(id) {
    this.#shown = id;
    await this.#load();
    if (id !== this.#shown) return;
    if (!this.session || (this.session.start !== id && !this.session.moves.length && !this.#replaced)) {
      this.session = new Session(this.#story, id);
      this.#render();
    }
    this.#offerOthers();
  }

  async start(id) {
    await this.#load();
    const isWaiting = this.session?.start === id && this.session.pause.event === "ready";
    if (!isWaiting) this.#begin(id);
    if (this.session.pause.event === "ready") this.#go({});
  }

  // The play so far, if it is of that graph.
  async show(id) {
    await this.#load();
    if (this.session?.start === id && this.session.pause.event !== "ready") this.#moved();
    else await this.start(id);
  }

  // The nodes and the positions of the edges that the play has been through, and where it is.
  trailIn(id) {
    const { visited, taken, here } = this.session ?? {};
    return {
      nodes: visited?.get(id) ?? new Set(),
      edges: taken?.get(id) ?? new Set(),
      current: here?.graph === id ? here.node : null,
    };
  }

  // Returns whether the key was the play's.
  onKey(event) {
    const button = byId({ b: "back", r: "restart" }[event.key]),
      step = byId("options").contains(event.target) && { ArrowDown: 1, ArrowUp: -1 }[event.key];
    button?.click();
    if (step) this.#options.moveFocus(step);
    return Boolean(button || step) || this.#options.onKey(event);
  }

  // An option that is out of sight must not be picked by Enter.
  focus() {
    const first = byId("options").querySelector("button:enabled"),
      isSeen = first && first.getBoundingClientRect().top < byId("stage").getBoundingClientRect().bottom;
    (isSeen ? first : byId("stage")).focus({ preventScroll: true });
  }

  async #load() {
    const story = await loadStory();
    if (this.#story) return;
    this.#story = story;
    const { start, seed, moves } = this.#store.read("session") ?? {};
    if (!story.graphs.has(start)) return;
    this.session = new Session(story, start, seed, moves);
    if (!this.session.isWhole) this.#notice = "The story has changed. Your moves were made again as far as here.";
    this.#render();
  }

  #begin(start, moves) {
    if (this.session?.moves.length > this.session?.openingMoves.length) this.#replaced = this.session;
    this.session = new Session(this.#story, start, newSeed(), moves);
    this.#moved();
  }

  #stepBack() {
    const { moves, openingMoves } = this.session;
    if (!this.#replaced || moves.length > openingMoves.length) return this.#replay(moves.slice(0, -1));
    [this.session, this.#replaced] = [this.#replaced, null];
    this.#moved();
  }

  #replay(moves) {
    this.session = new Session(this.#story, this.session.start, this.session.seed, moves);
    this.#moved();
  }

  #go(move) {
    this.session.make({ ...move, byNode: byId("by-node").checked });
    this.#moved();
  }

  #setFlag(flag, value) {
    this.session.make({ flag, value });
    this.#keep();
    this.#renderQuestion();
  }

  // A play that has set off with the value goes on with it.
  #forget(flag) {
    const { moves, openingMoves } = this.session;
    if (moves.length === openingMoves.length) return this.#replay(moves.filter(move => move.flag !== flag));
    for (const move of openingMoves) move.isForgotten ||= move.flag === flag;
    this.#keep();
    this.#renderQuestion();
  }

  #moved() {
    this.#notice = null;
    this.#shown = this.session.here.graph;
    this.#keep();
    this.#render();
    // The tab may only now be opened, and nothing in it can be scrolled or focused before.
    Promise.resolve(this.onMove(this.session.here)).then(() => (this.#scrollToNews(), this.focus()));
  }

  #keep() {
    const { start, seed, moves } = this.session;
    this.#store.write("session", { start, seed, moves });
  }

  #render() {
    const { transcript, firstNew } = this.session,
      hasDirections = byId("directions").checked;
    const shown = [...transcript.entries()].filter(([, line]) => hasDirections || !(line.op || line.written));
    const firstShown = shown.findLastIndex(([at]) => at < firstNew) + 1 - Playing.MOST_LINES;
    const lines = shown
      .slice(Math.max(0, firstShown))
      .flatMap(([at, line]) =>
        this.#paragraphs(line).map(element => (element.classList.toggle("past", at < firstNew), element)),
      );
    fill(byId("transcript"), lines);
    this.#renderQuestion();
    this.#offerOthers();
    this.#scrollToNews();
  }

  #renderQuestion() {
    const { pause, moves } = this.session,
      [options, heading] = this.#question(pause);
    this.#options.show(options, [this.#notice && make("p", { className: "closing" }, this.#notice), ...heading]);
    byId("back").disabled = !moves.length && !this.#replaced;
    byId("restart").disabled = false;
    this.#flags.show(this.session);
    this.#markUnread();
  }

  #offerOthers() {
    const { start, here } = this.session,
      entry = this.pack.entries.get(this.#shown);
    byId("start-here").hidden = !entry || entry.id === start;
    byId("start-here").textContent = `Start ${entry?.name} instead`;
    byId("to-play").hidden = this.#shown === here.graph;
    byId("elsewhere").hidden = byId("start-here").hidden && byId("to-play").hidden;
  }

  // To the end, but never past the first line that is new.
  #scrollToNews() {
    const stage = byId("stage"),
      first = byId("transcript").querySelector(":scope > :not(.past)") ?? byId("options");
    stage.scrollTop =
      (first.previousElementSibling?.matches(".picked") ? first.previousElementSibling : first).offsetTop - 8;
    this.#markUnread();
  }

  #prompt(text) {
    return plainText(text) ? [make("p", { className: "prompt", dir: "auto" }, richText(text))] : [];
  }

  #paragraphs({ event, speaker, text, prompt, op, args, written, fault }) {
    const paragraph = (className, ...parts) => make("p", { className, dir: "auto" }, ...parts);
    if (event === "picked") return [...this.#prompt(prompt), paragraph("picked", richText(text))];
    if (event === "skipped") return [paragraph("direction skipped", `skipped: ${fault.message}`)];
    if (event === "say") {
      return [
        paragraph("", plainText(speaker) && make("span", { className: "speaker" }, richText(speaker)), richText(text)),
      ];
    }
    const values = () => Object.values(args).map(value => (typeof value === "string" ? value : JSON.stringify(value)));
    const words = written ?? [op.replace("core:", ""), ...values()].join(" ");
    return [paragraph("direction", event === "skip" && "skipped ", words)];
  }

  // The options, and what stands above them.
  #question({ event, prompt, options, fault }) {
    const going = (text, move = {}) => ({ text, onPick: () => this.#go(move) });
    if (event === "end") return [[], [make("p", { className: "closing" }, "■ The end.")]];
    if (event === "ready") return [[going(`Start ${this.pack.entries.get(this.session.start).name}`)], []];
    if (event === "choice") {
      const picks = options.map((option, at) => ({
        ...option,
        ...going(option.text, { option: at, name: Session.nameOf(option) }),
      }));
      return [picks, this.#prompt(prompt)];
    }
    if (event !== "fault") return [[going("Continue")], []];
    const { graph, node } = this.session.here,
      link = make("a", { href: addressOf(graph, node) }, "Show the node");
    const skip = this.session.player.wayPast(fault) ? [going(skippingWords(fault), { isSkip: true })] : [];
    const again =
      fault.code === "SCRIPT_UNKNOWN_COMMAND" || fault.code === "PLAY_DEAD_LINK"
        ? []
        : [going("Try again, with the flags as they are now")];
    return [[...skip, ...again], [diagnosticCard(fault, link)]];
  }
}
