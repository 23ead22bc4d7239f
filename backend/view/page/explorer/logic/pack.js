// The explorer's data: what is listed at once, and each script's details when they are wanted.

class Pack {
  static async open() {
    return new Pack(await unpack("index"));
  }

  entries = new Map();

  constructor(index) {
    Object.assign(this, index);
    this.scripts.forEach((script, position) => {
      script.part = `script-${position}`;
      for (const entry of script.graphs)
        this.entries.set(entry.id, Object.assign(entry, { script, comesFrom: [], mayComeFrom: [] }));
    });
    for (const entry of this.entries.values()) {
      for (const [id, ...how] of entry.leadsTo) this.entries.get(id)?.comesFrom.push([entry.id, ...how]);
      for (const [id, ...how] of entry.mayLeadTo) this.entries.get(id)?.mayComeFrom.push([entry.id, ...how]);
    }
  }

  // As on the command line, the namespace may be left out, and case counts only where it must.
  find(wanted) {
    const folded = wanted.toLowerCase();
    const fits = ({ id }) => [id, localName(id)].some(name => name.toLowerCase() === folded);
    return this.entries.get(wanted) ?? [...this.entries.values()].find(fits);
  }

  findScript(wanted) {
    return this.scripts.find(({ name }) => name && name.toLowerCase() === wanted?.toLowerCase());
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
}
