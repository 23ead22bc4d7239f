"use strict";
// The page's data, which writer.py has put into it in named parts.

function bytesOf(name) {
  const text = atob(document.getElementById(`part-${name}`).textContent),
    bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

// The parts stand after this code, so that a large page can show its first view while the rest is still being read.
function arrivalOf(name) {
  return new Promise(resolve => {
    const look = () => document.getElementById(`part-${name}`)?.nextSibling && (observer.disconnect(), resolve()),
      observer = new MutationObserver(look);
    observer.observe(document.body, { childList: true });
    look();
  });
}

async function unpack(name) {
  await arrivalOf(name);
  return new Response(new Response(bytesOf(name)).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

let storyLoading;
const loadStory = () => (storyLoading ??= unpack("story").then(data => new Story(data)));
