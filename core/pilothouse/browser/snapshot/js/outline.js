// A document as a tree of what a person can see or hear in it, less what would only be said twice.

const CONTROLS = new Set(CONTROL_ROLES);
// Their name tells them from their like, so it stays even if their children spell it.
const KNOWN_BY_NAME = words(
  "alertdialog application banner columnheader complementary contentinfo dialog document figure form grid " +
  "group listbox main menu menubar navigation radiogroup region rowheader search table tablist tabpanel " +
  "toolbar tree treegrid",
);
const isText = (child) => typeof child === "string";
const onlyText = (node) => (node.children.length === 1 && isText(node.children[0]) ? node.children[0] : "");

// `keyFor` gives the key of an element that has this role and name. `scope` is an element or null.
function outline(top, keyFor, scope) {
  let count = 0;
  const root = { name: "", children: [] };
  take(top, root, scope === document.documentElement);
  return joinTexts(root.children);

  function take(element, parent, within) {
    const facts = about(element);
    if (facts.order) return; // it was owned from elsewhere
    facts.order = ++count;
    if (facts.display === "none") return parent.children.push(" ");
    within ||= element === scope;
    const drawn = isDrawn(element);
    const node = drawn ? nodeFor(element, parent, within) : null;
    const holder = node ?? parent;
    const gap = isBlock(element) ? " " : "";
    const speaks = drawn && holder.role !== "textbox";
    holder.children.push(drawn ? gap + generated(element, "::before") : gap);
    for (const child of holder.role === "iframe" ? [] : childrenOf(element)) {
      if (child instanceof Element) take(child, holder, within);
      else if (speaks) holder.children.push(child.data);
    }
    holder.children.push(drawn ? generated(element, "::after") + gap : gap);
    if (node) parent.children.push(...finished(node, parent));
  }

  function nodeFor(element, parent, within) {
    const facts = about(element);
    const { tag, style } = facts;
    const framing = tag === "iframe" || tag === "frame";
    const role = framing ? "iframe" : roleOf(element) || "generic";
    // Editors and disclosure triangles are controls, though they have no role.
    const editor = attribute(element, "contenteditable") !== null && attribute(element, "role") === null && element.isContentEditable;
    const unmarked = editor || tag === "summary";
    if (role === "none" || (role === "generic" && !unmarked && isRunOfText(element))) return null;
    const { name, sources } = framing ? { name: "", sources: [] } : nameOf(element);
    const touchable = takesRoom(element) && (framing || style.pointerEvents !== "none");
    const points = touchable && style.cursor === "pointer";
    // A checkbox behind its label cannot be hit, but can be used.
    const keyed = touchable || (CONTROLS.has(role) && role !== "option" && !isAriaHidden(element));
    const valued = (tag === "input" || tag === "textarea") && !/^(checkbox|radio|file)$/.test(element.type);
    parent.hasInner = true;
    return (facts.node = {
      element, role, name, sources, touchable, points, within,
      editor: editor && touchable,
      unmarked: unmarked && touchable,
      underPointer: parent.points || parent.underPointer,
      key: keyed ? keyFor(element, role, name) : null,
      children: valued ? [element.type === "password" && element.value ? MASK : element.value] : [],
    });
  }
}

function isRunOfText(element) {
  const first = firstIn(element);
  return first instanceof Text && !nextTo(first) && /^(inline|contents)$/.test(about(element).display);
}

function joinTexts(children) {
  const joined = [];
  let text = "";
  for (const child of [...children, null]) {
    if (isText(child)) {
      text += child;
      continue;
    }
    if (text && (text = tidy(text))) joined.push(text);
    if (child) joined.push(child);
    text = "";
  }
  return joined;
}

// What stands for a node in its parent, once its children are known: itself, its child or nothing.
function finished(node, parent) {
  const plain = node.role === "generic" && !node.unmarked;
  node.mute = node.role === "generic" && !node.hasInner; // its text is no stand-in for a name
  node.children = joinTexts(node.children);
  if (onlyText(node) === node.name && node.name) node.children = [];
  dropSpeltName(node);
  const [first] = node.children;
  if (!node.name && !first && (plain || node.role === "img")) return node.points && !node.underPointer ? [node] : [];
  if (!plain || node.children.length > 1) return [node];
  if (first?.role === "generic" && !first.name && !first.unmarked && onlyText(first)) node.children = first.children;
  const says = node.name ? !first && node.name : onlyText(node);
  if (says && says === parent.name) {
    node.mute = true;
    return [];
  }
  return !node.name && node.children[0].touchable ? node.children : [node];
}

// A row's name is all that its cells say, and they have lines of their own.
function dropSpeltName(node) {
  const { order } = about(node.element);
  const givers = node.sources.map(about).filter((each) => each.node?.touchable && each.node !== node);
  if (!node.touchable || !givers.length) return;
  if (!KNOWN_BY_NAME.has(node.role) && givers.every((each) => each.order > order && !each.node.mute)) node.name = "";
  else for (const each of givers) each.node.mute = false; // this name says it for them
}
