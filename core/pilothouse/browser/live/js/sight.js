// Whether a person would see something, and in what colour.

const PICTURES = new Set(["img", "svg", "canvas", "video"]);
const colours = new Map();
let swatch;

// The canvas reads every CSS colour space for us.
function rgba(colour) {
  if (!colours.has(colour)) {
    swatch ??= new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    swatch.clearRect(0, 0, 1, 1);
    swatch.fillStyle = colour;
    swatch.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = swatch.getImageData(0, 0, 1, 1).data;
    colours.set(colour, { rgb: (red << 16) | (green << 8) | blue, alpha: alpha / 255 });
  }
  return colours.get(colour);
}

function inViewport(box) {
  return box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
}

function isDrawn(element) {
  return element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

// A faint tint, or a clear link stretched over a card, hides nothing.
function hidesWhatIsBelow(element) {
  const style = styleOf(element);
  const solid = ["img", "video", "iframe"].includes(element.localName);
  const filled = solid || style.backgroundImage.includes("url(") || style.backdropFilter !== "none";
  const alpha = filled ? 1 : rgba(style.backgroundColor).alpha;
  return alpha * style.opacity >= 0.25 && isDrawn(element);
}

function clips(element, x, y) {
  if (styleOf(element).overflow === "visible" || element.contains(document.body)) return false;
  const box = element.getBoundingClientRect();
  return x < box.left || x > box.right || y < box.top || y > box.bottom;
}

function seenAt(element, x, y) {
  if (x < 0 || y < 0 || x >= innerWidth || y >= innerHeight) return false;
  const root = element.getRootNode();
  if (root.elementFromPoint(x, y) === element) return true;
  const stack = root.elementsFromPoint(x, y);
  const depth = stack.indexOf(element);
  if (depth >= 0) return !stack.slice(0, depth).some(hidesWhatIsBelow);
  if (styleOf(element).pointerEvents !== "none") return false;
  // Hit tests pass through it, so only clipping and fixed overlays can be told.
  const own = [...lineage(element)];
  const overlays = (other) =>
    [...lineage(other)].some((up) => !own.includes(up) && styleOf(up).position === "fixed");
  if (own.some((up) => clips(up, x, y))) return false;
  return !stack.some((other) => overlays(other) && hidesWhatIsBelow(other));
}

function seenInMiddle(element, box) {
  const x = (Math.max(box.left, 0) + Math.min(box.right, innerWidth)) / 2;
  const y = (Math.max(box.top, 0) + Math.min(box.bottom, innerHeight)) / 2;
  return seenAt(element, x, y);
}

function placeFrame(frameElement) {
  const box = frameElement.getBoundingClientRect();
  const shown = box.width > 4 && box.height > 4 && inViewport(box) && isDrawn(frameElement);
  return shown ? { ...contentBox(frameElement), focused: focusedElement() === frameElement } : null;
}

function seenThrough(frameElement, points) {
  return JSON.parse(points).map(([x, y]) => (seenAt(frameElement, x, y) ? "1" : "0")).join("");
}

function lookOf(element, style = styleOf(element)) {
  const look = { colour: rgba(element instanceof SVGElement ? style.fill : style.color).rgb };
  if (style.fontWeight >= 600 || parseFloat(style.fontSize) >= 24) look.bold = true;
  if (style.fontStyle !== "normal") look.italic = true;
  for (const up of lineage(element)) {
    const { textDecorationLine, display } = styleOf(up);
    if (textDecorationLine.includes("underline")) look.underline = true;
    if (textDecorationLine.includes("line-through")) look.struck = true;
    if (display !== "inline") break;
  }
  return look;
}
