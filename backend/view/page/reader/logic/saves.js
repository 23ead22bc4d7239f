// A reading's moment as data that outlasts the page, and edits of the story.

const SAVE_FORMAT = 1;
const SAVED_BACKLOG = 100;
const SAVED_NEIGHBOURS = 100; // instructions on each side, by which a place is known again

class SaveError extends Error {}

const fingerprint = ({ op, args, when }) => hashOf(JSON.stringify([op, args, when]));

function toSave(story, { player, scene, backlog }, words) {
  const frames = framesOf(player.here).map(position => {
    const { graph, node, at } = position,
      body = story.body(position),
      first = Math.max(0, at - SAVED_NEIGHBOURS);
    return {
      graph,
      node,
      op: body[at].op,
      first,
      at: at - first,
      prints: body.slice(first, at + SAVED_NEIGHBOURS).map(fingerprint),
    };
  });
  const { upcoming, flags, spent, seed } = player;
  const rest = { upcoming, flags, spent, seed, scene, backlog: backlog.slice(-SAVED_BACKLOG) };
  return { format: SAVE_FORMAT, time: Date.now(), words: words.slice(0, 160), frames, ...rest };
}

// Gives the moment, and a `notice` if that is not quite the one that was saved. Throws SaveError.
function fromSave(story, save) {
  if (save.format !== SAVE_FORMAT) throw new SaveError("This save is from another version of the reader.");
  const { frames, upcoming, spent, seed, scene, backlog } = save;
  if (upcoming && !story.has(upcoming)) throw new SaveError("The story has changed, and its first scene is gone.");
  let here, notice;
  for (const frame of frames.toReversed()) {
    const isThere = story.has(frame),
      place = { graph: frame.graph, node: isThere ? frame.node : writtenNode(frame.node) };
    if (!story.has(place)) throw new SaveError("The story has changed, and the scene of this save is gone.");
    const { at, isExact } = isThere ? findAgain(story.body(place), frame) : { at: 0 };
    if (!isExact)
      notice = `The story has changed since this save, so ${isThere ? "it goes on from nearby" : "its scene starts again"}.`;
    // A `return` goes on one past its caller's place.
    here = { ...place, at: isExact || frame === frames[0] ? at : at - 1, caller: here };
  }
  return {
    moment: { player: { here, upcoming, flags: flagsNow(story, save.flags), spent, seed }, scene, backlog },
    notice,
  };
}

// As a diff would: the same instruction, or a reworded one in its place, or else the start of what has changed there.
function findAgain(body, { op, first, at, prints }) {
  const now = body.map(fingerprint);
  if (prints.every((print, each) => now[first + each] === print)) return { at: first + at, isExact: true };
  const pairs = commonPairs(prints, now);
  const [oldBefore, newBefore] = pairs.findLast(([old]) => old < at) ?? [-1, Math.min(first, now.length) - 1];
  const [oldAfter, newAfter] = pairs.find(([old]) => old >= at) ?? [prints.length, now.length];
  if (oldAfter === at) return { at: newAfter, isExact: true };
  const reworded = newBefore + at - oldBefore,
    isExact = oldAfter - oldBefore === newAfter - newBefore && body[reworded].op === op;
  return { at: isExact ? reworded : newBefore + 1, isExact };
}

// The positions, in each, of a longest common subsequence.
function commonPairs(old, now) {
  const longest = Array.from({ length: old.length + 1 }, () => new Uint16Array(now.length + 1)),
    pairs = [];
  for (let a = old.length - 1; a >= 0; a--) {
    for (let b = now.length - 1; b >= 0; b--) {
      longest[a][b] = old[a] === now[b] ? longest[a + 1][b + 1] + 1 : Math.max(longest[a + 1][b], longest[a][b + 1]);
    }
  }
  for (let a = 0, b = 0; a < old.length && b < now.length;) {
    if (old[a] === now[b]) pairs.push([a++, b++]);
    else if (longest[a + 1][b] >= longest[a][b + 1]) a++;
    else b++;
  }
  return pairs;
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
