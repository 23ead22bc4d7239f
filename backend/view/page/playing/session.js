// A play that stops wherever its user has a say. It is wholly given by its start, its seed and its moves, so a step
// back is a new session with one move fewer. A move is {flag, value}, or {option, name, isSkip, byNode} to go on.

class Session {
  static MOST_LINES_AT_ONCE = 200;
  static MOST_DIRECTIONS = 5000;

  moves = [];
  transcript = [];
  visited = new Map(); // graph id -> nodes
  taken = new Map(); // graph id -> positions of edges

  constructor(story, start, seed = newSeed(), moves = []) {
    Object.assign(this, { story, start, seed, player: Player.start(story, start, seed) });
    this.#advance({});
    // If the story has changed since the moves were made, they may not all be possible.
    this.isWhole = moves.every(move => this.make(move));
  }

  get here() {
    return this.player.here;
  }

  // The flags that were changed before the play set off.
  get openingMoves() {
    const first = this.moves.findIndex(move => !move.flag);
    return first < 0 ? this.moves : this.moves.slice(0, first);
  }

  // Those of them that a restart keeps.
  get keptMoves() {
    return this.openingMoves.filter(move => !move.isForgotten).map(move => ({ ...move }));
  }

  static nameOf({ edge, text }) {
    return edge?.key ?? plainText(text);
  }

  // Returns whether the move was one that can be made here.
  make(move) {
    if (move.flag) return this.#setFlag(move);
    const { event, prompt, options, fault } = this.pause;
    const option =
      options && [options[move.option], ...options].find(each => each?.enabled && Session.nameOf(each) === move.name);
    if (event === "end" || (event === "choice" ? !option : move.name !== undefined)) return false;
    if (move.isSkip && !(fault && this.player.wayPast(fault))) return false;
    this.moves.push(move);
    if (option) this.transcript.push({ event: "picked", prompt, text: option.text });
    if (move.isSkip) {
      this.transcript.push({ event: "skipped", fault });
      this.player.skip(fault);
    }
    this.#advance(move, option);
    return true;
  }

  // Nothing runs, so a value may be given key by key. A choice is only put again.
  #setFlag(move) {
    if (unmetNeed(this.story.variables.get(move.flag), move.value)) return false;
    if (this.moves.at(-1)?.flag === move.flag) this.moves.pop();
    this.moves.push(move);
    this.player.setFlag(move.flag, move.value);
    const { event, fault, isAsking = event === "choice" || fault?.culprit.isChoice } = this.pause;
    if (isAsking) this.pause = { ...this.player.askAgain(), isAsking };
    return true;
  }

  #advance({ byNode }, option) {
    this.flagsBefore = new Map(this.player.flags);
    this.firstNew = this.transcript.length;
    for (let lines = 0; lines < Session.MOST_LINES_AT_ONCE; option = null) {
      const happened = (this.pause = option ? this.player.choose(option) : this.player.step());
      const { event } = happened;
      this.#note(happened);
      if (event === "say") lines++;
      if (["ready", "choice", "fault", "end"].includes(event)) return;
      if (byNode && (event === "enter" || event === "return") && this.#hasWrittenStep()) return;
    }
  }

  // A part that only joins the ends of a block is nothing that the author would stop at.
  #hasWrittenStep() {
    const { here, story } = this;
    return (
      writtenNode(here.node) === here.node || story.body(here).length > here.at || story.edgesFrom(here).length > 1
    );
  }

  #note(happened) {
    const { event, edge, op, written } = happened,
      add = (sets, graph, item) => sets.set(graph, (sets.get(graph) ?? new Set()).add(item));
    if (event === "ready") [this.visited, this.taken] = [new Map(), new Map()];
    if (event === "ready" || event === "enter") add(this.visited, this.here.graph, this.here.node);
    if (edge) add(this.taken, edge.graph, edge.position);
    const hasRoom = this.transcript.length - this.firstNew < Session.MOST_DIRECTIONS;
    if (event === "say" || ((op || written) && hasRoom)) this.transcript.push(happened);
  }
}
