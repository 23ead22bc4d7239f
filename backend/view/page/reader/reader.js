// The visual novel: ties a reading to the stage, the sound, the dialogue box and the saves.

class Reader {
  static AT_ONCE = 150; // the highest text speed
  static SKIP_MS = 60;
  static AUTO_MS = 900; // after a line, and as much again for each 25 characters

  #reading;
  #start;
  #saves;
  #timer;
  #mode = ""; // "auto" or "skip" while the lines go on by themselves
  #hasWarned = false;

  // `onLeave` is for a page that has more than the reader.
  constructor(story, book, onLeave) {
    Object.assign(this, { story, book, onLeave, root: document.body.appendChild(cloneOf("reader-template")) });
    this.store = new Store("localStorage", "reader");
    const speed = isStill() ? Reader.AT_ONCE : 60;
    this.settings = { speed, size: 1, music: 0.8, sound: 0.8, voice: 1, colours: "", ...this.store.read("settings") };
    this.assets = new Assets(book);
    this.stage = new Stage(this.assets, Boolean(book.cover), name => this.#toast(`✦ ${name}`));
    this.sound = new Sound(
      this.assets,
      this.settings,
      (path, kind) => kind === "voice" || this.#toast(`♪ ${assetName(path)}`),
    );
    this.dialogue = new Dialogue();
    this.panels = new Panels(this.assets);
    this.choices = new OptionList(byId("choices"));
    this.titleMenu = new OptionList(byId("title-menu"));
    for (const button of this.root.querySelectorAll("[data-key]")) {
      button.onclick = event => {
        if (event.detail) this.root.focus(); // or Space would press it again
        this.#commands[button.dataset.key]();
      };
    }
    byId("missing").onclick = () => this.panels.missing(book.missing);
    byId("reading").onclick = event => this.#onClick(event);
    byId("dialogue").onmousedown = event => event.detail > 1 && event.preventDefault(); // quick clicks select nothing
    document.addEventListener("keydown", event => this.root.hidden || this.#onKey(event));
    this.#applySettings();
  }

  open(start) {
    this.#start = start;
    this.#saves = new Store("localStorage", `saves ${start}`);
    this.#cover(true);
    this.#showTitle();
  }

  #cover(isOpen) {
    this.root.hidden = !isOpen;
    for (const other of document.body.children) other.inert = isOpen && other !== this.root;
  }

  get #commands() {
    const { panels } = this,
      saveIn = slot => this.#saves.read(slot);
    return {
      b: () => this.#reading.canGoBack && this.#move(reading => reading.back(), false),
      l: () => panels.backlog(this.#reading.backlog, voice => this.sound.speak(voice)),
      a: () => this.#setMode(this.#mode === "auto" ? "" : "auto"),
      f: () => this.#setMode(this.#mode === "skip" ? "" : "skip"),
      s: () => this.#reading.moment && panels.slots("Save", SLOTS, saveIn, slot => this.#saveTo(slot)),
      o: () =>
        panels.slots("Load", [...Object.keys(OWN_SLOTS).filter(saveIn), ...SLOTS], saveIn, slot => this.#load(slot)),
      h: () => this.root.classList.toggle("bare"),
      ",": () =>
        panels.settings(this.settings, () => (this.store.write("settings", this.settings), this.#applySettings())),
      m: () => this.#openMenu(),
    };
  }

  #openMenu() {
    const words = { s: "Save", o: "Load", l: "Backlog", h: "Hide the text", ",": "Settings" };
    this.panels.menu([
      ["Resume", "Esc", () => {}],
      ...Object.entries(words).map(([key, text]) => [text, key.toUpperCase(), this.#commands[key]]),
      ["Title screen", "", () => this.#showTitle()],
      ...(this.onLeave ? [["Back to the map", "", () => this.#leave()]] : []),
    ]);
  }

  #applySettings() {
    this.root.style.colorScheme = this.settings.colours;
    this.root.style.setProperty("--size", this.settings.size);
    this.sound.mix();
  }

  #showTitle() {
    const { title, cover, missing } = this.book,
      saves = [...Object.keys(OWN_SLOTS), ...SLOTS].filter(slot => this.#saves.read(slot));
    this.#stop();
    this.root.dataset.screen = "title";
    this.stage.show({ ...EMPTY_SCENE, background: cover });
    byId("book-title").textContent = title;
    byId("missing").textContent = missing.length ? counted(missing.length, "missing asset") : "";
    const entries = [
      { text: "Start", onPick: () => this.#begin(Reading.start(this.story, this.#start)) },
      { text: "Continue", enabled: saves.length > 0, hint: "", onPick: () => this.#load(this.#newestOf(saves)) },
      { text: "Load", enabled: saves.length > 0, hint: "", onPick: this.#commands.o },
      { text: "Settings", onPick: this.#commands[","] },
    ];
    this.titleMenu.show(
      this.onLeave ? [...entries, { text: "Back to the map", onPick: () => this.#leave() }] : entries,
    );
    this.titleMenu.buttons[saves.length ? 1 : 0].focus();
  }

  #newestOf(slots) {
    return slots.reduce((a, b) => (this.#saves.read(b).time > this.#saves.read(a).time ? b : a));
  }

  #stop() {
    this.#reading = null;
    this.#setMode("");
    this.sound.play(null);
    this.sound.speak(null);
  }

  #leave() {
    this.#stop();
    this.#cover(false);
    this.onLeave();
  }

  // The play that was going on is kept, unless this one continues it.
  #begin(reading, isLatest = false) {
    const latest = this.#saves.read("latest");
    if (latest && !isLatest) this.#saves.write("before", latest);
    this.#reading = reading;
    this.root.dataset.screen = "story";
    this.#setMode("");
    this.#show();
  }

  #load(slot) {
    this.panels.close();
    try {
      const { moment, isExact } = fromSave(this.story, this.#saves.read(slot));
      this.#begin(new Reading(this.story, moment), slot === "latest");
      if (!isExact) this.#toast("The story has changed since this save, so its scene starts again.");
    } catch (error) {
      this.#toast(error instanceof SaveError ? error.message : "This save is damaged, and cannot be loaded.");
    }
  }

  #write(slot) {
    const { moment, line, backlog } = this.#reading;
    return this.#saves.write(slot, toSave(this.story, moment, plainText((line ?? backlog.at(-1))?.text)));
  }

  #saveTo(slot) {
    this.panels.close();
    this.#toast(
      this.#write(slot) ? `Saved in slot ${slot}.` : "Not saved: the browser's storage is full or turned off.",
    );
  }

  #move(change, isForward = true) {
    if (!isForward) this.#setMode("");
    change(this.#reading);
    this.#show();
  }

  #show() {
    const { beat, scene, cues, line, canGoBack } = this.#reading,
      { event } = beat,
      isSkipping = this.#mode === "skip";
    this.root.dataset.beat = event;
    this.root.classList.remove("bare");
    this.stage.show(scene, cues);
    this.stage.light(scene.cast, plainText(line?.speaker));
    this.sound.play(scene.music, isSkipping ? [] : cues);
    if (event === "say") this.sound.speak(!isSkipping && beat.voice);
    const { speed } = this.settings;
    this.dialogue.show(line, speed >= Reader.AT_ONCE || isSkipping || event !== "say" ? 0 : speed);
    this.choices.show(...this.#question(beat));
    byId("choices").scrollTop = 0;
    byId("go-back").disabled = !canGoBack;
    this.root.focus();
    if ((event === "say" || event === "choice") && !this.#write("latest") && !this.#hasWarned) {
      this.#hasWarned = true;
      this.#toast("Your place cannot be kept: the browser's storage is full or turned off.");
    }
    if (event !== "say" && event !== "pause" && (isSkipping || event !== "choice")) this.#setMode("");
    this.#schedule();
  }

  // The options, and what stands above them.
  #question({ event, options, fault }) {
    const moving = (text, change) => ({ text, onPick: () => this.#move(change) });
    const leaving = { text: "Title screen", onPick: () => this.#showTitle() };
    if (event === "choice")
      return [options.map(option => ({ ...option, ...moving(option.text, reading => reading.choose(option)) }))];
    if (event === "end") return [[leaving], [make("p", { className: "the-end" }, "The End")]];
    if (event !== "fault") return [[]];
    const skip = this.#reading.player.wayPast(fault)
      ? [moving(skippingWords(fault), reading => reading.skipFault())]
      : [];
    return [[...skip, leaving], [diagnosticCard(fault)]];
  }

  #setMode(mode) {
    this.#mode = mode;
    byId("go-auto").ariaPressed = mode === "auto";
    byId("go-skip").ariaPressed = mode === "skip";
    this.#schedule();
  }

  #schedule() {
    clearTimeout(this.#timer);
    const { event, ms, text } = this.#reading?.beat ?? {};
    if (!(event === "pause" || (event === "say" && this.#mode))) return;
    const goOn = () => {
      const isHeld =
        this.panels.isOpen || (this.#mode === "auto" && (this.dialogue.isWriting || this.sound.isSpeaking));
      if (isHeld) this.#timer = setTimeout(goOn, Reader.AUTO_MS);
      else if (this.#mode === "auto" && this.dialogue.showMore()) this.#schedule();
      else this.#move(reading => reading.next());
    };
    const delay = ms ?? Reader.AUTO_MS * (1 + plainText(text).length / 25);
    this.#timer = setTimeout(goOn, this.#mode === "skip" ? Reader.SKIP_MS : Math.min(delay, 2 ** 31 - 1));
  }

  #advance() {
    const { event } = this.#reading.beat;
    if (this.root.matches(".bare")) return this.root.classList.remove("bare");
    if (this.#mode === "skip") return this.#setMode("");
    if (!this.dialogue.showMore() && (event === "say" || event === "pause")) this.#move(reading => reading.next());
  }

  // A button may be gone from the page by now, so its place in the event's path is what counts.
  #onClick(event) {
    const isButton = event.composedPath().some(element => element.localName === "button");
    if (!isButton && this.#reading && getSelection().isCollapsed) this.#advance();
  }

  #onKey(event) {
    event.stopPropagation(); // the explorer has keys of its own
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const action = this.panels.isOpen ? this.panels.actionFor(key) : this.#actionFor(key, event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  #actionFor(key, event) {
    const list = this.#reading ? this.choices : this.titleMenu,
      step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step && list.buttons.length) return () => list.moveFocus(step);
    if (!this.#reading) return null;
    if (list.onKey(event)) return () => {};
    const isOnward = ["ArrowRight", "ArrowDown", "PageDown"].includes(key);
    if (isOnward || ([" ", "Enter"].includes(key) && event.target.localName !== "button")) return () => this.#advance();
    return this.#commands[{ Escape: "m", ArrowUp: "l", ArrowLeft: "b", PageUp: "b", Backspace: "b" }[key] ?? key];
  }

  #toast(words) {
    const toast = byId("toasts").appendChild(make("p", {}, words));
    if (byId("toasts").children.length > 3) byId("toasts").firstChild.remove();
    setTimeout(() => toast.remove(), 2500 + 50 * words.length);
  }
}
