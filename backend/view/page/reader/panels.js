// What opens over the story: the menu, the backlog, the saves, the settings, the list of what is missing, and notices.

function toast(words) {
  const notice = byId("toasts").appendChild(make("p", {}, words));
  if (byId("toasts").children.length > 3) byId("toasts").firstChild.remove();
  setTimeout(() => notice.remove(), 2500 + 50 * words.length);
}

class Panels {
  #dialog = byId("overlay");
  #shortcuts = {}; // by command
  #buttons = []; // that the arrows move among

  constructor(assets) {
    this.assets = assets;
    byId("close-overlay").onclick = () => this.close();
    this.#dialog.addEventListener("click", event => event.target === this.#dialog && this.close());
  }

  get isOpen() {
    return this.#dialog.open;
  }

  close() {
    this.#dialog.close();
  }

  // What a key does while a panel is open. `command` is what it does otherwise.
  actionFor(key, command) {
    const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[key];
    if (step) return this.#buttons.length ? () => moveFocus(this.#buttons, step) : null;
    return this.#shortcuts[command];
  }

  // `entries` has the words for some of the `commands`.
  menu(entries, commands) {
    const shortcuts = Object.fromEntries(
      Object.keys(entries).map(name => [name, () => (this.close(), commands[name]())]),
    );
    const button = (words, key, onclick) =>
      make("button", { onclick }, words, key && make("kbd", { ariaHidden: true }, key));
    const buttons = [
      button("Resume", "Esc", () => this.close()),
      ...Object.entries(entries).map(([name, words]) => button(words, READER_KEYS[name]?.[0], shortcuts[name])),
    ];
    this.#open("Menu", "menu", buttons, { buttons, shortcuts });
  }

  backlog(entries, speak) {
    const rows = entries.map(({ speaker, text, voice, isPick, isPrompt }) => {
      const name = make("div", { className: "who" }, richText(speaker));
      name.style.setProperty("--hue", hueOf(plainText(speaker)));
      const again =
        this.assets.has(voice) && make("button", { ariaLabel: "Hear it again", onclick: () => speak(voice) }, "♪");
      return make(
        "div",
        { className: isPick ? "pick" : isPrompt ? "prompt" : "" },
        name,
        make("p", { dir: "auto" }, richText(text), again),
      );
    });
    const shortcuts = { backlog: () => this.close() },
      body = this.#open("Backlog", "backlog", rows.length ? rows : ["Nothing has been said yet."], { shortcuts });
    body.scrollTop = body.scrollHeight;
  }

  // `slots` are a shelf's, and `onPick` gets one of them.
  saving(slots, onPick) {
    const buttons = slots.map(slot =>
      this.#card(slot, card => {
        if (!slot.save || card.matches(".asking")) return onPick(slot);
        card.classList.add("asking");
        card.lastChild.textContent = "Choose it again to replace it.";
      }),
    );
    this.#open("Save", "slots", buttons, { buttons });
    buttons[slots.findIndex(({ save }) => !save)]?.focus();
  }

  loading(slots, onPick) {
    const cards = slots.map(slot =>
      Object.assign(
        this.#card(slot, () => onPick(slot)),
        { disabled: !slot.save },
      ),
    );
    this.#open("Load", "slots", cards, { buttons: cards.filter(card => !card.disabled) });
  }

  // `settings` is changed in place.
  settings(settings, onChange) {
    const slider = (words, name, min, max, step) => {
      const input = make("input", { type: "range", min, max, step });
      input.value = settings[name];
      input.oninput = () => onChange(Object.assign(settings, { [name]: input.valueAsNumber }));
      return make("label", {}, words, input);
    };
    const colours = make(
      "select",
      {},
      new Option("As the system", ""),
      new Option("Light", "light"),
      new Option("Dark", "dark"),
    );
    colours.value = settings.colours;
    colours.onchange = () => onChange(Object.assign(settings, { colours: colours.value }));
    this.#open("Settings", "settings", [
      slider("Text speed", "speed", 10, Dialogue.AT_ONCE, 10),
      slider("Text size", "size", 0.8, 1.5, 0.05),
      slider("Music", "music", 0, 1, 0.05),
      slider("Sounds", "sound", 0, 1, 0.05),
      slider("Voices", "voice", 0, 1, 0.05),
      make("label", {}, "Colours", colours),
    ]);
  }

  missing(paths) {
    const intro = make(
      "p",
      {},
      "The page was made without these, or this browser cannot read them. A placeholder stands for each.",
    );
    this.#open("Missing assets", "missing", [
      intro,
      fill(
        make("ul"),
        paths.map(path => make("li", {}, path)),
      ),
    ]);
  }

  #card({ name, save }, onPick) {
    const { background } = save?.scene ?? {};
    const picture = save && (background ? this.assets.background(background) : this.assets.backdrop());
    const time = save && new Date(save.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const card = make(
      "button",
      { className: save ? "" : "empty" },
      make("div", { className: "thumbnail", ariaHidden: true }, picture),
      make("strong", {}, name),
      make("small", {}, time),
      make("p", { dir: "auto" }, save ? save.words : "Empty"),
    );
    card.addEventListener("click", event => event.detail < 2 && onPick(card));
    return card;
  }

  #open(title, kind, children, { buttons = [], shortcuts = {} } = {}) {
    [this.#buttons, this.#shortcuts] = [buttons, shortcuts];
    byId("overlay-title").textContent = title;
    this.#dialog.className = kind;
    const body = fill(byId("overlay-body"), children);
    if (!this.isOpen) this.#dialog.showModal();
    (buttons[0] ?? body).focus();
    return body;
  }
}
