// What every view builds with. A user's text enters the page only as text nodes, through `make`.

const byId = id => document.getElementById(id);

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

// replaceChildren(...many) would overflow the stack.
function fill(element, children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function richText(text, pieces = words => [words]) {
  const runs = Array.isArray(text) ? text : [{ text: plainText(text) }];
  const spans = runs.map(({ text, bold, color }) =>
    fill(make("span", { className: `${bold ? "bold" : ""} ${color ?? ""}`.trim() }), pieces(text)),
  );
  return fill(make("span", { className: "rich" }), spans);
}

const sentence = words => `${words[0].toUpperCase()}${words.slice(1)}.`;

// As the command line gives a fault or a warning.
function diagnosticCard({ code, message, remedy }, ...more) {
  const heading = make("small", {}, code);
  return make(
    "div",
    { className: "diagnostic" },
    heading,
    make("p", {}, sentence(message)),
    remedy && make("p", { className: "remedy" }, `Help: ${remedy}.`),
    ...more,
  );
}

const cloneOf = id => byId(id).content.firstElementChild.cloneNode(true);
const isStill = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

// Shows `button` while `element` has more below, since a phone shows no scroll bar. Returns what to call on a change.
function offerMore(element, button) {
  const update = () => void (button.hidden = element.scrollHeight - element.scrollTop - element.clientHeight < 30);
  button.onclick = () => element.scrollBy(0, 0.8 * element.clientHeight);
  element.addEventListener("scroll", update);
  new ResizeObserver(update).observe(element);
  return update;
}
