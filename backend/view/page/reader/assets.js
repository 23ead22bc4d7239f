// A story's pictures and sounds, and what stands in for one that is missing.

const stemOf = path => path.replace(/\.\w+$/, "");
const hueOf = name => hashOf(name) % 360;

// assets/inn/bg/back-room.png is "back room".
function assetName(path) {
  return stemOf(path.slice(path.lastIndexOf("/") + 1)).replace(/[-_]+/g, " ");
}

class Assets {
  #parts;

  constructor({ assets, missing, title }) {
    // A save may name a file that has since been given another format.
    this.#parts = new Map([...assets.map(([path, part]) => [stemOf(path), part]), ...assets]);
    this.missing = new Set(missing); // and those that turn out to be unreadable
    this.title = title;
  }

  has(path) {
    return this.#parts.has(path);
  }

  url(path) {
    const asset = !this.missing.has(path) && (this.#parts.get(path) ?? this.#parts.get(stemOf(path)));
    return asset && (asset.url ??= URL.createObjectURL(new Blob([bytesOf(asset.part)], { type: asset.type })));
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
    if (src)
      frame.append(
        make("img", { src, alt: name, draggable: false, onerror: () => (this.missing.add(path), standIn()) }),
      );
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
