// A story's pictures and sounds, and what stands in for one that is missing.

// assets/inn/bg/back-room.png is "back room".
const assetName = path =>
  path
    .slice(path.lastIndexOf("/") + 1)
    .replace(/\.\w+$/, "")
    .replace(/[-_]+/g, " ");
const hueOf = name => hashOf(name) % 360;
const cloneOf = id => byId(id).content.firstElementChild.cloneNode(true);

class Assets {
  constructor({ assets, title }) {
    this.parts = new Map(assets);
    this.title = title;
  }

  url(path) {
    const { part, type } = this.parts.get(path) ?? {};
    return part && `data:${type};base64,${byId(`part-${part}`).textContent}`;
  }

  background(path) {
    return this.#picture(path, "landscape", assetName(path));
  }

  figure({ id, asset }) {
    return this.#picture(asset, "silhouette", assetName(asset), id);
  }

  // For a story that has no backgrounds.
  backdrop() {
    return make("div", { className: "picture" }, this.#placeholder("landscape", "", this.title));
  }

  #picture(path, shape, name, tint = path) {
    const frame = make("div", { className: "picture" }),
      src = this.url(path);
    const standIn = () => frame.replaceChildren(this.#placeholder(shape, name, tint));
    if (src) frame.append(make("img", { src, alt: name, draggable: false, onerror: standIn }));
    else standIn();
    return frame;
  }

  #placeholder(shape, name, tint) {
    const element = cloneOf(`${shape}-placeholder`);
    // From teal to rose, since a yellow or green sky is mud.
    element.style.setProperty("--hue", 190 + hueOf(tint) / 2);
    element.querySelector("figcaption").textContent = name;
    return element;
  }
}
