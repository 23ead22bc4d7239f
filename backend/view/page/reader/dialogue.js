// The box with the speaker's name and the line, which appears word by word.

// A word, or one character of a script that has no spaces.
const WORD = /[^\s\u0e00-\u0eff\u2e80-\u9fff\uff00-\uffef]+\s*|.\p{M}*\s*/gsu;

class Dialogue {
  static AT_ONCE = 150; // the highest speed

  #line;
  #shownAt = 0; // when the last word is there

  get isWriting() {
    return performance.now() < this.#shownAt;
  }

  // `speed` is in characters a second.
  show(line, speed) {
    // Under a choice the box keeps its height, so that no option comes to lie where a finger is tapping.
    byId("dialogue").style.setProperty("--height-before", `${byId("dialogue").offsetHeight}px`);
    byId("dialogue").classList.toggle("away", !line);
    if (!line || line === this.#line) return this.finish();
    this.#line = line;
    const speaker = plainText(line.speaker);
    fill(byId("speaker"), [speaker && richText(line.speaker)]).style.setProperty("--hue", hueOf(speaker));
    let ms = 0;
    const words = text =>
      (text.match(WORD) ?? []).map(word => {
        const element = make("span", { className: "word" }, word);
        element.style.animationDelay = `${Math.round(ms)}ms`;
        ms += (1000 * word.length) / speed;
        return element;
      });
    fill(byId("line"), [richText(line.text, speed < Dialogue.AT_ONCE ? words : undefined)]).scrollTop = 0;
    byId("line").className = line.isPrompt ? "prompt" : "";
    byId("dialogue").style.setProperty("--writing", `${Math.round(ms)}ms`);
    byId("dialogue").classList.remove("written");
    byId("onward").replaceWith(byId("onward").cloneNode(true)); // so that its animation starts again
    this.#shownAt = performance.now() + ms;
  }

  finish() {
    this.#shownAt = 0;
    byId("dialogue").classList.add("written");
  }

  // Shows more of the line, if there is more: the words to come, or what does not fit.
  showMore() {
    const line = byId("line"),
      isCut = line.scrollHeight - line.scrollTop - line.clientHeight > 8 && !byId("dialogue").matches(".away");
    if (this.isWriting) this.finish();
    else if (isCut) line.scrollTop += 0.85 * line.clientHeight;
    else return false;
    return true;
  }
}
