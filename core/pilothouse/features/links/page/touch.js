// Turns touches into input: a tap clicks, a swipe scrolls, a hold starts a drag, and a pinch zooms
// the picture.

const SLOP = 10;
const HOLD_MS = 450;
const DOUBLE_TAP_MS = 300;

const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
const between = (a, b) => ({
  clientX: (a.clientX + b.clientX) / 2,
  clientY: (a.clientY + b.clientY) / 2,
});

export function followTouch(viewport, helm) {
  const fingers = new Map(); // the latest event of each
  let doing = null; // "tap", "swipe", "drag" or "pinch"
  let first, lastTap, tapped, holding;

  const mouse = (action, event) => helm.steer({ kind: "mouse", action, ...viewport.toPage(event) });

  function begin(next, event) {
    clearTimeout(holding);
    if (doing === "drag") mouse("up", event);
    doing = next;
  }

  function tap(event) {
    const soon = lastTap && event.timeStamp - lastTap.timeStamp < DOUBLE_TAP_MS;
    const clicks = soon && distance(event, lastTap) < SLOP ? 2 : 1;
    lastTap = event;
    // The first tap of two may have zoomed the picture, and so put something else under the finger.
    if (clicks === 1) tapped = viewport.toPage(first);
    helm.touched(first);
    for (const action of ["down", "up"]) helm.steer({ kind: "mouse", action, ...tapped, clicks });
  }

  function pinch(before, after, other) {
    const [from, to] = [between(before, other), between(after, other)];
    viewport.zoom(distance(after, other) / (distance(before, other) || 1), from);
    viewport.pan(from.clientX - to.clientX, from.clientY - to.clientY);
  }

  viewport.element.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "mouse") return;
    event.preventDefault(); // or the browser would add mouse events of its own
    fingers.set(event.pointerId, event);
    if (fingers.size > 1) return begin("pinch", event);
    first = event;
    begin(viewport.holds(event) && !viewport.isStray(event) ? "tap" : "swipe", event);
    if (doing !== "tap" || !helm.held) return;
    holding = setTimeout(() => {
      doing = "drag";
      helm.touched(first);
      mouse("down", first);
    }, HOLD_MS);
  });

  viewport.element.addEventListener("pointermove", (event) => {
    const before = fingers.get(event.pointerId);
    if (!before || (doing === "tap" && distance(event, first) < SLOP)) return;
    fingers.set(event.pointerId, event);
    const other = [...fingers.values()].find((finger) => finger !== event);
    if (other) return pinch(before, event, other);
    if (doing === "drag") return mouse("move", event);
    if (doing === "tap") begin("swipe", event);
    const rest = viewport.pan(before.clientX - event.clientX, before.clientY - event.clientY);
    if (doing === "swipe" && viewport.holds(first) && (rest.dx || rest.dy)) {
      helm.steer({ kind: "wheel", ...viewport.toPage(first), ...rest });
    }
  });

  for (const type of ["pointerup", "pointercancel"]) {
    viewport.element.addEventListener(type, (event) => {
      if (!fingers.delete(event.pointerId)) return;
      if (doing === "tap" && type === "pointerup") tap(event);
      if (!fingers.size) begin(null, event);
    });
  }
}
