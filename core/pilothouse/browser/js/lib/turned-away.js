// Tells whether an element is the hidden back of something that can be flipped, such as a card.

import { elementsIn } from "./dom.js";

const AXES = { x: "1 0 0", y: "0 1 0", z: "0 0 1" };

// `outerOf` gives the element that draws another.
export function isTurnedAway(element, style, outerOf) {
  if (style.backfaceVisibility !== "hidden" || /^(inline|contents)$/.test(style.display) || holdsFaces(element, style)) return false;
  let matrix = matrixOf(style);
  for (let outer = outerOf(element); outer; outer = outerOf(outer)) {
    const around = getComputedStyle(outer);
    if (around.display === "contents") continue;
    if (!keepsDepth(around)) break;
    matrix = matrixOf(around).multiply(matrix);
  }
  return matrix.inverse().m33 < -1e-6;
}

const keepsDepth = (style) => style.transformStyle === "preserve-3d" && style.overflow === "visible";

// Children that are turned by themselves are drawn whichever way their parent faces.
function holdsFaces(element, style) {
  return keepsDepth(style) && elementsIn(element).some((child) => matrixOf(getComputedStyle(child)).m33 < 0.99);
}

function matrixOf({ rotate, transform }) {
  const matrix = new DOMMatrix(transform);
  if (!rotate.includes(" ")) return matrix; // a turn within the plane shows the same side
  const turn = rotate.replace(/^[xyz]/, (axis) => AXES[axis]).split(" ").map(parseFloat);
  return new DOMMatrix().rotateAxisAngle(...turn).multiply(matrix);
}
