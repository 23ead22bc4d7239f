// Notices that a play goes round for ever, with or without showing lines.

class LoopWatch {
  static MOST_SILENT_STEPS = 2_000_000;
  static TRAIL = 200;
  static MOST_LAPS = 500; // past one line, after which even a loop that counts is reported

  #silentSteps = 0;
  #trail = []; // the latest arrivals
  #arrivals = 0;
  #lines = new Map(); // those shown since the last choice

  constructor(story) {
    this.story = story;
  }

  // The reader has had a say, so what comes next may differ.
  reset() {
    this.#silentSteps = 0;
    this.#lines.clear();
  }

  count(steps) {
    this.#silentSteps += steps;
    if (this.#silentSteps > LoopWatch.MOST_SILENT_STEPS)
      throw Fault.silentLoop(this.#trail.slice(-LoopWatch.TRAIL / 2));
  }

  // At the start of a node or at a label, one of which is on every loop.
  arrive(position) {
    this.#arrivals++;
    if (this.#trail.push(position) > 2 * LoopWatch.TRAIL) this.#trail.splice(0, LoopWatch.TRAIL);
  }

  // `state` spells out all but the position that decides what comes next.
  show(position, state) {
    this.#silentSteps = 0;
    const key = framesOf(position)
      .map(({ graph, node, at }) => `${graph} ${node} ${at}`)
      .join(" ");
    const earlier = this.#lines.get(key);
    if (!earlier) return void this.#lines.set(key, { arrivals: this.#arrivals, states: new Set() });
    const { states, arrivals } = earlier,
      now = state();
    earlier.canStop ??= this.story.canStop(position);
    if (states.has(now) || states.size >= LoopWatch.MOST_LAPS || !earlier.canStop) {
      throw Fault.endless(this.#trail.slice(arrivals - this.#arrivals));
    }
    states.add(now);
  }

  // Where a play that breaks out of the loop goes: along an edge that it never took, or back to its caller.
  static wayOut(story, loop) {
    const depth = position => framesOf(position).length,
      least = Math.min(...loop.map(depth));
    const outermost = loop.filter(position => depth(position) === least),
      inside = new Set(outermost.map(({ graph, node }) => `${graph} ${node}`));
    const { caller } = outermost[0];
    const exit = outermost
      .flatMap(position => story.edgesFrom(position).map(edge => targetOf(edge.graph, edge.to)))
      .find(target => story.has(target) && !inside.has(`${target.graph} ${target.node}`));
    return exit ? { ...exit, at: 0, caller } : caller && { ...caller, at: caller.at + 1 };
  }
}
