// Runs source as a console would, and returns its last value as JSON. It runs nothing if the
// document is not on the expected origin. The page may have replaced any global but `location`.

import { toJson } from "./lib/to-json.js";

const Compiled = (() => {}).constructor;
const textOf = "".constructor;

// Only compiled, so that code with a top-level await or return still runs just once.
function compiles(text) {
  try {
    Compiled(text);
    return true;
  } catch {
    return false;
  }
}

function hasEval() {
  try {
    return (0, eval)("6 * 7") === 42;
  } catch {
    return false;
  }
}

// Only `eval` gives the value of a last statement, and declares variables for later code.
function run(source) {
  const plain = compiles(`class _ { static {\n${source}\n} }`) || !/\b(await|return)\b/.test(source);
  if (plain && hasEval()) return (0, eval)(source);
  const expression = `return (async () => (\n${source.trimEnd().replace(/;$/, "")}\n))()`;
  return Compiled(compiles(expression) ? expression : `return (async () => {\n${source}\n})()`)();
}

export default async ({ source, origin, asTest, longest }) => {
  const bare = (text) => text.replace(/\.(?=$|:\d+$)/, "");
  const here = location.origin === "null" ? window.origin : location.origin;
  const onSite = /^https?:/.test(location.origin);
  if (origin ? bare(here) !== origin : onSite) return { moved: true };
  try {
    const value = await run(source);
    if (asTest) return { holds: !!(typeof value === "function" ? await value() : value) };
    if (typeof value === "bigint") return { unserializable: `${value}n` };
    const json = toJson(value);
    if (json?.length > longest) return { tooLong: json.length };
    const lost = json === undefined || (typeof value === "number" && json === "null");
    return lost ? { unserializable: typeof value === "function" ? "function" : textOf(value) } : { json };
  } catch (error) {
    const thrown = textOf(error);
    return thrown.length > longest ? { tooLong: thrown.length } : { thrown };
  }
};
