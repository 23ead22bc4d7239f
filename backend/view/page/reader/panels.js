// What opens over the story: the menu, the backlog, the saves, the settings and the list of what is missing.

const SLOTS = ["1", "2", "3", "4", "5", "6"];
const OWN_SLOTS = { latest: "Latest", before: "The play before" }; // the reader writes these by itself

class Panels {
  #dialog = byId("sheet-over");

  constructor(assets) {
    this.assets = assets;
    byId("close-over").onclick = () => this.close();
    this.#dialog.onclick = event => event.target === this.#dialog && this.close();
  }

  get isOpen() {
    return this.#dialog.open;
  }

  close() {
    this.#dialog.close();
  }

  // What a key does while a panel is open.
  actionFor(key) {
    const kind = this.#dialog.className,
      buttons = [...byId("over-body").querySelectorAll("button:enabled")];
    const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[key];
    if (step && ["menu", "slots"].includes(kind)) return () => moveFocus(buttons, step);
    if (kind === "backlog" && key === "l") return () => this.close();
    const shortcut = kind === "menu" && buttons.find(button => button.lastChild.textContent === key.toUpperCase());
    return shortcut && (() => shortcut.click());
  }

  // `actions` are [words, key, action].
  menu(actions) {
    const buttons = actions.map(([words, key, action]) =>
      make("button", { onclick: () => (this.close(), action()) }, words, key && make("kbd", { ariaHidden: true }, key)),
    );
    this.#open("Menu", "menu", buttons).firstChild.focus();
  }

  backlog(entries, speak) {
    const rows = entries.map(({ speaker, text, voice, isPick, isPrompt }) => {
      const name = make("div", { className: "who" }, richText(speaker));
      name.style.setProperty("--hue", hueOf(plainText(speaker)));
      const again =
        this.assets.parts.has(voice) &&
        make("button", { ariaLabel: "Hear it again", onclick: () => speak(voice) }, "♪");
      return make(
        "div",
        { className: isPick ? "pick" : isPrompt ? "prompt" : "" },
        name,
        make("p", { dir: "auto" }, richText(text), again),
      );
    });
    const body = this.#open("Backlog", "backlog", rows.length ? rows : ["Nothing has been said yet."]);
    body.scrollTop = body.scrollHeight;
  }

  // `saveIn` gives what a slot holds.
  slots(title, slots, saveIn, onPick) {
    const isSaving = title === "Save";
    const cards = slots.map(slot => {
      const save = saveIn(slot),
        name = OWN_SLOTS[slot] ?? `Slot ${slot}`;
      const { background } = save?.scene ?? {};
      const picture = save && (background ? this.assets.background(background) : this.assets.backdrop());
      const time = save && new Date(save.time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
      const words = make("p", { dir: "auto" }, save ? save.words : "Empty");
      const card = make("button", { className: save ? "" : "empty", disabled: !save && !isSaving });
      card.append(
        make("div", { className: "thumbnail", ariaHidden: true }, picture),
        make("strong", {}, name),
        make("small", {}, time),
        words,
      );
      card.onclick = event => {
        if (event.detail > 1) return;
        if (!isSaving || !save || card.matches(".asking")) return onPick(slot);
        card.classList.add("asking");
        words.textContent = "Choose it again to replace it.";
      };
      return card;
    });
    const body = this.#open(title, "slots", cards);
    (body.querySelector(isSaving ? ".empty" : ":enabled") ?? body).focus();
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
      slider("Text speed", "speed", 10, Reader.AT_ONCE, 10),
      slider("Text size", "size", 0.8, 1.5, 0.05),
      slider("Music", "music", 0, 1, 0.05),
      slider("Sounds", "sound", 0, 1, 0.05),
      slider("Voices", "voice", 0, 1, 0.05),
      make("label", {}, "Colours", colours),
    ]);
  }

  missing(paths) {
    const intro = make("p", {}, "The page was made without these. A placeholder stands for each.");
    this.#open("Missing assets", "missing", [
      intro,
      fill(
        make("ul"),
        paths.map(path => make("li", {}, path)),
      ),
    ]);
  }

  #open(title, kind, children) {
    byId("over-title").textContent = title;
    this.#dialog.className = kind;
    const body = fill(byId("over-body"), children);
    if (!this.isOpen) this.#dialog.showModal();
    body.focus();
    return body;
  }
}
