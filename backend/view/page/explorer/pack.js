// The explorer's data: what is listed at once, and each script's details when they are wanted.

function addressOf(graph, node, script) {
  const spell = text => encodeURIComponent(text).replace(/%3A|%40|%2F/g, decodeURIComponent);
  return script ? `#script=${spell(script)}` : `#${spell(graph)}${node ? `#${spell(node)}` : ""}`;
}

class Pack {
  static async open() {
    return new Pack(await unpack("index"));
  }

  entries = new Map();

  constructor(index) {
    Object.assign(this, index);
    this.scripts.forEach((script, position) => {
      script.part = `script-${position}`;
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

  // Gives the script its map, and its entries their drawings and text.
  load(script) {
    return (script.loading ??= unpack(script.part).then(({ map, graphs }) => {
      script.map = map;
      graphs.forEach((details, at) => Object.assign(script.graphs[at], details));
    }));
  }

  loadAll() {
    return Promise.all(this.scripts.map(script => this.load(script)));
  }

  badge(level, words = "") {
    return level && make("i", { className: `level ${level}`, title: this.levels[level] }, words);
  }
}
