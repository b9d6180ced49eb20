// Writes JSON in a page that may have its own `JSON`, or a `toJSON` for all arrays or all objects.

const keys = {}.constructor.keys;
const kindOf = (value) => ({}).toString.call(value).slice("[object ".length, -1);
const ESCAPES = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };
const escaped = (letter) => ESCAPES[letter] ?? `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
const quoted = (text) => `"${text.replace(/["\\\p{Surrogate}]|[^ -\u{10ffff}]/gu, escaped)}"`;

function plainValue(value, key) {
  if (value === null || typeof value !== "object") return value;
  const kind = kindOf(value);
  if (kind === "Date") return value.getTime() === value.getTime() ? value.toISOString() : null;
  if (kind === "String" || kind === "Number" || kind === "Boolean") return value.valueOf();
  const { toJSON } = value;
  return typeof toJSON === "function" && toJSON !== [].toJSON && toJSON !== {}.toJSON ? value.toJSON(key) : value;
}

// Returns undefined where `JSON.stringify` does, and throws a text where that throws.
export function toJson(given, key = "", around = []) {
  const value = plainValue(given, key);
  if (typeof value === "string") return quoted(value);
  if (typeof value === "number") return value - value === 0 ? `${value}` : "null";
  if (typeof value === "boolean" || value === null) return `${value}`;
  if (typeof value === "bigint") throw "TypeError: JSON cannot hold a BigInt";
  if (typeof value !== "object") return undefined;
  if (around.indexOf(value) >= 0) throw "TypeError: JSON cannot hold a circular structure";
  around.push(value);
  const isArray = [].constructor.isArray(value);
  const names = isArray ? null : keys(value);
  const parts = [];
  for (let index = 0; index < (names ?? value).length; index++) {
    const name = isArray ? index : names[index];
    const part = toJson(value[name], `${name}`, around);
    if (isArray) parts.push(part ?? "null");
    else if (part !== undefined) parts.push(`${quoted(name)}:${part}`);
  }
  around.pop();
  return isArray ? `[${parts.join(",")}]` : `{${parts.join(",")}}`;
}
