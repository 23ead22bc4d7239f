// A story's expressions, by the rules of middle/graph/flags.py. Each object has the name of its class as its `kind`.

const COMPARISONS = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};
// `| 0` wraps to 32 bits, and makes 0 of a division by zero.
const ARITHMETIC = {
  "+": (a, b) => (a + b) | 0,
  "-": (a, b) => (a - b) | 0,
  "*": Math.imul,
  "/": (a, b) => (a / b) | 0,
  "%": (a, b) => (a % b) | 0,
};

function holds(condition, flags) {
  const { op, left, right } = condition;
  if (condition.kind) return COMPARISONS[op](evaluate(left, flags), evaluate(right, flags));
  if (condition.not) return !holds(condition.not, flags);
  if (condition.all) return condition.all.every(part => holds(part, flags));
  if (condition.any) return condition.any.some(part => holds(part, flags));
  const value = flags.get(condition.flag);
  if (op === "set" || op === "unset") return (value === undefined) === (op === "unset");
  return (op === "eq" || op === "ne" || typeof value === "number") && COMPARISONS[op](value, condition.value);
}

function evaluate(expression, flags) {
  const { kind, flag, sign, left, right } = expression;
  if (kind === "Arithmetic") return ARITHMETIC[sign](evaluate(left, flags), evaluate(right, flags));
  if (kind === "Truth") return holds(expression.condition, flags);
  if (kind !== "Read") return expression;
  const value = flags.get(flag) ?? expression.default;
  if (typeof value !== typeof expression.default || (typeof value === "number" && value !== (value | 0))) {
    throw new FlagError(`cannot compute with ${flag}: it holds ${JSON.stringify(value)}`);
  }
  return value;
}

function plainText(text) {
  return Array.isArray(text) ? text.map(run => run.text).join("") : (text ?? "");
}

function filled(text, flags) {
  if (text?.kind) return text.pieces.map(piece => evaluate(piece, flags)).join("");
  return Array.isArray(text) ? text.map(run => ({ ...run, text: filled(run.text, flags) })) : text;
}

function applyOperation({ kind, flag, op, value, bounds }, flags) {
  if (kind) {
    const computed = evaluate(value, flags);
    return flags.set(flag, bounds ? within(computed, ...bounds) : computed);
  }
  if (op === "set") return flags.set(flag, value);
  if (op === "unset") return flags.delete(flag);
  const empty = op === "toggle" ? false : 0,
    old = flags.get(flag) ?? empty;
  if (typeof old !== typeof empty) {
    const [verb, wanted] = op === "toggle" ? ["toggle", "true or false"] : ["add to", "a number"];
    throw new FlagError(`cannot ${verb} ${flag}: it holds ${JSON.stringify(old)}, not ${wanted}`);
  }
  const next = op === "toggle" ? !old : old + value;
  if (Math.abs(next) === Infinity) throw new FlagError(`cannot add to ${flag}: the sum is not a finite number`);
  return flags.set(flag, next);
}
