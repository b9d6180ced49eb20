// Builds the page's elements. Text from pages and agents only ever becomes text nodes.

export const $ = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) made.append(child); // a long line has too many to spread
  return made;
}

// Returns a `bdi` for the hub's pairs of a text and its tone.
export function toned(parts) {
  return element("bdi", "", parts.map(([text, tone]) => (tone === "plain" ? text : element("span", tone, text))));
}

export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

export function showScreen(id) {
  for (const screen of document.querySelectorAll("main")) screen.hidden = screen.id !== id;
}

export function showMessage(title, text) {
  $("message-title").textContent = title;
  $("message-text").textContent = text;
  showScreen("message");
}

export function waitsUntil(seconds) {
  const at = new Date(seconds * 1000);
  const day = at.toDateString() === new Date().toDateString() ? {} : { dateStyle: "medium" };
  return `waits until ${at.toLocaleString([], { ...day, timeStyle: "short" })}`;
}
