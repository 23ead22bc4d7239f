// The Play tab's flags. A field is kept from move to move, so that one being typed in keeps the focus.

class FlagList {
  static MOST_ROWS = 200;

  #session;
  #flags = [];

  // `onSet` gets a flag and its value, and `onForget` a flag that is no longer to be kept for a restart.
  constructor(onSet, onForget) {
    Object.assign(this, { onSet, onForget });
    byId("flag-filter").oninput = byId("flag-kind").onchange = () => this.#list();
  }

  show(session) {
    const isSame = this.#session?.start === session.start;
    this.#session = session;
    if (isSame) return this.#update();
    this.#flags = session.story.flagsFrom(session.start);
    byId("flag-kind").querySelector("[value=game]").hidden = !session.story.gameFlags.size;
    this.#list();
  }

  #list() {
    const { story, player, flagsBefore, moves } = this.#session;
    const words = byId("flag-filter").value.toLowerCase().split(/\s+/);
    const isOfKind = {
      all: () => true,
      game: flag => story.gameFlags.has(flag),
      changed: flag => player.flags.get(flag) !== flagsBefore.get(flag) || moves.some(move => move.flag === flag),
    }[byId("flag-kind").value];
    const found = this.#flags.filter(flag => isOfKind(flag) && words.every(word => flag.toLowerCase().includes(word)));
    const rows = found.slice(0, FlagList.MOST_ROWS).map(flag => this.#row(flag)),
      rest = found.length - rows.length;
    const none = this.#flags.length ? "None fits." : "None is used from here on.";
    fill(byId("flags"), [...rows, rest && `${counted(rest, "more flag")}: narrow the filter`, !rows.length && none]);
    byId("flag-count").textContent = this.#flags.length.toLocaleString("en");
    this.#showValues();
  }

  #update() {
    const isTyping = byId("flags").contains(document.activeElement);
    if (byId("flag-kind").value === "changed" && !isTyping) this.#list();
    else this.#showValues();
  }

  #row(flag) {
    const { story, start } = this.#session,
      name = namespaceOf(flag) === namespaceOf(start) ? localName(flag) : flag;
    const field = make("input", { placeholder: "unset", spellcheck: false, autocapitalize: "off", ariaLabel: name });
    const kept = make("button", { className: "kept", title: "Restart keeps your value. Click to forget it" }, "kept ×");
    const need = make("small", { className: "need", role: "alert" });
    const game =
      story.gameFlags.has(flag) &&
      make("small", { className: "game", title: "In a game, the game decides this" }, "game");
    let before;
    field.onfocus = () => (before = this.#session.player.flags.get(flag));
    field.oninput = () => {
      const value = typedValue(field.value),
        unmet = unmetNeed(story.variables.get(flag), value);
      need.textContent = unmet && `Not changed: it takes ${unmet}.`;
      const wanted = unmet ? before : value;
      if (wanted !== this.#session.player.flags.get(flag)) this.onSet(flag, wanted);
    };
    kept.onclick = () => this.onForget(flag);
    return make("div", { flag, field, kept, need }, make("span", {}, name), game, kept, field, need);
  }

  #showValues() {
    const { player, flagsBefore, pause, moves, keptMoves } = this.#session;
    for (const row of byId("flags").children) {
      const { flag, field, kept, need } = row,
        value = player.flags.get(flag);
      if (field !== document.activeElement) [field.value, need.textContent] = [spelledValue(value), ""];
      kept.hidden = !keptMoves.some(move => move.flag === flag);
      row.classList.toggle(
        "edited",
        moves.some(move => move.flag === flag && move.value === value),
      );
      row.classList.toggle("changed", pause.event !== "ready" && value !== flagsBefore.get(flag));
    }
  }
}
