// What the other scripts share. They are joined into one function, so nothing becomes global.

const WAS_PASSWORD = Symbol.for("pilothouse.wasPassword");

const styles = new Map();

function styleOf(element) {
  if (!styles.has(element)) styles.set(element, getComputedStyle(element));
  return styles.get(element);
}

// Parents and children as they are drawn: through slots and open shadow roots.
function parentOf(node) {
  return node.assignedSlot ?? node.parentElement ?? node.parentNode?.host ?? null;
}

function childrenOf(element) {
  const assigned = element.localName === "slot" ? element.assignedNodes() : [];
  return assigned.length ? assigned : (element.shadowRoot ?? element).childNodes;
}

function* lineage(element) {
  for (; element; element = parentOf(element)) yield element;
}

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

// The element that a gesture goes to: the one at the point, or else the one with the focus.
function aim(point) {
  let element = point ? document.elementFromPoint(point.x, point.y) : focusedElement();
  while (point && element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(point.x, point.y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element ?? document.documentElement;
}

function contentBox(element) {
  const outer = element.getBoundingClientRect();
  const scale = outer.width / element.offsetWidth || 1;
  const padding = (side) => parseFloat(styleOf(element)[`padding${side}`]) || 0;
  return {
    x: outer.x + (element.clientLeft + padding("Left")) * scale,
    y: outer.y + (element.clientTop + padding("Top")) * scale,
    width: (element.clientWidth - padding("Left") - padding("Right")) * scale,
    height: (element.clientHeight - padding("Top") - padding("Bottom")) * scale,
    scale,
  };
}

function pointInside(frameElement, point) {
  const { x, y, scale } = contentBox(frameElement);
  return { x: (point.x - x) / scale, y: (point.y - y) / scale };
}

// Remembered, because a "show password" button changes the field's type.
function isPassword(field) {
  const hidden = field.type === "password" || styleOf(field).webkitTextSecurity !== "none";
  if (hidden || /-password\b/i.test(field.getAttribute("autocomplete"))) field[WAS_PASSWORD] = true;
  return field[WAS_PASSWORD] === true;
}

function isDropDown(element) {
  return element?.localName === "select" && !element.multiple && element.size <= 1;
}

function toJson(value) {
  return JSON.stringify(value, (_, item) => {
    if (typeof item === "string") return item.toWellFormed();
    return typeof item === "number" ? Math.round(item * 1000) / 1000 : item;
  });
}
