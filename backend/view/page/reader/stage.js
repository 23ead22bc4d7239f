// Draws a scene, and the way there from the one before.

const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

class Stage {
  static FADE_MS = 400;
  static CURTAINS = {
    fade: { background: ["#000", "#000", "#000"], opacity: [0, 1, 0] },
    flash: { background: ["#fff", "#fff", "#fff"], opacity: [0, 1, 0] },
    dissolve: {
      background: ["#8890", "#8893", "#8890"],
      backdropFilter: ["blur(0)", "blur(28px)", "blur(0)"],
      opacity: [1, 1, 1],
    },
    wipe: { background: ["#000", "#000", "#000"], translate: ["-100%", "0", "100%"], opacity: [1, 1, 1] },
  };

  #background = { path: undefined, element: null };
  #figures = new Map(); // id -> {asset, element}

  // `onUnknown` gets the name of an effect that is not drawn. Without `hasBackgrounds`, the stage is never dark.
  constructor(assets, hasBackgrounds, onUnknown) {
    Object.assign(this, { assets, hasBackgrounds, onUnknown });
  }

  // `cues` say how fast.
  show(scene, cues = []) {
    const pace = (op, id) => {
      const { ms = Stage.FADE_MS, transition } = cues.findLast(cue => cue.op === op && cue.args.id === id)?.args ?? {};
      return isStill() || ["cut", "none"].includes(transition) ? 0 : ms;
    };
    this.#showBackground(scene.background, pace("core:bg"));
    this.#showCast(scene.cast, id => pace("core:cast", id));
    const { zoom, x, y } = scene.camera;
    Object.assign(byId("camera").style, {
      transitionDuration: `${pace("core:camera")}ms`,
      scale: zoom,
      transformOrigin: `${50 + 50 * x}% ${50 + 50 * y}%`,
    });
    byId("fog").style.opacity = scene.fog * 0.7;
    for (const cue of cues) this.#flourish(cue);
  }

  // The others step back only if the speaker is among them.
  light(cast, speaker) {
    const speaking = cast.find(member => isSpeaking(member, speaker));
    for (const [id, { element }] of this.#figures)
      element.classList.toggle("listening", Boolean(speaking) && id !== speaking.id);
  }

  #showBackground(path, ms) {
    if (path === this.#background.path) return;
    const dark = () => make("div", { className: "picture dark" });
    const element = path ? this.assets.background(path) : this.hasBackgrounds ? dark() : this.assets.backdrop();
    this.#cover(byId("backgrounds"), element, ms);
    this.#background = { path, element };
  }

  // What lay below goes once it is covered.
  #cover(parent, element, ms) {
    const below = [...parent.children];
    parent.append(element);
    element.animate({ opacity: [0, 1] }, ms).onfinish = () => below.forEach(each => each.remove());
  }

  #showCast(cast, paceOf) {
    for (const [id, { element }] of this.#figures) {
      if (cast.some(member => member.id === id)) continue;
      this.#figures.delete(id);
      element.animate({ opacity: [1, 0] }, paceOf(id)).onfinish = () => element.remove();
    }
    const places = placesOf(cast);
    cast.forEach((member, at) => {
      const { id, asset, layer } = member,
        old = this.#figures.get(id);
      const element = old?.element ?? byId("cast").appendChild(make("div", { className: "figure" }));
      element.style.cssText = `--place:${places[at]};z-index:${Math.round(within(layer, -99, 99, 0))};--ms:${paceOf(id)}ms`;
      if (asset !== old?.asset)
        this.#cover(element, this.assets.figure(member), old ? Math.min(paceOf(id), 150) : paceOf(id));
      this.#figures.set(id, { asset, element });
    });
  }

  // What happens once, and leaves the scene as it was.
  #flourish({ op, args }) {
    const name = op === "core:camera" ? args.action : localName(args.name ?? "");
    const draw = (element, frames, ms) => isStill() || element.animate(frames, ms);
    if (op === "core:transition") {
      draw(
        byId("curtain"),
        Stage.CURTAINS[Object.hasOwn(Stage.CURTAINS, name) ? name : "fade"],
        args.ms ?? Reading.TRANSITION_MS,
      );
    } else if (name === "shake") {
      const reach = 6 * within(args.params?.strength, 0, 5, 1);
      const translate = [0, 1, -0.8, 0.7, -0.5, 0.3, -0.15, 0].map(part => `${part * reach}px ${(part * reach) / 3}px`);
      draw(this.#figures.get(args.target)?.element.lastChild ?? byId("camera"), { translate }, args.ms ?? 450);
    } else if (op === "core:effect" && name === "flash") {
      draw(byId("curtain"), Stage.CURTAINS.flash, 300);
    } else if (op === "core:effect" && name !== "fog") {
      this.onUnknown(name);
    }
  }
}
