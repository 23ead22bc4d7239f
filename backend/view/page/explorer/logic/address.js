// An address says what is shown: #script=Name, #graph, #graph#node, #graph#node#3 for a line under a node's heading, or
// nothing for the map. #graph#+7 is an instruction of the graph's function, in whichever view is open.
// A function as it was written is #graph#@, and in it #graph#@b2 is a box and #graph#@12 a line of its source.

function addressOf(graph, node, script) {
  const spell = text => encodeURIComponent(text).replace(/%3A|%40|%2F|%2B/g, decodeURIComponent);
  return script ? `#script=${spell(script)}` : `#${spell(graph)}${node ? `#${spell(node)}` : ""}`;
}

class Address {
  static ofStoryLine(graph, node, offset) {
    return addressOf(graph, node) + (offset ? `${node ? "" : "#"}#${offset}` : "");
  }

  static ofSourceLine(graph, line) {
    return addressOf(graph, `@${line}`);
  }

  static ofInstruction(graph, position) {
    return addressOf(graph, `+${position}`);
  }

  static #decoded(part) {
    try {
      return decodeURIComponent(part);
    } catch {
      return part;
    }
  }

  constructor(hash) {
    [this.name, this.node = "", this.offset = ""] = hash.slice(1).split("#").map(Address.#decoded);
    this.script = /^script=(.*)/is.exec(this.name)?.[1];
    this.line = this.#numberAfter("@");
    this.position = this.#numberAfter("+");
  }

  // Undefined if it suits either view.
  get isPlain() {
    if (this.position !== undefined || !(this.node || this.offset)) return undefined;
    return this.node.startsWith("@");
  }

  #numberAfter(sign) {
    return this.node.startsWith(sign) && /^\d+$/.test(this.node.slice(1)) ? Number(this.node.slice(1)) : undefined;
  }
}
