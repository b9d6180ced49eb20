// The mouse and its wheel. `helm` has `held`, `steer(gesture)` and `touched()`.

const BUTTONS = ["left", "middle", "right"];
const WHEEL_UNITS = [1, 32, 600]; // pixels, lines, pages

function modifiers(event) {
  const held = { Alt: event.altKey, Control: event.ctrlKey || event.metaKey, Shift: event.shiftKey };
  return Object.keys(held).filter((name) => held[name]);
}

export function followMouse(stage, helm) {
  const pressed = new Set();
  const press = (action, event) =>
    helm.steer({
      kind: "mouse",
      action,
      ...stage.toPage(event),
      button: BUTTONS[event.button],
      clicks: Math.max(1, Math.min(event.detail, 3)),
      modifiers: modifiers(event),
    });

  stage.element.addEventListener("mousedown", (event) => {
    if (!stage.holds(event) || !BUTTONS[event.button]) return;
    event.preventDefault(); // the keyboard stays where it is
    helm.touched();
    pressed.add(event.button);
    press("down", event);
  });
  // On the window, since a drag may end outside the picture.
  addEventListener("mouseup", (event) => pressed.delete(event.button) && press("up", event));
  addEventListener("mousemove", (event) => {
    if (pressed.size || stage.holds(event)) {
      helm.steer({ kind: "mouse", action: "move", ...stage.toPage(event) });
    }
  });
  stage.element.addEventListener("contextmenu", (event) => helm.held && event.preventDefault());
  stage.element.addEventListener(
    "wheel",
    (event) => {
      if (!helm.held || !stage.holds(event)) return;
      event.preventDefault();
      // A pinch on a trackpad comes as a wheel with Control.
      if (event.ctrlKey) return stage.zoom(event.deltaY < 0 ? 1.05 : 0.95, event);
      const unit = WHEEL_UNITS[event.deltaMode];
      const rest = stage.pan(event.deltaX * unit, event.deltaY * unit);
      if (rest.dx || rest.dy) helm.steer({ kind: "wheel", ...stage.toPage(event), ...rest });
    },
    { passive: false },
  );
}
