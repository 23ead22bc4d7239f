// A reading's moment as data that outlasts the page, and edits of the story.

const SAVE_FORMAT = 1;
const SAVED_BACKLOG = 100;

class SaveError extends Error {}

// FNV-1a.
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

const fingerprint = ({ op, args, when }) => hashOf(JSON.stringify([op, args, when]));

function toSave(story, { player, scene, backlog }, words) {
  const frames = framesOf(player.here).map(position => {
    const { graph, node, at } = position,
      body = story.body(position);
    return { graph, node, at, length: body.length, op: body[at]?.op, print: body[at] && fingerprint(body[at]) };
  });
  const { upcoming, flags, spent, seed } = player;
  const rest = { upcoming, flags, spent, seed, scene, backlog: backlog.slice(-SAVED_BACKLOG) };
  return { format: SAVE_FORMAT, time: Date.now(), words: words.slice(0, 160), frames, ...rest };
}

// Gives the moment, and whether it `isExact`. Throws SaveError.
function fromSave(story, save) {
  if (save.format !== SAVE_FORMAT) throw new SaveError("This save is from another version of the reader.");
  const { frames, upcoming, spent, seed, scene, backlog } = save;
  if (upcoming && !story.has(upcoming)) throw new SaveError("The story has changed, and its first scene is gone.");
  let here,
    isExact = true;
  for (const frame of frames.toReversed()) {
    const found = findAgain(story, frame),
      start = { graph: frame.graph, node: writtenNode(frame.node) };
    if (!found && !story.has(start)) throw new SaveError("The story has changed, and the scene of this save is gone.");
    isExact &&= Boolean(found);
    // A `return` goes on one past its caller's place.
    here = { ...(found ?? { ...start, at: frame === frames[0] ? 0 : -1 }), caller: here };
  }
  return {
    moment: { player: { here, upcoming, flags: flagsNow(story, save.flags), spent, seed }, scene, backlog },
    isExact,
  };
}

// The same instruction, as near as may be to where it was, or else a reworded one in its place.
function findAgain(story, { graph, node, at, length, op, print }) {
  if (!story.has({ graph, node })) return null;
  const body = story.body({ graph, node });
  const same = [...body.keys()].filter(each => fingerprint(body[each]) === print);
  const [nearest] = same.sort((a, b) => Math.abs(a - at) - Math.abs(b - at));
  const found = nearest ?? (body.length === length && body[at]?.op === op ? at : undefined);
  return found === undefined ? null : { graph, node, at: found };
}

// A flag that has since been declared, or given another type or range, agrees with its declaration.
function flagsNow(story, saved) {
  const flags = new Map(saved);
  for (const [flag, { start, bounds }] of story.variables) {
    const value = typeof flags.get(flag) === typeof start ? flags.get(flag) : start;
    flags.set(flag, bounds ? within(value, ...bounds) : value);
  }
  return [...flags];
}
