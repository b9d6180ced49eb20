// What the hub holds of a document. A key stands for one element for as long as it keeps its role
// and name, and no other document has the same.

const prefix = crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);
const lastSeen = new WeakMap();
let issued = 0;
let elements = new Map(); // by key, as of the last reading

function keyFor(element, role, name) {
  let seen = lastSeen.get(element);
  if (seen?.role !== role || seen.name !== name) lastSeen.set(element, (seen = { role, name, key: `${prefix}-${++issued}` }));
  elements.set(seen.key, element);
  return seen.key;
}

const answer = ({ detail }) => present(elements.get(detail));

// In the order of the document, and flat, so that no depth is too much for a parser.
function flatten(children, boxes, rows = [], depth = 0, underPointer = false) {
  for (const node of children) {
    if (isText(node)) {
      rows.push([depth, "text", "", node, null, {}]);
      continue;
    }
    const { element, role } = node;
    const text = onlyText(node);
    const box = boxes && boxOf(element);
    rows.push([depth, role, node.name, text, node.key, {
      states: statesOf(element, role),
      clickable: (node.points && !underPointer) || (node.unmarked && !node.editor) || undefined,
      editable: node.editor || undefined,
      within: node.within || undefined,
      marked: (holdsText(node, text) && !isPublic(element)) || undefined,
      url: role === "link" ? addressOf(element) : undefined,
      box: box ? Object.fromEntries(["x", "y", "width", "height"].map((side) => [side, Math.round(box[side])])) : undefined,
    }]);
    if (!text) flatten(node.children, boxes, rows, depth + 1, underPointer || node.points);
  }
  return rows;
}

function holdsText({ element, children }, text) {
  if (!children.length) return false;
  const editor = attribute(element, "contenteditable") !== null && element.isContentEditable;
  return editor || (text && matches(element, "input, textarea"));
}

function addressOf(link) {
  const address = attribute(link, "href");
  if (address === null) return undefined;
  try {
    return new URL(address, link.baseURI).href.replace(/^(data:[^,]*,).*/s, "$1…");
  } catch {
    return address;
  }
}

const when = (target, type) => new Promise((done) => target.addEventListener(type, done, { once: true }));

return {
  async read({ boxes, scope }) {
    while (!document.body && document.readyState === "loading") {
      await Promise.race([when(document, "readystatechange"), new Promise((done) => setTimeout(done, 20))]);
    }
    addEventListener(ASKING, answer); // again each time, since document.open() removes it
    elements = new Map();
    const top = document.body ?? document.documentElement;
    try {
      return JSON.stringify(top ? flatten(outline(top, keyFor, scope && summon(scope)), boxes) : []);
    } finally {
      known.clear();
      labelsByRoot.clear();
    }
  },

  // A frame's element, or null if its document has not come. One that is on its way gets a moment.
  async frame(key) {
    const frame = elements.get(key);
    const awaited = () =>
      /^(?!about:|javascript:)./.test(frame.src) && frame.contentDocument?.URL === "about:blank" && !frame.contentDocument.body?.firstChild;
    if (frame && awaited() && frame.loading !== "lazy") {
      await Promise.race([when(frame, "load"), new Promise((done) => setTimeout(done, 250))]);
    }
    return frame && !awaited() ? frame : null;
  },
};
