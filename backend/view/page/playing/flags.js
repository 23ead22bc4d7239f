// A flag's value as a person types it, by the rules of `play --set`.

// Nothing is no value.
function typedValue(typed) {
  const text = typed.trim();
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  if (/^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(text) && Number.isFinite(Number(text))) return Number(text);
  return /^(["']).*\1$/s.test(text) ? text.slice(1, -1) : text || undefined;
}

const spelledValue = value => (typeof value === "string" ? `"${value}"` : `${value ?? ""}`);

// What a declared flag needs, if it cannot hold the value.
function unmetNeed(variable, value) {
  if (!variable) return "";
  const { start, bounds, isWhole } = variable,
    [low, high] = bounds ?? [-(2 ** 31), 2 ** 31 - 1];
  if (isWhole) {
    const fits = Number.isInteger(value) && low <= value && value <= high;
    return fits ? "" : `a whole number${bounds ? ` from ${low} to ${high}` : " of 32 bits"}`;
  }
  const needs = { boolean: "true or false", number: "a number", string: "text, in quotes if it looks like a number" };
  return typeof value === typeof start ? "" : needs[typeof start];
}
