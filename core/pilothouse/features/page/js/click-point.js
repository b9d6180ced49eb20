// Finds a point at which a click reaches the element. A control that is hidden behind or
// inside its label is clicked through the label, as a person would click it. `point`, in the window,
// is given only if it is safe to click there at once.

import { isAtRest } from "../../../browser/js/lib/activity.js";
import { isSurelyEnabled } from "./surely-enabled.js";

export default (target) => {
  const hitsAt = (element, x, y) => {
    let hit = element.getRootNode().elementFromPoint(x, y);
    // A link or another control inside the element would take the click for itself.
    const control = hit?.closest("a[href], button, input, select, textarea");
    if (control && control !== element && control !== target && element.contains(control)) return false;
    for (; hit; hit = hit.assignedSlot ?? hit.parentNode ?? hit.host) {
      if (hit === element) return true;
    }
    return false;
  };
  const pointOn = (element) => {
    const box = element.getBoundingClientRect();
    if (box.width < 2 || box.height < 2) return null;
    const spots = [0.5, 0.15, 0.85, 0.04, 0.96];
    for (const down of spots) {
      for (const across of spots) {
        const [x, y] = [box.width * across, box.height * down];
        if (hitsAt(element, box.left + x, box.top + y)) {
          const centre = across === 0.5 && down === 0.5;
          const position = centre ? null : { x: x - element.clientLeft, y: y - element.clientTop };
          return { position, point: [box.left + x, box.top + y] };
        }
      }
    }
    return null;
  };
  const disabled = target.matches(":disabled") || target.closest("[aria-disabled=true]");
  if (!disabled) {
    for (const scroll of [false, true]) {
      for (const element of [target, ...(target.labels ?? [])]) {
        if (scroll) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
        const { position, point } = pointOn(element) ?? {};
        if (!point) continue;
        const safe = !scroll && isAtRest() && isSurelyEnabled(element);
        return { element, ready: true, scrolled: scroll, position, point: safe ? point : null };
      }
    }
  }
  return { element: target, ready: false, position: null };
};
