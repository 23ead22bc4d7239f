// Arithmetic that several parts need.

// `otherwise` is for a value that is no number.
function within(value, low, high, otherwise) {
  return typeof value === "number" ? Math.min(high, Math.max(low, value)) : otherwise;
}

// FNV-1a.
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

const newSeed = () => crypto.getRandomValues(new Uint32Array(1))[0];
