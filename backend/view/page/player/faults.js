// Why a play stops, in the words of runtime/step/faults.py.

const placeOf = ({ graph, node }) => `${graph}#${writtenNode(node)}`;

class FlagError extends Error {}

class Fault extends Error {
  // `culprit` is what skipping on has to get past: {edge}, {loop} or {isChoice}, or else the instruction.
  constructor(code, message, remedy, culprit = {}) {
    super(message);
    Object.assign(this, { code, remedy, culprit });
  }

  static deadLink(here, target, edge) {
    const message = `${placeOf(here)} leads to ${placeOf(target)}, which is not in the files given`;
    return new Fault("PLAY_DEAD_LINK", message, "give the file that holds it, or mend the edge", { edge });
  }

  static noOption(here) {
    const message = `the choice at ${placeOf(here)} has no option to pick`;
    return new Fault("PLAY_NO_OPTION", message, "keep one always open", { isChoice: true });
  }

  static flagType(error, here, culprit) {
    return new Fault("PLAY_FLAG_TYPE", `${error.message}, at ${placeOf(here)}`, "keep each flag to one type", culprit);
  }

  static unknownCommand({ op, purpose = "" }, here) {
    const remedy = "mark it optional, or play the story on an engine that provides it";
    return new Fault(
      "SCRIPT_UNKNOWN_COMMAND",
      `nobody provides ${op}, which ${placeOf(here)} requires${purpose}`,
      remedy,
    );
  }

  static silentLoop(loop) {
    const message = `the story loops without showing anything, through ${Fault.#named(loop)}`;
    return new Fault("PLAY_SILENT_LOOP", message, "give the loop a way out, or set the flag that it waits for", {
      loop,
    });
  }

  static endless(loop) {
    const message = `the story repeats its lines without a choice or an end, through ${Fault.#named(loop)}`;
    return new Fault("PLAY_ENDLESS", message, "give the loop a way out", { loop });
  }

  static #named(positions) {
    const places = [...new Set(positions.map(placeOf))].sort();
    return places.slice(0, 8).join(", ") + (places.length > 8 ? ", ..." : "");
  }
}

function skippingWords({ culprit: { loop, isChoice } }) {
  return loop ? "Skip on, out of the loop" : isChoice ? "Skip on, with every option open" : "Skip on";
}
