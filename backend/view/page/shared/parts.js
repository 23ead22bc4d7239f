"use strict";
// The page's data, which writer.py has put into it in named parts.

function bytesOf(name) {
  const text = atob(document.getElementById(`part-${name}`).textContent),
    bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

function unpack(name) {
  return new Response(new Response(bytesOf(name)).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

let storyLoading;
const loadStory = () => (storyLoading ??= unpack("story").then(data => new Story(data)));
