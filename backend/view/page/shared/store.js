// What a page keeps in the browser. Pages opened from disk may share one storage, so each key has the page's path.

class Store {
  // `area` is "localStorage" or "sessionStorage": even naming one can throw, where the browser forbids it.
  constructor(area, name) {
    this.area = area;
    this.prefix = `pexgraph ${location.pathname} ${name} `;
  }

  read(key) {
    try {
      return JSON.parse(window[this.area].getItem(this.prefix + key));
    } catch {
      return null;
    }
  }

  // Returns whether the browser took it.
  write(key, value) {
    try {
      window[this.area].setItem(this.prefix + key, JSON.stringify(value));
      return true;
    } catch {
      return false;
    }
  }
}
