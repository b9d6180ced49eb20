// Sends the mouse and its wheel to the page. `helm` has `held`, `steer(gesture)` and
// `touched(event)`.

const BUTTONS = ["left", "middle", "right"];
const WHEEL_UNITS = [1, 32, 600]; // pixels, lines, pages

function modifiers(event) {
  const held = { Alt: event.altKey, Control: event.ctrlKey || event.metaKey, Shift: event.shiftKey };
  return Object.keys(held).filter((name) => held[name]);
}

export function followMouse(viewport, helm) {
  const pressed = new Set();
  const press = (action, event) =>
    helm.steer({
      kind: "mouse",
      action,
      ...viewport.toPage(event),
      button: BUTTONS[event.button],
      clicks: Math.max(1, Math.min(event.detail, 3)),
      modifiers: modifiers(event),
    });

  viewport.element.addEventListener("mousedown", (event) => {
    if (!viewport.holds(event) || !BUTTONS[event.button]) return;
    event.preventDefault(); // the keyboard stays where it is
    if (viewport.isStray(event)) return;
    helm.touched(event);
    pressed.add(event.button);
    press("down", event);
  });
  // On the window, since a drag may end outside the picture.
  addEventListener("mouseup", (event) => pressed.delete(event.button) && press("up", event));
  addEventListener("mousemove", (event) => {
    if (pressed.size || viewport.holds(event)) {
      helm.steer({ kind: "mouse", action: "move", ...viewport.toPage(event) });
    }
  });
  viewport.element.addEventListener("contextmenu", (event) => helm.held && event.preventDefault());
  viewport.element.addEventListener(
    "wheel",
    (event) => {
      if (!helm.held || !viewport.holds(event)) return;
      event.preventDefault();
      // A pinch on a trackpad comes as a wheel with Control.
      if (event.ctrlKey) return viewport.zoom(event.deltaY < 0 ? 1.05 : 0.95, event);
      const unit = WHEEL_UNITS[event.deltaMode];
      const rest = viewport.pan(event.deltaX * unit, event.deltaY * unit);
      if (rest.dx || rest.dy) helm.steer({ kind: "wheel", ...viewport.toPage(event), ...rest });
    },
    { passive: false },
  );
}
