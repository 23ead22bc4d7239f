// Under the list's heading: the ways into the story, and what `check` warns of.

class StoryTools {
  #reader;

  // `shownGraph` gives the id of the graph on show, if there is one.
  constructor(playing, shownGraph) {
    this.loading = unpack("tools").then(({ start, warnings, unlisted }) => {
      this.start = () => start ?? shownGraph();
      byId("play-story").onclick = () => playing.show(this.start());
      byId("read").onclick = () => this.#read(this.start());
      this.#list(warnings, unlisted);
      const wanted = new URLSearchParams(location.search).get("read");
      if (wanted !== null) this.#read(wanted || start);
    });
  }

  // Scripts have no first graph, so there is nothing to start while a map is on show.
  async refresh() {
    await this.loading;
    byId("story-tools").hidden = !this.start();
  }

  async #read(start) {
    const [story, book] = await Promise.all([loadStory(), unpack("book")]);
    if (!story.graphs.has(start)) return;
    const address = search =>
      history.replaceState(history.state, "", location.pathname + search + location.href.replace(/^[^#]*/, ""));
    address(start === book.start ? "?read" : `?${new URLSearchParams({ read: start })}`);
    this.#reader ??= new Reader(story, book, () => (address(""), byId("read").focus()));
    this.#reader.open(start);
  }

  #list(warnings, unlisted) {
    const [summary, list] = byId("warnings").children;
    byId("warnings").hidden = !warnings.length;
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
