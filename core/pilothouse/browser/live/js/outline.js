// Reads what a console needs beside a true picture of one frame: a text layer without the text.

import { findAll } from "../../js/lib/dom.js";
import { toJson } from "./elements.js";
import { openMenu } from "./menu.js";
import { findPasswords } from "./passwords.js";
import { visiblePictures } from "./pictures.js";
import { findSubject } from "./subject.js";
import { inViewport, isMiddleVisible } from "./visibility.js";

const MAX_TARGETS = 400;
const SMALL = 48;
const ROLES = ["button", "link", "checkbox", "radio", "switch", "tab", "menuitem", "option", "treeitem"];
const CLICKABLE = `a[href], button, input, select, summary, [onclick], ${ROLES.map((role) => `[role=${role}]`)}`;

function smallTargets() {
  const targets = [];
  for (const element of findAll(document, CLICKABLE)) {
    // A link that wraps has a box on each line.
    for (const box of element.getClientRects()) {
      const side = Math.min(box.width, box.height);
      if (side < 2 || side >= SMALL || !inViewport(box) || !isMiddleVisible(element, box)) continue;
      targets.push({ x: box.x, y: box.y, width: box.width, height: box.height });
    }
    if (targets.length >= MAX_TARGETS) break;
  }
  return targets;
}

// Reads only what must be current in every picture.
export function readEssentials() {
  return toJson({ menu: openMenu(), ...findPasswords() });
}

export function readOutline() {
  return toJson({ menu: openMenu(), ...findPasswords(), subject: findSubject(), pictures: visiblePictures(), targets: smallTargets() });
}
