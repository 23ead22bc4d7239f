// Plays graphs by the rules of runtime/player.py. tests/runtime/player_cases.json holds the two together.

const MAX_SILENT_STEPS = 2_000_000;
const RETURNED = Symbol("returned");

const namespaceOf = id => id.slice(0, id.indexOf(":"));

function plainText(text) {
  return Array.isArray(text) ? text.map(run => run.text).join("") : (text?.key ?? text ?? "");
}

function splitTarget(graphId, target) {
  const mark = target.lastIndexOf("#");
  return [mark > 0 ? target.slice(0, mark) : graphId, target.slice(mark + 1)];
}

class Player {
  #spent = new Set();
  #leaving = new Map();
  #silentSteps = 0;

  constructor(graphs, random, startingValues = []) {
    this.flags = new Map(startingValues);
    this.graphs = graphs;
    this.random = random;
  }

  // Yields events, and "ready" between init and the graph. Answer a "choice" with the position of an enabled
  // option, or with nothing to be asked again under the flags as they then are.
  *play(graphId) {
    const init = `${namespaceOf(graphId)}:init`;
    if (init !== graphId && this.graphs.has(init)) yield* this.#run(init);
    yield { event: "ready" };
    yield* this.#run(graphId);
  }

  *#run(graphId) {
    this.#silentSteps = 0;
    yield* this.#runFrom(graphId, this.graphs.get(graphId).entry);
  }

  // Returns whether it stopped at a `return`.
  *#runFrom(graphId, node) {
    let graph = this.graphs.get(graphId);
    for (;;) {
      yield { event: "enter", graph: graph.id, node };
      const edge = yield* this.#visit(graph, node);
      if (!edge || edge === RETURNED) return edge === RETURNED;
      if (edge.once) this.#spent.add(edge);
      yield { event: "take", edge };
      [graphId, node] = splitTarget(graph.id, edge.to);
      graph = this.graphs.get(graphId);
      if (!graph || !Object.hasOwn(graph.nodes, node)) {
        throw new Fault("PLAY_DEAD_LINK", `The edge leads to ${graphId}#${node}, which is not in the files given.`);
      }
    }
  }

  *#visit(graph, node) {
    if (!this.#leaving.has(graph))
      this.#leaving.set(
        graph,
        Map.groupBy(graph.edges, edge => edge.from),
      );
    const body = graph.nodes[node].body,
      edges = this.#leaving.get(graph).get(node) ?? [];
    this.#tick(1 + edges.length);
    let labels;
    for (let at = 0; at < body.length; at++) {
      const { op, args = {}, optional } = body[at];
      this.#tick(op === "core:set" ? args.ops.length : 1);
      if (op === "label" || !this.#isOpen(body[at])) continue;
      if (op === "core:end") return null;
      if (op === "return") return RETURNED;
      if (op === "call") {
        if (!(yield* this.#runFrom(...splitTarget(graph.id, args.to)))) return null;
        yield { event: "enter", graph: graph.id, node };
      } else if (op === "core:jump" || op === "core:jump-if") {
        labels ??= new Map(body.map((step, position) => [step.label, position]));
        if (op === "core:jump" || holds(args.when, this.flags)) at = labels.get(args.to) - 1;
      } else if (op === "core:choice") {
        const edge = yield* this.#choose(args, edges);
        if (edge) return edge;
      } else if (op === "core:set") {
        for (const operation of args.ops) applyOperation(operation, this.flags);
      } else if (op === "core:say") {
        this.#silentSteps = 0;
        yield { event: "say", ...args, speaker: filled(args.speaker, this.flags), text: filled(args.text, this.flags) };
      } else if (op.startsWith("core:") || optional) {
        yield { event: op.startsWith("core:") ? "direction" : "skip", op, args };
      } else {
        throw new Fault("SCRIPT_UNKNOWN_COMMAND", `Nobody provides ${op}, which this node requires.`);
      }
    }
    return this.#follow(edges);
  }

  #tick(steps) {
    this.#silentSteps += steps;
    if (this.#silentSteps > MAX_SILENT_STEPS) {
      throw new Fault("PLAY_SILENT_LOOP", "The story loops without showing anything.");
    }
  }

  #isOpen(edge) {
    return !edge?.when || holds(edge.when, this.flags);
  }

  *#choose({ prompt, options }, edges) {
    for (;;) {
      const shown = options
        .map(({ text, edge }) => ({ text: filled(text, this.flags), edge: edges.find(each => each.id === edge) }))
        .map(option => ({ ...option, enabled: this.#isOpen(option.edge) }))
        .map(option => ({ ...option, hint: filled(option.edge?.unmetText, this.flags) }))
        .filter(({ edge, enabled }) => !this.#spent.has(edge) && (enabled || edge.unmet === "disable"));
      if (!shown.some(option => option.enabled)) throw new Fault("PLAY_NO_OPTION", "The choice has no option to pick.");
      this.#silentSteps = 0;
      const chosen = yield { event: "choice", prompt: filled(prompt, this.flags), options: shown };
      if (chosen !== undefined) return shown[chosen].edge;
    }
  }

  #follow(edges) {
    const candidates = edges.filter(edge => !this.#spent.has(edge) && this.#isOpen(edge));
    if (!candidates.some(edge => "weight" in edge)) return candidates[0];
    const weights = candidates.map(edge => edge.weight ?? 1);
    const heaviest = weights.reduce((a, b) => Math.max(a, b));
    let sum = 0;
    const bounds = weights.map(weight => (sum += weight / heaviest));
    const roll = this.random() * sum;
    return candidates.find((_, at) => roll < bounds[at]) ?? candidates.at(-1);
  }
}

// A play that stops wherever the reader has a say. It is wholly given by its moves and its random numbers, so a
// step back is a new session with one move fewer.
class Session {
  static MOST_LINES_AT_ONCE = 200;
  static MOST_DIRECTIONS = 5000;

  moves = [];
  transcript = [];
  visited = new Map(); // graph id -> nodes
  taken = new Set();
  #events;

  constructor(graphs, start, moves = [], draws = [], startingValues = []) {
    let drawn = 0;
    this.start = start;
    this.draws = draws;
    this.player = new Player(graphs, () => (draws[drawn++] ??= Math.random()), startingValues);
    this.#events = this.player.play(start);
    this.#advance({});
    for (const move of moves) this.make(move);
  }

  get isOver() {
    return this.pause.event === "end" || this.pause.event === "fault";
  }

  // The flags that were changed before the reader set off.
  get openingMoves() {
    const first = this.moves.findIndex(move => !move.flag);
    return first < 0 ? this.moves : this.moves.slice(0, first);
  }

  // A move is {flag, value}, or {byNode, option} to go on.
  make(move) {
    this.moves.push(move);
    if (move.flag) {
      applyOperation({ ...move, op: move.value === undefined ? "unset" : "set" }, this.player.flags);
      if (this.pause.event === "choice") this.#advance({});
      return;
    }
    if (this.pause.event === "choice") {
      this.transcript.push({ event: "picked", prompt: this.pause.prompt, text: this.pause.options[move.option].text });
    }
    this.#advance(move);
  }

  #advance({ option, byNode }) {
    this.flagsBefore = new Map(this.player.flags);
    this.firstNew = this.transcript.length;
    try {
      for (let lines = 0; lines < Session.MOST_LINES_AT_ONCE; option = undefined) {
        const { value: happened = { event: "end" } } = this.#events.next(option);
        const event = (this.pause = happened).event;
        if (event === "ready") {
          this.visited.clear();
          this.taken.clear();
          this.here = { graph: this.start, node: this.player.graphs.get(this.start).entry };
        } else if (event === "enter") {
          this.here = happened;
          this.visited.set(happened.graph, (this.visited.get(happened.graph) ?? new Set()).add(happened.node));
        } else if (event === "take") {
          this.taken.add(happened.edge);
        } else if (event === "say") {
          this.transcript.push(happened);
          lines++;
        } else if (happened.op && this.transcript.length - this.firstNew < Session.MOST_DIRECTIONS) {
          this.transcript.push(happened);
        }
        if (["ready", "choice", "end"].includes(event) || (byNode && event === "enter")) return;
      }
    } catch (fault) {
      if (!(fault instanceof Fault)) throw fault;
      this.pause = { event: "fault", fault };
    }
  }
}
