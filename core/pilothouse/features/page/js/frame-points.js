// Turns points of a frame's window into points of the window around it, and keeps those at which
// the frame is uncovered. `size` is that of the frame's window.

import { elementAt, hasRoom, lineage } from "../../../browser/js/lib/usable.js";
import { obstacleOf } from "./obstacles.js";

// Returns how an element is turned and scaled on the screen, without its shift.
function distortionOf(element) {
  let whole = new DOMMatrix().scale(element.currentCSSZoom ?? 1);
  for (const each of lineage(element)) {
    const { transform, rotate, scale, display } = getComputedStyle(each);
    if (each !== element && /^(inline|contents)$/.test(display)) continue;
    const [across, down = across] = scale === "none" ? [1] : scale.split(" ").map(Number);
    const { a, b, c, d } = new DOMMatrix().rotate(parseFloat(rotate) || 0).scale(across, down).multiply(new DOMMatrix(transform));
    whole = new DOMMatrix([a, b, c, d, 0, 0]).multiply(whole);
  }
  return whole;
}

export default (frame, { points, size }) => {
  if (!hasRoom(frame)) return { obstacle: "hidden" };
  const [style, box, distortion] = [getComputedStyle(frame), frame.getBoundingClientRect(), distortionOf(frame)];
  const inset = (side) => parseFloat(style[`border${side}Width`]) + parseFloat(style[`padding${side}`]);
  // The middle of its box stays the middle, however that is turned.
  const fromMiddle = (at, inner, outer, start, end) => inset(start) + (at / inner) * (outer - inset(start) - inset(end)) - outer / 2;
  const outside = points.map(([x, y]) => {
    const local = { x: fromMiddle(x, size[0], frame.offsetWidth, "Left", "Right"), y: fromMiddle(y, size[1], frame.offsetHeight, "Top", "Bottom") };
    const turned = distortion.transformPoint(local);
    return [box.x + box.width / 2 + turned.x, box.y + box.height / 2 + turned.y];
  });
  const free = outside.filter((point) => elementAt(...point, frame) === frame);
  if (!free.length) return obstacleOf(frame, elementAt(...outside[0], frame));
  return { points: free, size: [innerWidth, innerHeight], offset: [visualViewport.offsetLeft, visualViewport.offsetTop] };
};
