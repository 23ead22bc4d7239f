// A story's saves: the reader's own slots, the latest place, and the plays that this has displaced.

class Shelf {
  static SLOTS = ["1", "2", "3", "4", "5", "6"];
  static EARLIER = ["earlier 1", "earlier 2", "earlier 3"];

  #stamp; // of the latest place that this play has written or come from

  constructor(store) {
    this.store = store;
  }

  // Each with its `slot`, `name` and, unless it is empty, `save`.
  get slots() {
    return Shelf.SLOTS.map(slot => ({ slot, name: `Slot ${slot}`, save: this.store.read(slot) }));
  }

  // Those that are kept without being asked for, the newest first.
  get places() {
    return ["latest", ...Shelf.EARLIER]
      .map((slot, age) => ({ slot, name: age ? "An earlier play" : "Latest", save: this.store.read(slot) }))
      .filter(({ save }) => save);
  }

  get newest() {
    return [...this.places, ...this.slots].find(({ save }) => save)?.save;
  }

  // From a save, or from the start.
  begin(save) {
    this.#stamp = save?.stamp;
  }

  // These two return whether the browser took it.
  put(slot, save) {
    return this.store.write(slot, { ...save, stamp: this.#stamp });
  }

  // Another play's place, also one from another tab, is moved aside unless it is still at its first line.
  keepPlace(save) {
    const latest = this.store.read("latest");
    if (latest && latest.stamp !== this.#stamp && latest.backlog?.length) {
      const { places } = this;
      Shelf.EARLIER.forEach((slot, age) => places[age] && this.store.write(slot, places[age].save));
    }
    const stamp = newSeed(),
      isKept = this.store.write("latest", { ...save, stamp });
    if (isKept) this.#stamp = stamp;
    return isKept;
  }
}
