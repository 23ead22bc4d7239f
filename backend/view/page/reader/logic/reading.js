// A play as a reader meets it: one beat at a time, each a line, a choice, a pause, a fault or the end.

class Reading {
  static MOST_BACKLOG = 1000;
  static MOST_STEPS_BACK = 200;
  static MOST_CUES = 100;
  static MOST_PAUSES_IN_A_ROW = 30; // after that it is a loop, which the player is left to report
  static TRANSITION_MS = 700;

  beat;
  cues = []; // the directions since the beat before
  #earlier = [];
  #pauses = 0;

  static start(story, start, seed) {
    return new Reading(story, { player: Player.start(story, start, seed).state, scene: EMPTY_SCENE, backlog: [] });
  }

  // That a reader would see, who took the first option each time.
  static firstBackground(story, start) {
    const reading = Reading.start(story, start, 0);
    for (let beats = 0; beats < 50 && !reading.scene.background; beats++) {
      const { event, options } = reading.beat;
      if (event === "end" || event === "fault") break;
      if (options) reading.choose(options.find(option => option.enabled));
      else reading.next();
    }
    return reading.scene.background;
  }

  constructor(story, moment) {
    this.story = story;
    this.#restore(moment);
  }

  get canGoBack() {
    return this.#earlier.length > (this.isSavePoint ? 1 : 0);
  }

  // What the constructor takes to show the latest line or choice again.
  get moment() {
    return this.#earlier.at(-1);
  }

  // A choice with no prompt stands over the line that led to it.
  get line() {
    const { event, prompt } = this.beat,
      last = this.backlog.at(-1);
    if (event === "choice" && plainText(prompt)) return { text: prompt, isPrompt: true };
    return (event === "say" || event === "choice") && last && !last.isPick ? last : null;
  }

  next() {
    this.#run(this.player.step());
  }

  choose(option) {
    const { prompt } = this.beat;
    this.#log(...(plainText(prompt) ? [{ text: prompt, isPrompt: true }] : []), { text: option.text, isPick: true });
    this.#run(this.player.choose(option));
  }

  skipFault() {
    this.player.skip(this.beat.fault);
    this.next();
  }

  back() {
    if (this.isSavePoint) this.#earlier.pop();
    this.#restore(this.#earlier.pop());
  }

  get isSavePoint() {
    return this.beat.event === "say" || this.beat.event === "choice";
  }

  #restore({ player, scene, backlog }) {
    Object.assign(this, { player: new Player(this.story, player), scene, backlog });
    this.next();
  }

  #log(...entries) {
    this.backlog = [...this.backlog, ...entries].slice(-Reading.MOST_BACKLOG);
  }

  #run(first) {
    this.cues = [];
    for (let happened = first; ; happened = this.player.step()) {
      const { event, op, args, position, speaker, text, voice } = happened;
      if (event === "direction") {
        this.scene = sceneAfter(this.scene, happened);
        if (this.cues.push(happened) > Reading.MOST_CUES) this.cues.shift();
        // The scene changes in the middle of a transition, while it is covered.
        const ms = { "core:wait": args.ms, "core:transition": (args.ms ?? Reading.TRANSITION_MS) / 2 }[op];
        if (ms && this.#pauses++ < Reading.MOST_PAUSES_IN_A_ROW) return void (this.beat = { event: "pause", ms });
      } else if (["say", "choice", "fault", "end"].includes(event)) {
        [this.beat, this.#pauses] = [happened, 0];
        if (!this.isSavePoint) return;
        const moment = { player: { ...this.player.state, here: position }, scene: this.scene, backlog: this.backlog };
        if (this.#earlier.push(moment) > Reading.MOST_STEPS_BACK) this.#earlier.shift();
        if (event === "say") this.#log({ speaker, text, voice });
        return;
      }
    }
  }
}
