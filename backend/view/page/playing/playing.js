// The Play tab: a session's lines, options and flags.

function richText(text) {
  if (!Array.isArray(text)) return plainText(text);
  const runs = text.map(run => make("span", { className: `${run.bold ? "bold" : ""} ${run.color ?? ""}` }, run.text));
  return fill(make("span"), runs);
}

// Whatever is not true, false, a number or in quotes is a string as typed, and nothing is no value.
function parseFlag(typed) {
  try {
    const value = JSON.parse(/^(true|false)$/i.test(typed) ? typed.toLowerCase() : typed);
    return ["boolean", "string"].includes(typeof value) || Number.isFinite(value) ? value : typed;
  } catch {
    return typed || undefined;
  }
}

// The author's flags that a graph uses, and the graphs that it leads to or calls.
function usedBy(graph) {
  const steps = Object.values(graph.nodes).flatMap(node => node.body),
    calls = steps.filter(step => step.op === "call").map(step => step.args);
  const flags = new Set(),
    waiting = [...graph.edges, ...steps.map(step => (/^core:(set|jump-if|say|choice)$/.test(step.op) ? step : step.when))];
  for (const part of waiting) {
    if (typeof part?.flag === "string" && !part.flag.includes(":@-")) flags.add(part.flag);
    if (part && typeof part === "object") for (const inner of Object.values(part)) waiting.push(inner);
  }
  return { flags, graphs: [...graph.edges, ...calls].map(({ to }) => splitTarget(graph.id, to)[0]) };
}

class Playing {
  static MOST_LINES = 400;
  static MOST_FLAGS = 400;

  session;
  #graphs;
  #flags;

  // `onMove` is told whenever the session has changed.
  constructor(pack, onMove) {
    this.pack = pack;
    this.onMove = onMove;
    byId("back").onclick = () => this.#replay(this.session.moves.slice(0, -1), this.session.draws);
    byId("restart").onclick = () => this.#replay(this.session.openingMoves);
    byId("directions").onchange = () => this.#render();
  }

  // The graph on show.
  async offer(start) {
    this.story ??= await unpack("story");
    this.#graphs ??= new Map(this.story.graphs.map(graph => [graph.id, graph]));
    if (this.session?.start === start || this.session?.visited.has(start)) return;
    const reached = new Set([start]),
      flags = new Set();
    for (const id of reached) {
      const used = this.#graphs.has(id) && usedBy(this.#graphs.get(id));
      for (const other of used.graphs ?? []) reached.add(other);
      for (const flag of used.flags ?? []) flags.add(flag);
    }
    this.#flags = [...flags];
    this.session = new Session(this.#graphs, start, [], [], this.story.startingValues);
    this.#render();
  }

  async start(id) {
    await this.offer(id);
    this.#go();
  }

  // The nodes and the positions of the edges that the play has been through, and where it is.
  trailIn(id) {
    const { visited, taken, here } = this.session ?? {};
    const edges = this.#graphs?.get(id).edges.flatMap((edge, at) => (taken?.has(edge) ? [at] : []));
    return { nodes: visited?.get(id) ?? new Set(), edges: new Set(edges), current: here?.graph === id ? here.node : null };
  }

  // Whether the key was the play's.
  onKey({ key }) {
    const button = byId({ b: "back", r: "restart" }[key]) ?? byId("options").querySelectorAll("button")[key - 1];
    button?.click();
    return Boolean(button);
  }

  focus() {
    (byId("options").querySelector("button:enabled") ?? byId("restart")).focus({ preventScroll: true });
  }

  #replay(moves, draws) {
    this.session = new Session(this.#graphs, this.session.start, moves, draws, this.story.startingValues);
    this.#moved();
    this.focus();
  }

  #go(option) {
    this.session.make({ option, byNode: byId("by-node").checked });
    this.#moved();
    this.focus();
  }

  #moved() {
    this.#render();
    this.onMove(this.session.here);
  }

  #setFlag(flag, typed) {
    const move = { flag, value: parseFlag(typed.trim()) };
    if (this.session.isOver) return this.#replay([...this.session.openingMoves, move]);
    this.session.make(move);
    this.#moved();
  }

  #render() {
    const { transcript, firstNew, moves, isOver } = this.session,
      hasDirections = byId("directions").checked;
    const shown = [...transcript.entries()].filter(([, line]) => hasDirections || !line.op).slice(-Playing.MOST_LINES);
    const lines = shown.flatMap(([at, line]) =>
      this.#paragraphs(line).map(element => {
        element.classList.toggle("past", at < firstNew);
        return element;
      }),
    );
    fill(byId("transcript"), lines);
    fill(byId("options"), this.#question(this.session.pause));
    byId("stage").scrollTop = byId("stage").scrollHeight;
    byId("back").disabled = !moves.length;
    byId("flags-hint").textContent = isOver ? "Change one to start again with it" : "Type to change one";
    this.#renderFlags();
  }

  #prompt(text) {
    return plainText(text) ? [make("p", { className: "prompt" }, richText(text))] : [];
  }

  #paragraphs({ event, speaker, text, prompt, op, args }) {
    if (event === "picked") return [...this.#prompt(prompt), make("p", { className: "picked" }, richText(text))];
    if (event === "say") {
      return [
        make("p", {}, plainText(speaker) && make("span", { className: "speaker" }, richText(speaker)), richText(text)),
      ];
    }
    const values = Object.values(args).map(value => (typeof value === "string" ? value : JSON.stringify(value)));
    const words = [event === "skip" ? `skipped ${op}` : op.replace("core:", ""), ...values];
    return [make("p", { className: "direction" }, words.join(" "))];
  }

  #question({ event, prompt, options, fault }) {
    const button = (number, text, onclick) =>
      make("button", { onclick }, make("kbd", {}, `${number}`), make("span", {}, text));
    if (event === "end") return [make("p", { className: "closing" }, "■ The end.")];
    if (event === "fault") return [make("p", { className: "closing fault" }, `${fault.message} (${fault.code})`)];
    if (event !== "choice") {
      const words = event === "ready" ? `Start ${this.pack.entries.get(this.session.start).name}` : "Continue";
      return [button(1, words, () => this.#go())];
    }
    return [
      ...this.#prompt(prompt),
      ...options.map(({ text, enabled, hint }, at) => {
        const element = button(at + 1, richText(text), () => this.#go(at));
        element.disabled = !enabled;
        if (!enabled) element.append(make("small", {}, richText(hint ?? this.story.unmetText)));
        return element;
      }),
    ];
  }

  // The fields are kept from move to move, so that one being typed in keeps the focus.
  #renderFlags() {
    const {
        player: { flags },
        flagsBefore,
        pause,
        start,
      } = this.session,
      list = byId("flags");
    if (list.flags !== this.#flags) {
      list.flags = this.#flags;
      const rows = this.#flags.slice(0, Playing.MOST_FLAGS).map(flag => {
        const onchange = event => this.#setFlag(flag, event.target.value);
        const name = namespaceOf(flag) === namespaceOf(start) ? flag.slice(flag.indexOf(":") + 1) : flag;
        return make("label", { flag }, name, make("input", { placeholder: "unset", spellcheck: false, onchange }));
      });
      const rest = this.#flags.length - rows.length;
      fill(list, [
        ...rows,
        rest && `${counted(rest, "more flag")} not shown`,
        !rows.length && "None is used from here on.",
      ]);
    }
    for (const row of list.children) {
      row.control.value = JSON.stringify(flags.get(row.flag)) ?? "";
      row.classList.toggle("changed", pause.event !== "ready" && flags.get(row.flag) !== flagsBefore.get(row.flag));
    }
  }
}
