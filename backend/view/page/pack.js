// The page's data, and what every view uses. A script's text enters the page only as text nodes, through `make`.

const byId = id => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

// replaceChildren(...many) would overflow the stack.
function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function addressOf(graph, node, script) {
  const spell = text => encodeURIComponent(text).replace(/%3A|%40|%2F/g, decodeURIComponent);
  return script ? `#script=${spell(script)}` : `#${spell(graph)}${node ? `#${spell(node)}` : ""}`;
}

class Pack {
  static #parts = document.querySelectorAll('script[type="text/plain"]');

  static #unpack(position) {
    const text = atob(Pack.#parts[position].textContent),
      bytes = new Uint8Array(text.length);
    for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
    return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
  }

  static async open() {
    return new Pack(await Pack.#unpack(0));
  }

  entries = new Map();

  constructor(index) {
    Object.assign(this, index);
    this.scripts.forEach((script, position) => {
      script.part = position + 1;
      for (const entry of script.graphs) this.entries.set(entry.id, Object.assign(entry, { script, comesFrom: [] }));
    });
    for (const entry of this.entries.values()) {
      for (const id of entry.leadsTo) this.entries.get(id)?.comesFrom.push(entry.id);
    }
  }

  // As on the command line, the namespace may be left out, and case counts only where it must.
  find(wanted) {
    const folded = wanted.toLowerCase();
    const fits = ({ id }) => [id, id.slice(id.indexOf(":") + 1)].some(name => name.toLowerCase() === folded);
    return this.entries.get(wanted) ?? [...this.entries.values()].find(fits);
  }

  // Gives the script its map, and its entries their graphs, drawings and text.
  load(script) {
    return (script.loading ??= Pack.#unpack(script.part).then(({ map, graphs }) => {
      script.map = map;
      graphs.forEach((details, at) => Object.assign(script.graphs[at], details));
    }));
  }

  async allGraphs() {
    await Promise.all(this.scripts.map(script => this.load(script)));
    return new Map([...this.entries].map(([id, entry]) => [id, entry.graph]));
  }

  badge(level, words = "") {
    return level && make("i", { className: `level ${level}`, title: this.levels[level] }, words);
  }
}
