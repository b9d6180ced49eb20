// Walks a document together with its shadow roots: the open ones, and the closed ones that
// closed-roots.js has made known.

// A page may have a `Node` of its own, such as a linked list's, so the DOM's constants are repeated.
export const ELEMENT_NODE = 1;
export const TEXT_NODE = 3;
const SHOW_ELEMENTS_AND_TEXT = 0x1 | 0x4;

// Set on the host of a closed root, to that root.
export const CLOSED_ROOT = Symbol.for("pilothouse.closedRoot");

// A form's fields take the place of its properties of the same name, so these go by the prototype.
const get = (kind, name, node) => Reflect.get(kind.prototype, name, node);
export const matches = (element, selector) => Element.prototype.matches.call(element, selector);
export const attribute = (element, name) => Element.prototype.getAttribute.call(element, name);
export const contains = (outer, node) => Element.prototype.contains.call(outer, node);
export const elementsIn = (parent) => [...(parent instanceof Element ? get(Element, "children", parent) : parent.children)];

// In a form, `shadowRoot` may be a field of that name. 11 is the node type of a shadow root.
export function shadowOf({ shadowRoot, [CLOSED_ROOT]: closed }) {
  return shadowRoot?.nodeType === 11 ? shadowRoot : (closed ?? null);
}

// None of these can have a shadow root. Leaving them out is quicker than asking each.
const POSSIBLE_HOSTS = ":not(td, tr, a, li, button, input, option, img, svg, path, i, label, th, br)";

// Lists `top` and every shadow root below it, the outer ones first.
export function openRoots(top) {
  const roots = [top];
  for (const root of roots) {
    for (const element of root.querySelectorAll(POSSIBLE_HOSTS)) {
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

// Lists the elements below `top` that match a selector, root by root.
export function findAll(top, selector) {
  return openRoots(top).flatMap((root) => [...root.querySelectorAll(selector)]);
}

// Lists the elements below `root` in document order, with a shadow tree right after its host.
export function elementsInOrder(root) {
  return [...root.querySelectorAll("*")].flatMap((element) =>
    shadowOf(element) ? [element, ...elementsInOrder(shadowOf(element))] : [element],
  );
}

// Visits `root` and each element, text node and shadow root below it, in the same order.
export function walk(root, visit) {
  const walker = document.createTreeWalker(root, SHOW_ELEMENTS_AND_TEXT);
  for (let node = root; node; node = walker.nextNode()) {
    visit(node);
    const shadow = shadowOf(node);
    if (shadow) walk(shadow, visit);
  }
}

// These two follow the tree as it is drawn: through slots and shadow roots.
export function parentOf(node) {
  if (!(node instanceof HTMLFormElement)) return node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;
  return get(Element, "assignedSlot", node) ?? get(Element, "parentElement", node) ?? get(Element, "parentNode", node)?.host ?? null;
}

export function childrenOf(element) {
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  return assigned.length ? assigned : (shadowOf(element) ?? element).childNodes;
}

export function focusedElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

// Returns the start of an element's visible text, on one line.
export function shortText(element, length) {
  return (element?.innerText ?? "").trim().replace(/\s+/g, " ").slice(0, length);
}

// Returns what stands for an element in an event's path, as a listener on the window sees it: the
// host of the outermost closed shadow root around it, or else the element itself.
export function seenFromWindow(element) {
  let seen = element;
  for (let root = element.getRootNode(); root.host; root = root.host.getRootNode()) {
    if (root.mode === "closed") seen = root.host;
  }
  return seen;
}

// A drawing has no line breaks. It gives each line of a text a place of its own.
export const startsDrawnLine = (element) =>
  element instanceof SVGTSpanElement && element.hasAttribute("x") && (element.hasAttribute("y") || element.hasAttribute("dy"));
