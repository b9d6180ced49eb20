// Runs source as a console would, and returns its last value as JSON. It runs nothing if the
// document is not on the expected origin.

export default async ([source, origin, asTest, longest]) => {
  const bare = (text) => text.replace(/\.(?=$|:\d+$)/, "");
  const here = location.origin === "null" ? window.origin : location.origin;
  const onSite = /^https?:/.test(location.origin);
  if (origin ? bare(here) !== origin : onSite) return { moved: true };

  // Only compiled, so that code with a top-level await or return still runs just once.
  const compiles = (text) => {
    try {
      new Function(text);
      return true;
    } catch {
      return false;
    }
  };
  const forms = [`(async () => (\n${source}\n))()`, `(async () => {\n${source}\n})()`];
  const plain = compiles(`class _ { static {\n${source}\n} }`) || !/\b(await|return)\b/.test(source);
  try {
    let value = await (0, eval)(plain ? source : (forms.find(compiles) ?? source));
    if (asTest) return { holds: !!(typeof value === "function" ? await value() : value) };
    if (typeof value === "bigint") return { unserializable: `${value}n` };
    const json = JSON.stringify(value);
    if (json?.length > longest) return { tooLong: json.length };
    const lost = json === undefined || (typeof value === "number" && !Number.isFinite(value));
    return lost ? { unserializable: typeof value === "function" ? "function" : String(value) } : { json };
  } catch (error) {
    const thrown = String(error);
    return thrown.length > longest ? { tooLong: thrown.length } : { thrown };
  }
};
