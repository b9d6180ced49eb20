// Says why the mouse cannot reach an element, as { obstacle, cover }.

import { attribute, matches, shortText } from "../../../browser/js/lib/dom.js";
import { closestDrawn, isInert, isWithin, lineage, modalOver } from "../../../browser/js/lib/usable.js";

function describe(element) {
  const attributes = ["id", "role", "aria-label", "title", "class"]
    .map((name) => [name, attribute(element, name)?.trim().slice(0, 60)])
    .filter(([, value]) => value)
    .map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
  const mayBePrivate = element.isContentEditable || element.querySelector("[contenteditable]");
  const text = mayBePrivate ? "" : shortText(element, 80);
  return `<${element.localName}${attributes.slice(0, 2).join("")}>${text && ` ${JSON.stringify(text)}`}`;
}

// Names the whole banner or dialog, and not the word in it that happened to be hit.
export function coverName(hit, target) {
  const own = lineage(hit, target).filter((each) => !isWithin(target, each));
  const placed = (pattern) => own.find((each) => pattern.test(getComputedStyle(each).position));
  return describe(own.find((each) => matches(each, "dialog, [role$=dialog]")) ?? placed(/fixed|sticky/) ?? placed(/absolute/) ?? hit);
}

// `hit` is what lies where the element should be, or null if that place is not in the window.
export function obstacleOf(target, hit) {
  const modal = modalOver(target);
  if (modal) return { obstacle: "covered", cover: describe(modal) };
  if (isInert(target)) return { obstacle: "inert" };
  if (!hit) return { obstacle: "outside" };
  if (isWithin(target, hit) && getComputedStyle(target).pointerEvents === "none") return { obstacle: "passive" };
  return { obstacle: "covered", cover: coverName(hit, target), isTooltip: Boolean(closestDrawn(hit, "[role=tooltip]")) };
}
