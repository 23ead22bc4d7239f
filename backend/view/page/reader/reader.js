// The visual novel: ties a reading to the scenery, the sound, the dialogue box and the saves.

class Reader {
  #reading;
  #start;
  #shelf;
  #hasWarned = false;

  commands = {
    advance: () => this.#advance(),
    back: () => this.#reading.canGoBack && (this.pacer.setMode(""), this.#move(reading => reading.back())),
    backlog: () => this.panels.backlog(this.#reading.backlog, voice => this.sound.speak(voice)),
    auto: () => this.pacer.toggle("auto"),
    skip: () => this.pacer.toggle("skip"),
    save: () => this.#reading.moment && this.panels.saving(this.#shelf.slots, ({ slot }) => this.#saveTo(slot)),
    load: () => this.panels.loading([...this.#shelf.places, ...this.#shelf.slots], ({ save }) => this.#load(save)),
    hide: () => this.root.classList.toggle("bare"),
    settings: () => this.panels.settings(this.settings, () => this.#applySettings(true)),
    title: () => this.#showTitle(),
    leave: () => this.onLeave(),
    menu: () => {
      const entries = {
        save: "Save",
        load: "Load",
        backlog: "Backlog",
        hide: "Hide the text",
        settings: "Settings",
        title: "Title screen",
      };
      this.panels.menu(this.onLeave ? { ...entries, leave: "Back to the map" } : entries, this.commands);
    },
  };

  // `onLeave` is for a page that has more than the reader.
  constructor(story, book, onLeave) {
    Object.assign(this, { story, book, onLeave, root: document.body.appendChild(cloneOf("reader-template")) });
    this.store = new Store("localStorage", "reader");
    const speed = isStill() ? Dialogue.AT_ONCE : 60;
    this.settings = { speed, size: 1, music: 0.8, sound: 0.8, voice: 1, colours: "", ...this.store.read("settings") };
    this.assets = new Assets(book);
    this.scenery = new Scenery(this.assets, book.hasBackgrounds, name => toast(`✦ ${name}`));
    this.sound = new Sound(
      this.assets,
      this.settings,
      (path, kind) => kind === "voice" || toast(`♪ ${assetName(path)}`),
    );
    this.dialogue = new Dialogue();
    this.panels = new Panels(this.assets);
    this.choices = new OptionList(byId("choices"));
    this.markMoreChoices = offerMore(byId("choices"), byId("more-choices"));
    this.titleMenu = new OptionList(byId("title-menu"));
    this.pacer = new Pacer(
      () => this.#goOn(),
      mode => ["auto", "skip"].forEach(each => (byId(`go-${each}`).ariaPressed = mode === each)),
    );
    this.input = new ReaderInput(this);
    byId("missing").onclick = () => this.panels.missing([...this.assets.missing]);
    this.#applySettings();
  }

  get isReading() {
    return Boolean(this.#reading);
  }

  // Those on show.
  get options() {
    return !this.#reading ? this.titleMenu : this.root.matches(".bare") ? null : this.choices;
  }

  open(start) {
    this.#start = start;
    this.#shelf = new Shelf(new Store("localStorage", `saves ${start === this.book.start ? "" : start}`));
    this.#setOpen(true);
    this.#showTitle();
  }

  close() {
    this.#stop();
    this.panels.close();
    this.#setOpen(false);
  }

  #setOpen(isOpen) {
    this.root.hidden = !isOpen;
    for (const other of document.body.children) other.inert = isOpen && other !== this.root;
  }

  #applySettings(areNew = false) {
    if (areNew) this.store.write("settings", this.settings);
    this.root.style.colorScheme = this.settings.colours;
    this.root.style.setProperty("--size", this.settings.size);
    this.sound.mix();
  }

  #showTitle() {
    const { newest } = this.#shelf,
      { missing } = this.assets,
      resuming = { enabled: Boolean(newest), hint: "" };
    this.#stop();
    this.root.dataset.screen = "title";
    this.scenery.showCover(this.book.hasBackgrounds && Reading.firstBackground(this.story, this.#start));
    byId("book-title").textContent = this.book.title;
    byId("missing").textContent = missing.size ? counted(missing.size, "missing asset") : "";
    this.titleMenu.show([
      { text: "Start", onPick: () => this.#begin(Reading.start(this.story, this.#start)) },
      { text: "Continue", ...resuming, onPick: () => this.#load(this.#shelf.newest) },
      { text: "Load", ...resuming, onPick: this.commands.load },
      { text: "Settings", onPick: this.commands.settings },
      ...(this.onLeave ? [{ text: "Back to the map", onPick: this.commands.leave }] : []),
    ]);
    this.titleMenu.buttons[newest ? 1 : 0].focus();
  }

  #stop() {
    this.#reading = null;
    this.pacer.follow(null);
    this.sound.play(null);
    this.sound.speak(null);
  }

  #begin(reading, save) {
    this.#shelf.begin(save);
    this.#reading = reading;
    this.root.dataset.screen = "story";
    this.pacer.setMode("");
    this.#show();
  }

  #load(save) {
    this.panels.close();
    try {
      const { moment, notice } = fromSave(this.story, save);
      this.#begin(new Reading(this.story, moment), save);
      if (notice) toast(notice);
    } catch (error) {
      toast(error instanceof SaveError ? error.message : "This save is damaged, and cannot be loaded.");
    }
  }

  get #save() {
    const { moment, line, backlog } = this.#reading;
    return toSave(this.story, moment, plainText((line ?? backlog.at(-1))?.text));
  }

  #saveTo(slot) {
    this.panels.close();
    toast(
      this.#shelf.put(slot, this.#save)
        ? `Saved in slot ${slot}.`
        : "Not saved: the browser's storage is full or turned off.",
    );
  }

  #move(change) {
    change(this.#reading);
    this.#show();
  }

  #show() {
    const { beat, scene, cues, line, canGoBack, isSavePoint } = this.#reading,
      { event } = beat,
      isSkipping = this.pacer.mode === "skip";
    this.root.classList.remove("bare");
    this.dialogue.show(line, isSkipping || event !== "say" ? Dialogue.AT_ONCE : this.settings.speed);
    this.root.dataset.beat = event;
    this.scenery.show(scene, cues, plainText(line?.speaker));
    this.sound.play(scene.music, isSkipping ? [] : cues);
    if (event === "say") this.sound.speak(!isSkipping && beat.voice);
    this.choices.show(...this.#question(beat));
    byId("choices").scrollTop = 0;
    this.markMoreChoices();
    byId("go-back").disabled = !canGoBack;
    this.root.focus();
    if (isSavePoint && !this.#shelf.keepPlace(this.#save) && !this.#hasWarned) {
      this.#hasWarned = true;
      toast("Your place cannot be kept: the browser's storage is full or turned off.");
    }
    this.pacer.follow(beat);
  }

  // The options, and what stands above them.
  #question({ event, options, fault }) {
    const moving = (text, change) => ({ text, onPick: () => this.#move(change) });
    const leaving = { text: "Title screen", onPick: this.commands.title };
    if (event === "choice")
      return [options.map(option => ({ ...option, ...moving(option.text, reading => reading.choose(option)) }))];
    if (event === "end") return [[leaving], [make("p", { className: "the-end" }, "The End")]];
    if (event !== "fault") return [[]];
    const skip = this.#reading.player.wayPast(fault) && moving(skippingWords(fault), reading => reading.skipFault());
    const again = fault.code === "PLAY_ENDLESS" && moving("Go round again", reading => reading.next());
    return [[skip, again, leaving].filter(Boolean), [diagnosticCard(fault)]];
  }

  #goOn() {
    const { dialogue, sound, panels, pacer } = this;
    const isBusy =
      pacer.mode === "auto" && this.#reading.beat.event === "say" && (dialogue.isWriting || sound.isSpeaking);
    if (panels.isOpen || isBusy) return false;
    if (pacer.mode === "auto" && dialogue.showMore()) pacer.setMode("auto");
    else this.#move(reading => reading.next());
    return true;
  }

  #advance() {
    const { event } = this.#reading.beat;
    if (this.root.matches(".bare")) return this.root.classList.remove("bare");
    if (this.pacer.mode === "skip") return this.pacer.setMode("");
    if (!this.dialogue.showMore() && (event === "say" || event === "pause")) this.#move(reading => reading.next());
  }
}
