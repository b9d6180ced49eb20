// Finds the parts of a page that are displayed, but that neither a click nor scrolling reaches: a
// shut drawer, and the back of a card.

import { isBoxSeen } from "../../js/lib/seen-text.js";
import { isTurnedAway } from "../../js/lib/turned-away.js";
import { attribute, boxOf, factsOf, matches, parentOf, slotOf } from "./element-style.js";
import { reading } from "./reading.js";
import { roleOf } from "./roles.js";
import { settings } from "./settings.js";

const drawnIn = (element) => slotOf(element) ?? parentOf(element);
const isBar = (box) => box.height < innerHeight / 4;

// Returns the part that an element is put away with, or null. `around` is the answer for its parent.
export function putAwayWith(element, around) {
  if (around) return isBoxSeen(element) || isUsedFromOutside(element, around) ? null : around;
  const { display, style } = factsOf(element);
  // Neither can apply to these, which are most of a large page.
  if (display === "inline" || display.startsWith("table-") || reading.unseen) return null;
  return (style.position === "fixed" && isShut(element)) || isTurnedAway(element, style, drawnIn) ? element : null;
}

function isShut(element) {
  const box = boxOf(element);
  const beside = box.right <= 0.5 || box.left >= document.documentElement.clientWidth - 0.5;
  if (!box.width || !box.height || !(beside || box.bottom <= 0.5 || box.top >= innerHeight - 0.5)) return false;
  // A bar that has slid away as the page was scrolled comes back in the same way.
  if (!beside && scrollY > 0 && isBar(box)) return false;
  // Within a transformed element, a fixed one is scrolled like any other.
  const block = element instanceof HTMLElement && Reflect.get(HTMLElement.prototype, "offsetParent", element);
  return !(block && isBoxSeen(element)) && !settings.controlRoles.has(roleOf(element));
}

// Tells a skip link, or a field that is used through its label.
function isUsedFromOutside(element, part) {
  if (factsOf(element).tag === "a") return /^#[^/!]/.test(attribute(element, "href")) && factsOf(part).style.position === "fixed" && isBar(boxOf(part));
  return matches(element, "input") && [...(element.labels ?? [])].some(isBoxSeen);
}
