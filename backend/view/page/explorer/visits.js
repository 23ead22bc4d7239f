// The browser's history, with how each visit was left: for Back, Forward and a reload.
// Browsers limit how often a history entry may be rewritten, so an entry holds only a key to its memory.

class Visits {
  static MOST_STORED = 60;

  #store = new Store("sessionStorage", "explorer");
  #memories = new Map(this.#store.read("visits"));
  #key;
  #hash;
  #remember;
  #onArrive;

  // `remember` describes the page as it is. `onArrive` is given such a memory, if the visit has one.
  constructor(remember, onArrive) {
    [this.#remember, this.#onArrive] = [remember, onArrive];
    this.#enter();
    for (const type of ["popstate", "hashchange"]) addEventListener(type, () => this.#onTravel());
    addEventListener("pagehide", () => this.#keep());
  }

  get memory() {
    return this.#memories.get(this.#key);
  }

  // To a place that Back returns from.
  push(hash) {
    this.#leave();
    history.pushState(null, "", this.#url(hash));
    this.#enter();
    return this.#onArrive();
  }

  replace(hash) {
    this.rename(hash);
    return this.#onArrive();
  }

  // Changes only the address.
  rename(hash) {
    if (this.#url(hash) !== location.href) history.replaceState(history.state, "", this.#url(hash));
    this.#hash = location.hash;
  }

  #url(hash) {
    return new URL(hash, location.href).href;
  }

  #enter() {
    this.#key = history.state?.visit ?? Math.random().toString(36).slice(2);
    this.#hash = location.hash;
    if (!history.state?.visit) history.replaceState({ ...history.state, visit: this.#key }, "");
  }

  #leave() {
    this.#memories.delete(this.#key); // so that the latest come last
    this.#memories.set(this.#key, this.#remember());
  }

  #onTravel() {
    if (history.state?.visit === this.#key && location.hash === this.#hash) return;
    const isEdited = history.state?.visit === this.#key;
    this.#leave();
    this.#enter();
    this.#onArrive(isEdited ? undefined : this.memory);
  }

  #keep() {
    this.#leave();
    this.#store.write("visits", [...this.#memories].slice(-Visits.MOST_STORED));
  }
}
