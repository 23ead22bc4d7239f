// The frame around the views: the panes' sizes, which of them show, the tabs and the theme.

class Panes {
  static LEAST_SIZE = 140;
  static MOST_SHARE = 0.7;
  static KEY_STEP = 32;
  static NARROW = matchMedia("(max-width: 820px)"); // as in narrow.css

  constructor() {
    this.#makeGrip(byId("list-grip"), byId("sidebar"), 1);
    this.#makeGrip(byId("panel-grip"), byId("panel"), -1);
    byId("wide").onclick = () => this.#switch("wide");
    byId("browse").onclick = () => this.#switch("browse");
    byId("enlarge").onclick = () => this.#switch("enlarge");
    byId("theme").onclick = () => {
      const { style } = document.documentElement;
      const isDark = style.colorScheme
        ? style.colorScheme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
      style.colorScheme = isDark ? "light" : "dark";
    };
  }

  get isPlay() {
    return !byId("play").hidden;
  }

  set isPlay(isPlay) {
    for (const [name, isOpen] of Object.entries({ text: !isPlay, play: isPlay })) {
      byId(name).hidden = !isOpen;
      byId(`${name}-tab`).ariaSelected = isOpen;
    }
    document.body.classList.toggle("on-play-tab", isPlay);
  }

  // On a narrow window, the list covers all else while it is open.
  get isBrowsing() {
    return this.#isOn("browse");
  }

  set isBrowsing(isBrowsing) {
    this.#switch("browse", isBrowsing);
  }

  // What the user has set for the whole page, and not for one visit.
  get settings() {
    const { style } = document.documentElement;
    const sizes = ["sidebar", "panel"].map(id => byId(id).style.cssText);
    return { theme: style.colorScheme, sizes, switches: ["wide", "enlarge"].filter(name => this.#isOn(name)) };
  }

  set settings({ theme, sizes, switches }) {
    document.documentElement.style.colorScheme = theme;
    [byId("sidebar").style.cssText, byId("panel").style.cssText] = sizes;
    for (const name of switches) this.#switch(name, true);
  }

  showList() {
    this.#switch("wide", false);
    this.isBrowsing = Panes.NARROW.matches;
  }

  #isOn(name) {
    return byId(name).ariaPressed === "true";
  }

  #switch(name, isOn = !this.#isOn(name)) {
    byId(name).ariaPressed = isOn;
    document.body.classList.toggle(`is-${name}`, isOn);
  }

  // `sign` is 1 for a pane that lies before its grip, and -1 for one after it.
  #makeGrip(grip, pane, sign) {
    const measure = () => {
      const isStacked = grip.offsetWidth > grip.offsetHeight;
      return isStacked
        ? { property: "--height", size: pane.offsetHeight, whole: innerHeight, along: event => event.clientY }
        : { property: "--width", size: pane.offsetWidth, whole: innerWidth, along: event => event.clientX };
    };
    const resize = ({ property, size, whole }, distance) => {
      const share = Math.min(Panes.MOST_SHARE, Math.max(Panes.LEAST_SIZE, size + sign * distance) / whole);
      pane.style.setProperty(property, `${100 * share}${property === "--width" ? "vw" : "dvh"}`);
      grip.ariaValueNow = Math.round(100 * share);
    };
    grip.onpointerdown = down => {
      const start = measure();
      down.preventDefault(); // or text would be selected
      grip.setPointerCapture(down.pointerId);
      grip.onpointermove = event => resize(start, start.along(event) - start.along(down));
    };
    grip.onlostpointercapture = () => (grip.onpointermove = null);
    grip.ondblclick = () => (pane.style.cssText = "");
    grip.onkeydown = event => {
      const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
      if (step) resize(measure(), step * Panes.KEY_STEP);
    };
  }
}
