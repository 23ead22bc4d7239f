// Plays graphs by the rules of runtime/step/story.py. tests/runtime/player_cases.json holds the two together.

// Besides its place, `here` may hold what a fault has left behind, all of which lasts for that instruction only:
// `done`, the operations of a `set` that have run; `barred`, edges to pass over; `isForced`, to offer every option.
class Player {
  #loops;

  // With `init` first, if the namespace has one.
  static start(story, start, seed = newSeed()) {
    const entry = story.entry(start),
      init = `${namespaceOf(start)}:init`;
    const hasInit = init !== entry.graph && story.graphs.has(init);
    const flags = [...story.variables].map(([flag, { start }]) => [flag, start]);
    return new Player(story, { here: hasInit ? story.entry(init) : null, upcoming: entry, flags, spent: [], seed });
  }

  constructor(story, { here, upcoming, flags, spent, seed }) {
    Object.assign(this, { story, here, upcoming, seed, flags: new Map(flags), spent: new Set(spent) });
    this.#loops = new LoopWatch(story);
    if (here) this.#loops.arrive(here);
  }

  // What the constructor takes.
  get state() {
    const { here, upcoming, flags, spent, seed } = this;
    return { here, upcoming, flags: [...flags], spent: [...spent], seed };
  }

  // Mulberry32, since a save has to hold the state of the draws.
  random() {
    let mixed = (this.seed = (this.seed + 0x6d2b79f5) | 0);
    mixed = Math.imul(mixed ^ (mixed >>> 15), mixed | 1);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), mixed | 61);
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  }

  // The next event, with the `position` that it happened at. "ready" comes between `init` and the graph.
  // After a "choice", "fault" or "end" the play stays where it is.
  step() {
    return this.#guarded(() => this.#step());
  }

  choose({ edge }) {
    return this.#guarded(() => (edge ? this.#take(edge) : this.#next({ event: "pass" })));
  }

  // The choice that the play stands at, under the flags as they now are.
  askAgain() {
    return this.#guarded(() => this.#offer(this.story.body(this.here)[this.here.at].args));
  }

  setFlag(flag, value) {
    applyOperation({ flag, value, op: value === undefined ? "unset" : "set" }, this.flags);
  }

  // Where the play would go on if it passed over a fault. A loop may have no such place.
  wayPast({ culprit: { edge, loop, isChoice, operation } }) {
    const { here } = this;
    if (loop) return LoopWatch.wayOut(this.story, loop);
    if (edge) return { ...here, barred: [...(here.barred ?? []), edge.key] };
    if (isChoice && !here.isForced) return { ...here, isForced: true };
    return operation === undefined ? Player.#after(here) : { ...here, done: operation + 1 };
  }

  skip(fault) {
    this.#loops.arrive((this.here = this.wayPast(fault)));
  }

  static #after({ graph, node, at, caller }) {
    return { graph, node, at: at + 1, caller };
  }

  #guarded(action) {
    const position = this.here;
    let happened;
    try {
      happened = action();
    } catch (error) {
      if (!(error instanceof Fault || error instanceof FlagError)) throw error;
      this.#loops.reset();
      happened = {
        event: "fault",
        fault: error instanceof Fault ? error : Fault.flagType(error, this.here, error.culprit),
      };
    }
    happened.position = position;
    return happened;
  }

  #step() {
    if (!this.here) return this.#finish();
    const { here, story, flags } = this,
      step = story.body(here)[here.at];
    if (!step) return this.#leave();
    const { op, args = {}, written } = step;
    this.#loops.count(op === "core:set" ? args.ops.length : 1);
    if (op === "label" || (step.when && !holds(step.when, flags))) return this.#next({ event: "pass" });
    switch (op) {
      case "core:end":
        return this.#finish();
      case "return":
        if (!here.caller) return this.#finish();
        this.here = Player.#after(here.caller);
        return { event: "return", written };
      case "call":
        return { ...this.#enter({ ...targetOf(here.graph, args.to), at: 0, caller: here }), written };
      case "core:jump":
      case "core:jump-if":
        return op === "core:jump" || holds(args.when, flags) ? this.#jump(args.to) : this.#next({ event: "pass" });
      case "core:choice":
        return this.#offer(args);
      case "core:set":
        this.#set(args.ops);
        return this.#next({ event: "set", written });
      case "core:say": {
        const [speaker, text] = [args.speaker, args.text].map(part => story.text(part, flags));
        this.#loops.show(here, () => JSON.stringify([this.seed, this.spent.size, ...flags]));
        return this.#next({ event: "say", speaker, text, voice: args.voice });
      }
    }
    if (!op.startsWith("core:") && !step.optional) throw Fault.unknownCommand(step, here);
    return this.#next({ event: op.startsWith("core:") ? "direction" : "skip", op, args, written });
  }

  #next(happened) {
    this.here = Player.#after(this.here);
    return happened;
  }

  #finish() {
    if (!this.upcoming) return { event: "end" };
    [this.here, this.upcoming] = [this.upcoming, null];
    this.#loops.reset();
    this.#loops.arrive(this.here);
    return { event: "ready" };
  }

  #jump(label) {
    const { graph, node, caller } = this.here;
    this.here = { graph, node, caller, at: this.story.body(this.here).findIndex(step => step.label === label) };
    this.#loops.arrive(this.here);
    return { event: "pass" };
  }

  #set(operations) {
    for (let operation = this.here.done ?? 0; operation < operations.length; operation++) {
      try {
        applyOperation(operations[operation], this.flags);
      } catch (error) {
        this.here = { ...this.here, done: operation };
        throw Object.assign(error, { culprit: { operation } });
      }
    }
  }

  #isLeft(edge) {
    return !this.spent.has(edge.key) && !this.here.barred?.includes(edge.key);
  }

  #isOpen(edge) {
    try {
      return !edge.when || holds(edge.when, this.flags);
    } catch (error) {
      throw Object.assign(error, { culprit: { edge } });
    }
  }

  #offer({ prompt, options }) {
    const { here, story, flags } = this,
      edges = story.edgesFrom(here);
    const shown = options.flatMap(option => {
      const edge = edges.find(({ id }) => id === option.edge);
      const isForced = here.isForced && !here.barred?.includes(edge?.key);
      if (edge && !isForced && !this.#isLeft(edge)) return [];
      const enabled = !edge || isForced || this.#isOpen(edge);
      if (!enabled && edge.unmet !== "disable") return [];
      return {
        text: story.text(option.text, flags),
        edge,
        enabled,
        hint: enabled ? null : story.text(edge.unmetText, flags),
      };
    });
    if (!shown.some(option => option.enabled)) throw Fault.noOption(here);
    this.#loops.reset();
    return { event: "choice", prompt: story.text(prompt, flags), options: shown };
  }

  #leave() {
    const edges = this.story.edgesFrom(this.here);
    this.#loops.count(1 + edges.length);
    const candidates = edges.filter(edge => this.#isLeft(edge) && this.#isOpen(edge));
    if (!candidates.length) return this.#finish();
    return this.#take(candidates.some(edge => "weight" in edge) ? this.#draw(candidates) : candidates[0]);
  }

  #draw(candidates) {
    const weights = candidates.map(edge => edge.weight ?? 1);
    const heaviest = weights.reduce((a, b) => Math.max(a, b));
    let sum = 0;
    const bounds = weights.map(weight => (sum += weight / heaviest));
    const roll = this.random() * sum;
    return candidates.find((_, at) => roll < bounds[at]) ?? candidates.at(-1);
  }

  #take(edge) {
    const entered = this.#enter({ ...targetOf(edge.graph, edge.to), at: 0, caller: this.here.caller }, edge);
    if (edge.once) this.spent.add(edge.key);
    return entered;
  }

  #enter(target, edge) {
    if (!this.story.has(target)) throw Fault.deadLink(this.here, target, edge);
    this.#loops.arrive((this.here = target));
    return { event: "enter", edge };
  }
}
