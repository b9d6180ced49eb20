// Finds the images, drawings and videos that a person would see.

import { findAll } from "../../js/lib/dom.js";
import { inViewport, isDrawn, isMiddleVisible, PICTURES } from "./visibility.js";

const MAX_PICTURES = 200;

// Returns their boxes. A caller that has walked the document anyway passes those that it met.
export function visiblePictures(elements = findAll(document, [...PICTURES].join())) {
  const boxes = [];
  for (const element of elements) {
    const box = element.getBoundingClientRect();
    if (!inViewport(box) || !isDrawn(element) || !isMiddleVisible(element, box)) continue;
    if (boxes.push({ x: box.x, y: box.y, width: box.width, height: box.height }) === MAX_PICTURES) break;
  }
  return boxes;
}
