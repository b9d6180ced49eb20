// Reads the text that a ::before or an ::after draws.

const PARTS = /[\w-]+\((?:"(?:[^"\\]|\\.)*"|[^")])*\)|"(?:[^"\\]|\\.)*"|[^\s"]+/g;
const QUOTES = { "open-quote": "“", "close-quote": "”" };

const unescaped = (string) =>
  string.slice(1, -1).replace(/\\([\da-f]{1,6}) ?|\\(.)/g, (_, code, letter) => letter ?? String.fromCodePoint(parseInt(code, 16)));

// Takes its computed style. No script can read a counter, so `…` stands for one among other text.
export function contentText(style) {
  const { content } = style;
  if (content === "none" || content === '""') return "";
  if (style.display === "none" || style.visibility !== "visible" || style.opacity === "0") return "";
  let text = "";
  for (const part of content.match(PARTS) ?? []) {
    if (part === "/") break; // what follows is for screen readers
    text += part.startsWith('"') ? unescaped(part) : part.startsWith("counter") ? "…" : (QUOTES[part] ?? "");
  }
  return content.startsWith("counter") && !/[\p{L}\p{N}]/u.test(text) ? "" : text;
}
