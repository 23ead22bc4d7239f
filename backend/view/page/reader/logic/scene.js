// What is on the stage, as the directions so far have left it. A scene is never changed, so saves can share it.

const EMPTY_SCENE = { background: null, cast: [], music: null, fog: 0, camera: { zoom: 1, x: 0, y: 0 } };
const POSITIONS = {
  "far-left": 0.12,
  left: 0.25,
  center: 0.5,
  centre: 0.5,
  middle: 0.5,
  right: 0.75,
  "far-right": 0.88,
};

function sceneAfter(scene, { op, args }) {
  switch (op) {
    case "core:bg":
      return { ...scene, background: args.asset, fog: args.asset === scene.background ? scene.fog : 0 };
    case "core:cast":
      return { ...scene, cast: castAfter(scene.cast, args) };
    case "core:bgm":
      return {
        ...scene,
        music: args.action === "play" ? { asset: args.asset, loop: args.loop ?? true, volume: args.volume ?? 1 } : null,
      };
    case "core:effect":
      return localName(args.name) === "fog" ? { ...scene, fog: within(args.params?.density, 0, 1, 0.6) } : scene;
    case "core:camera":
      return { ...scene, camera: cameraAfter(scene.camera, args) };
    default:
      return scene;
  }
}

function castAfter(cast, { id, action, asset, position, layer }) {
  const old = cast.find(member => member.id === id);
  if (action === "hide") return cast.filter(member => member !== old);
  if (!old && !asset) return cast;
  const member = { id, asset: asset ?? old.asset, position: position ?? old?.position, layer: layer ?? old?.layer };
  return old ? cast.map(each => (each === old ? member : each)) : [...cast, member];
}

function cameraAfter(camera, { action, params }) {
  if (action === "reset") return EMPTY_SCENE.camera;
  if (action === "zoom") return { ...camera, zoom: within(params?.scale, 1, 4, 1.25) };
  if (action !== "pan") return camera;
  // Only a picture that is larger than the screen can move without showing its edge.
  return { zoom: Math.max(camera.zoom, 1.15), x: within(params?.x, -1, 1, 0), y: within(params?.y, -1, 1, 0) };
}

// From 0 at the left edge to 1, but never half off the screen. Nothing if the position is not one that is known.
function placeOfPosition(position) {
  const name = `${position}`.toLowerCase().replace("_", "-");
  return Object.hasOwn(POSITIONS, name) ? POSITIONS[name] : within(position, 0.1, 0.9);
}

// Those with no position share the gaps among the others, so as to leave the most room between any two.
function placesOf(cast) {
  const given = cast.map(member => placeOfPosition(member.position)),
    posts = [0, ...given.filter(Boolean).sort(), 1];
  const gaps = posts.slice(1).map((end, at) => ({ start: posts[at], width: end - posts[at], members: 0 }));
  const room = ({ width, members }) => width / (members + 2);
  for (const place of given) if (!place) gaps.reduce((a, b) => (room(b) > room(a) ? b : a)).members++;
  const free = gaps.flatMap(({ start, width, members }) =>
    Array.from({ length: members }, (_, at) => start + (width * (at + 1)) / (members + 1)),
  );
  return given.map(place => place ?? free.shift());
}

const foldedName = name => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

// The id is the speaker's name, or one word of it.
function isSpeaking({ id }, speaker) {
  return [speaker, ...speaker.split(/\s+/)].some(name => name && foldedName(name) === foldedName(id));
}
