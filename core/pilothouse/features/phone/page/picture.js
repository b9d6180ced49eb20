// Shows the agent's page with the request's control marked. A tap zooms in and out.

import { $ } from "./elements.js";

const clamp = (value, most) => Math.min(Math.max(value, 0), most);
const percent = (share) => `${100 * share}%`;

let shown = null; // the hub's picture event
let zoomed = false;

// Scales the picture to fit its frame, or to its true size around a point of the page.
function layOut(x = 0, y = 0) {
  const frame = $("frame");
  const fit = Math.min(frame.clientWidth / shown.width, frame.clientHeight / shown.height);
  const scale = zoomed ? Math.max(1, fit) : fit;
  $("shot").style.width = `${shown.width * scale}px`;
  $("shot").style.height = `${shown.height * scale}px`;
  frame.scrollTo(x * scale - frame.clientWidth / 2, y * scale - frame.clientHeight / 2);
}

// Marks the part of a box that is in the picture, and says whether there is one.
function mark(box) {
  const [x, y, width, height] = box ?? [0, 0, 0, 0];
  const [left, right] = [x, x + width].map((edge) => clamp(edge / shown.width, 1));
  const [top, bottom] = [y, y + height].map((edge) => clamp(edge / shown.height, 1));
  const place = { left, top, width: right - left, height: bottom - top };
  for (const [side, share] of Object.entries(place)) $("mark").style[side] = percent(share);
  $("mark").hidden = !(place.width && place.height);
  return !$("mark").hidden;
}

// Keeps the picture's room free, so that nothing moves when it comes.
export function clearPicture(expected) {
  [shown, zoomed] = [null, false];
  $("figure").hidden = !expected;
  $("frame").hidden = false;
  $("shot").hidden = true;
  $("picture").removeAttribute("src");
  $("caption").textContent = "Fetching the picture…";
}

export function showPicture(picture) {
  if (shown) return;
  if (!picture.source) {
    $("frame").hidden = true;
    $("caption").textContent = "No picture of the page could be taken.";
    return;
  }
  shown = picture;
  $("picture").src = picture.source;
  $("shot").hidden = false;
  const outOfView = !mark(picture.box) && picture.box;
  const when = picture.is_late ? "The page some time after it asked." : "The page at the time.";
  $("caption").textContent = outOfView ? "The control is out of view." : `${when} Tap to zoom.`;
  layOut();
}

$("shot").onclick = (event) => {
  const area = $("shot").getBoundingClientRect();
  const scale = area.width / shown.width;
  zoomed = !zoomed;
  layOut((event.clientX - area.left) / scale, (event.clientY - area.top) / scale);
};
new ResizeObserver(() => shown && !zoomed && layOut()).observe($("frame"));
