// Under the list's heading: the ways into the story, and what `check` warns of.
// The reader is open while the address has `?read`, or `?read=graph`, so that a reload keeps it and Back closes it.

class StoryTools {
  #reader;
  #first; // the story's first graph. Scripts have none
  #shown; // the graph on show

  constructor(playing, { start, warnings, unlisted }) {
    this.#first = start;
    byId("play-story").onclick = () => playing.show(this.#first ?? this.#shown);
    byId("read").onclick = () => {
      const search = this.#first ? "?read" : `?${new URLSearchParams({ read: this.#shown })}`;
      history.pushState({ ...history.state, isOverMap: true }, "", StoryTools.#url(search));
      this.#followAddress();
    };
    addEventListener("popstate", () => this.#followAddress());
    this.#list(warnings, unlisted);
    this.#followAddress();
  }

  // `id` is that of a graph that can be played, if one is on show.
  offer(id) {
    this.#shown = id;
    byId("story-tools").hidden = !(this.#first ?? id);
  }

  static #url(search) {
    return location.pathname + search + location.href.replace(/^[^#]*/, "");
  }

  async #followAddress() {
    const wanted = () => new URLSearchParams(location.search).get("read");
    if (wanted() === null) return this.#reader?.close();
    const [story, book] = await Promise.all([loadStory(), unpack("book")]),
      start = wanted() || this.#first;
    if (wanted() === null || !story.graphs.has(start)) return;
    this.#reader ??= new Reader(story, book, () => this.#leave());
    this.#reader.open(start);
  }

  #leave() {
    if (history.state?.isOverMap) return history.back();
    history.replaceState(history.state, "", StoryTools.#url(""));
    this.#followAddress();
  }

  #list(warnings, unlisted) {
    const [summary, list] = byId("warnings").children;
    byId("warnings").hidden = !warnings.length;
    list.addEventListener("click", ({ target }) => {
      if (target.closest("a") && Panes.NARROW.matches) byId("warnings").open = false; // it would hide the node
    });
    summary.textContent = counted(warnings.length + unlisted, "warning");
    const cards = warnings.map(warning => {
      const { graph, node, place } = warning;
      return diagnosticCard(warning, graph ? make("a", { href: addressOf(graph, node) }, place) : place);
    });
    fill(list, [
      ...cards,
      unlisted && make("p", {}, `pexgraph check lists the other ${unlisted.toLocaleString("en")}.`),
    ]);
  }
}
