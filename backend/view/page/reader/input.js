// Turns keys, clicks and taps into the reader's commands.

const READER_KEYS = {
  advance: [" ", "Enter", "ArrowRight", "ArrowDown", "PageDown"],
  back: ["ArrowLeft", "PageUp", "Backspace"],
  backlog: ["L", "ArrowUp"],
  auto: ["A"],
  skip: ["F"],
  save: ["S"],
  load: ["O"],
  hide: ["H"],
  settings: [","],
  menu: ["Escape"],
};

class ReaderInput {
  #taps = new TapGuard();

  constructor(reader) {
    const { root } = (this.reader = reader);
    for (const button of root.querySelectorAll("[data-command]")) {
      button.addEventListener("click", event => {
        if (event.detail) root.focus(); // or Space would press it again
        reader.commands[button.dataset.command]();
      });
    }
    root.addEventListener("click", event => this.#onClick(event), { capture: true });
    // Quick clicks select no word.
    byId("dialogue").addEventListener("mousedown", event => event.detail > 1 && event.preventDefault());
    document.addEventListener("keydown", event => root.hidden || this.#onKey(event));
  }

  #onClick(event) {
    const { target, clientX: x, clientY: y, timeStamp: time, detail: isPointer } = event,
      isButton = Boolean(target.closest("button"));
    if (!isPointer || target.closest("#quick, #overlay, #more-choices, .diagnostic")) return;
    if (this.#taps.isStray({ x, y, time, isButton })) return event.stopPropagation();
    if (isButton || !this.reader.isReading || (target.closest("#line") && !getSelection().isCollapsed)) return;
    getSelection().removeAllRanges();
    this.reader.commands.advance();
  }

  #onKey(event) {
    event.stopPropagation(); // the explorer has keys of its own
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toUpperCase() : event.key,
      { panels, options, commands, isReading } = this.reader;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key],
      command = Object.keys(READER_KEYS).find(name => READER_KEYS[name].includes(key));
    const pressesButton = [" ", "Enter"].includes(key) && event.target.localName === "button";
    let action;
    if (panels.isOpen) action = panels.actionFor(key, command);
    else if (step && options?.buttons.length) action = () => options.moveFocus(step);
    else if (isReading && options?.onKey(event)) action = () => {};
    else if (isReading && !pressesButton) action = commands[command];
    if (!action) return;
    event.preventDefault();
    action();
  }
}
