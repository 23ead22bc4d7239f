// The graphs that playable.py has packed, indexed for play.
// A position is {graph, node, at, caller}: an instruction, and the position of the `call` that led there.

const namespaceOf = id => id.slice(0, id.indexOf(":"));
const localName = id => id.slice(id.indexOf(":") + 1);
const writtenNode = node => node.split("@-")[0] || node; // of which a block is a part

function targetOf(graph, to) {
  const mark = to.lastIndexOf("#");
  return { graph: mark > 0 ? to.slice(0, mark) : graph, node: to.slice(mark + 1) };
}

function framesOf(position) {
  return position ? [position, ...framesOf(position.caller)] : [];
}

class Story {
  #leaving = new Map();

  constructor({ graphs, variables = [], gameFlags = [], texts = {} }) {
    this.graphs = new Map(graphs.map(graph => [graph.id, graph]));
    this.variables = new Map(variables); // the declared flags, each with its {start, bounds}
    this.gameFlags = new Set(gameFlags);
    this.texts = texts;
  }

  // Of a graph, or of `graph#node`.
  entry(start) {
    const [graph, node] = start.split("#");
    return { graph, node: node || this.graphs.get(graph).entry, at: 0 };
  }

  has({ graph, node }) {
    return Object.hasOwn(this.graphs.get(graph)?.nodes ?? {}, node);
  }

  body({ graph, node }) {
    return this.graphs.get(graph).nodes[node].body;
  }

  // Each edge gets its `position` in the graph, and a `key` that outlasts an edit of other edges.
  edgesFrom({ graph, node }) {
    if (!this.#leaving.has(graph)) {
      const twins = new Map();
      const edges = this.graphs.get(graph).edges.map((edge, position) => {
        const name = `${graph} ${edge.id ?? `${edge.from} ${edge.to}`}`;
        twins.set(name, (twins.get(name) ?? 0) + 1);
        return { ...edge, graph, position, key: `${name} ${twins.get(name)}` };
      });
      this.#leaving.set(
        graph,
        Map.groupBy(edges, edge => edge.from),
      );
    }
    return this.#leaving.get(graph).get(node) ?? [];
  }

  // A text with its values filled in, or looked up if it is a key.
  text(text, flags) {
    return text?.key ? (this.texts[text.key] ?? text.key) : filled(text, flags);
  }

  // The author's flags that a graph uses, and then those of the graphs that it leads to or calls.
  flagsFrom(start) {
    const reached = new Set([start]),
      flags = new Set();
    for (const id of reached) {
      const { nodes = {}, edges = [] } = this.graphs.get(id) ?? {};
      const steps = Object.values(nodes).flatMap(node => node.body);
      const calls = steps.filter(step => step.op === "call").map(step => step.args);
      for (const { to } of [...edges, ...calls]) reached.add(targetOf(id, to).graph);
      const parts = [
        ...steps.map(step => (/^core:(set|jump-if|say|choice)$/.test(step.op) ? step : step.when)),
        ...edges,
      ];
      for (const part of parts) {
        if (typeof part?.flag === "string" && !part.flag.includes(":@-")) flags.add(part.flag);
        if (part && typeof part === "object") for (const inner of Object.values(part)) parts.push(inner);
      }
    }
    return [...flags];
  }

  // False only if no choice and no end can be reached from there, whatever the flags.
  canStop(position) {
    const waiting = framesOf(position).map(frame => ({ ...frame, isCalled: Boolean(frame.caller) })),
      seen = new Set();
    for (const { graph, node, isCalled } of waiting) {
      const here = { graph, node },
        key = `${graph} ${node} ${isCalled}`;
      if (seen.has(key)) continue;
      seen.add(key);
      if (!this.has(here)) return true;
      const body = this.body(here),
        edges = this.edgesFrom(here);
      if (body.some(({ op }) => op === "core:choice" || op === "core:end" || (op === "return" && !isCalled)))
        return true;
      const goesOn =
        edges.some(edge => !edge.when && !edge.once) || body.some(step => step.op === "return" && !step.when);
      if (!goesOn) return true;
      for (const edge of edges) waiting.push({ ...targetOf(graph, edge.to), isCalled });
      for (const { op, args } of body) if (op === "call") waiting.push({ ...targetOf(graph, args.to), isCalled: true });
    }
    return false;
  }
}
