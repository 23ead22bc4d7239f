// A column of numbered buttons, to pick by mouse, arrows or number.

const DEFAULT_HINT = "Condition not met"; // as in middle/language/messages.py

// The number that some digits give among so many options, and whether a further digit could change it.
function typedNumber(digits, options) {
  const number = Number(digits);
  return { number: number <= options ? number : 0, isFinal: number * 10 > options };
}

function moveFocus(buttons, step) {
  const at = buttons.indexOf(document.activeElement);
  buttons.at(at < 0 ? Math.min(step, 0) : (at + step) % buttons.length)?.focus();
}

class OptionList {
  static PATIENCE = 1000; // ms, for the second digit

  #digits = "";
  #timer;

  constructor(element) {
    this.element = element;
    // A key that is held down, like the second half of a double click, was meant for what came before.
    element.addEventListener(
      "keydown",
      event => event.repeat && [" ", "Enter"].includes(event.key) && event.preventDefault(),
    );
  }

  get buttons() {
    return [...this.element.querySelectorAll("button")];
  }

  // An option is {text, enabled, hint, onPick}. `heading` goes before them.
  show(options, heading = []) {
    this.#forgetDigits();
    const buttons = options.map(({ text, enabled = true, hint, onPick }, at) =>
      make(
        "button",
        { disabled: !enabled, onclick: event => event.detail < 2 && onPick() },
        make("kbd", {}, `${at + 1}`),
        make("span", { dir: "auto" }, richText(text)),
        !enabled && make("small", { dir: "auto" }, richText(hint ?? DEFAULT_HINT)),
      ),
    );
    fill(this.element, [...heading, ...buttons]);
  }

  // Returns whether the key was for the list.
  onKey({ key, repeat }) {
    const { buttons } = this;
    if (!buttons.length || !/^\d$/.test(key) || (key === "0" && !this.#digits)) return false;
    if (repeat) return true;
    const { number, isFinal } = typedNumber(this.#digits + key, buttons.length),
      button = buttons[number - 1];
    this.#forgetDigits();
    if (isFinal) {
      button?.click();
    } else {
      this.#digits = `${number}`;
      button.focus();
      this.#timer = setTimeout(() => (this.#forgetDigits(), button.click()), OptionList.PATIENCE);
    }
    return true;
  }

  moveFocus(step) {
    this.#forgetDigits();
    moveFocus(
      this.buttons.filter(button => !button.disabled),
      step,
    );
  }

  #forgetDigits() {
    clearTimeout(this.#timer);
    this.#digits = "";
  }
}
