// Draws a scene, and the way there from the one before.

class Scenery {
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

  #background; // a path, or which of the two stand-ins is on show
  #figures = new Map(); // id -> {asset, element}

  // `onUnknown` gets the name of an effect that is not drawn. Without `hasBackgrounds`, the stage is never dark.
  constructor(assets, hasBackgrounds, onUnknown) {
    Object.assign(this, { assets, hasBackgrounds, onUnknown });
  }

  showCover(background) {
    this.show({ ...EMPTY_SCENE, background }, [], "", true);
  }

  // `cues` say how fast.
  show(scene, cues, speaker, isCover = false) {
    const pace = (op, id) => {
      const { ms = Scenery.FADE_MS, transition } =
        cues.findLast(cue => cue.op === op && cue.args.id === id)?.args ?? {};
      return isStill() || ["cut", "none"].includes(transition) ? 0 : ms;
    };
    this.#showBackground(scene.background || (this.hasBackgrounds && !isCover ? "dark" : "backdrop"), pace("core:bg"));
    this.#showCast(scene.cast, cues, id => pace("core:cast", id));
    this.#light(scene.cast, speaker);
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
  #light(cast, speaker) {
    const speaking = cast.find(member => isSpeaking(member, speaker));
    for (const member of cast) {
      const { element } = this.#figures.get(member.id);
      element.classList.toggle("listening", Boolean(speaking) && member !== speaking);
      element.style.zIndex = 2 * Math.round(within(member.layer, -99, 99, 0)) + (member === speaking);
    }
  }

  #showBackground(path, ms) {
    if (path === this.#background) return;
    const standIns = { dark: () => make("div", { className: "picture dark" }), backdrop: () => this.assets.backdrop() };
    this.#fadeIn(byId("backgrounds"), standIns[path]?.() ?? this.assets.background(path), ms);
    this.#background = path;
  }

  // What lay below goes once it is covered.
  #fadeIn(parent, element, ms) {
    const below = [...parent.children];
    parent.append(element);
    element.animate({ opacity: [0, 1] }, ms).onfinish = () => below.forEach(each => each.remove());
  }

  #showCast(cast, cues, paceOf) {
    for (const [id, { element }] of this.#figures) {
      if (cast.some(member => member.id === id)) continue;
      this.#figures.delete(id);
      element.animate({ opacity: [1, 0] }, paceOf(id)).onfinish = () => element.remove();
    }
    const places = placesOf(cast);
    cast.forEach((member, at) => {
      const { id, asset } = member,
        old = this.#figures.get(id),
        entrance = cues.find(cue => cue.op === "core:cast" && cue.args.id === id);
      const element = old?.element ?? byId("cast").appendChild(make("div", { className: "figure" }));
      if (!old) {
        element.style.setProperty("--place", placeOfPosition(entrance?.args.position) ?? places[at]);
        element.getBoundingClientRect(); // laid out there first, a member who is shown and then moved is seen to move
      }
      element.style.setProperty("--ms", `${paceOf(id)}ms`);
      element.style.setProperty("--place", places[at]);
      if (asset !== old?.asset) {
        const ms = old ? Math.min(paceOf(id), 150) : Math.min(paceOf(id), entrance?.args.ms ?? Scenery.FADE_MS);
        this.#fadeIn(element, this.assets.figure(member), ms);
      }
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
        Scenery.CURTAINS[Object.hasOwn(Scenery.CURTAINS, name) ? name : "fade"],
        args.ms ?? Reading.TRANSITION_MS,
      );
    } else if (name === "shake") {
      const reach = 6 * within(args.params?.strength, 0, 5, 1);
      const translate = [0, 1, -0.8, 0.7, -0.5, 0.3, -0.15, 0].map(part => `${part * reach}px ${(part * reach) / 3}px`);
      draw(this.#figures.get(args.target)?.element.lastChild ?? byId("camera"), { translate }, args.ms ?? 450);
    } else if (op === "core:effect" && name === "flash") {
      draw(byId("curtain"), Scenery.CURTAINS.flash, 300);
    } else if (op === "core:effect" && name !== "fog") {
      this.onUnknown(name);
    }
  }
}
