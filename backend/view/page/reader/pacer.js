// Goes on by itself: after a pause, and after each line in the modes "auto" and "skip".

class Pacer {
  static SKIP_MS = 60;
  static AUTO_MS = 900; // after a line, and as much again for each 25 characters

  mode = "";
  #beat;
  #timer;

  // `goOn` returns false if it could not yet, and is then tried again.
  constructor(goOn, onMode) {
    Object.assign(this, { goOn, onMode });
  }

  setMode(mode) {
    this.onMode((this.mode = mode));
    this.#schedule();
  }

  toggle(mode) {
    this.setMode(this.mode === mode ? "" : mode);
  }

  // Only "auto" outlasts a choice, and nothing an end or a fault.
  follow(beat) {
    const lasting = this.mode === "auto" ? ["say", "pause", "choice"] : ["say", "pause"];
    this.#beat = beat;
    this.setMode(lasting.includes(beat?.event) ? this.mode : "");
  }

  #schedule() {
    clearTimeout(this.#timer);
    const { event, ms, text } = this.#beat ?? {};
    if (event !== "pause" && !(event === "say" && this.mode)) return;
    const attempt = () => this.goOn() || (this.#timer = setTimeout(attempt, Pacer.AUTO_MS));
    const delay = ms ?? Pacer.AUTO_MS * (1 + plainText(text).length / 25);
    this.#timer = setTimeout(attempt, this.mode === "skip" ? Pacer.SKIP_MS : Math.min(delay, 2 ** 31 - 1));
  }
}
