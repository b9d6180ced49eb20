// Tells which of two elements is painted later, where a hit test cannot since it passes through one.

import { childrenOf, matches, parentOf } from "../../js/lib/dom.js";
import { selfAndAncestors, styleOf } from "./elements.js";

const IN_FLOW = -0.5; // over a negative z-index, and under all else that is positioned
const EFFECTS = ["transform", "translate", "scale", "rotate", "filter", "backdropFilter", "clipPath", "maskImage"];
const stackings = new Map();

// Lists the layers that hold an element, from the outermost, each with its z-index.
function layersOf(element) {
  if (stackings.has(element)) return stackings.get(element);
  const layers = [];
  for (const up of selfAndAncestors(element)) {
    const [style, parent] = [styleOf(up), parentOf(up)];
    if (!parent) break;
    if (matches(up, ":modal, :popover-open")) {
      layers.unshift({ owner: up, z: Infinity });
      break;
    }
    const isPlaced = style.position !== "static";
    const hasZ = style.zIndex !== "auto" && (isPlaced || /flex|grid/.test(styleOf(parent).display));
    const isolates = /fixed|sticky/.test(style.position) || style.opacity < 1 || style.isolation === "isolate" || /paint|layout|strict|content/.test(style.contain);
    if (hasZ || isolates || EFFECTS.some((name) => style[name] !== "none") || (isPlaced && !layers.length)) {
      layers.unshift({ owner: up, z: hasZ ? Number(style.zIndex) : 0 });
    }
  }
  stackings.set(element, layers);
  return layers;
}

function comesAfter(one, other) {
  const [ones, others] = [one, other].map((each) => [...selfAndAncestors(each)].reverse());
  const fork = ones.findIndex((up, depth) => up !== others[depth]);
  if (fork < 1 || !others[fork]) return fork > 0;
  const siblings = [...childrenOf(ones[fork - 1])];
  return siblings.indexOf(ones[fork]) > siblings.indexOf(others[fork]);
}

// Whether the background of `cover` is painted over the text of `element`.
export function isPaintedOver(cover, element) {
  const [upper, lower] = [layersOf(cover), layersOf(element)];
  let depth = 0;
  while (upper[depth] && upper[depth].owner === lower[depth]?.owner) depth++;
  const [over, under] = [upper[depth]?.z ?? IN_FLOW, lower[depth]?.z ?? IN_FLOW];
  if (over !== under) return over > under && ![...selfAndAncestors(element)].includes(cover);
  return over !== IN_FLOW && comesAfter(upper[depth].owner, lower[depth].owner);
}
