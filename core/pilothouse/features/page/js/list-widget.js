// Follows a combobox or a listbox while the hub opens it, finds and clicks options, and closes it.

import { nextFrame, pause } from "../../../browser/js/lib/activity.js";
import { matches } from "../../../browser/js/lib/dom.js";
import { closestDrawn, hasRoom, isRendered, isWithin, lineage } from "../../../browser/js/lib/usable.js";
import { drawnIn, frameOf, hasWords, isMarked, namedList, piecesOf, possibleLists, rowsOf, scrollerOf, searchFieldOf, surroundingsOf } from "./list-parts.js";
import { optionFor, optionsOf, tidy } from "./match-options.js";
import { trackElement } from "./track-element.js";

const namesOf = ({ label, aliases = [] }) => [label, ...aliases];

// Says whether a widget's new text could be its way to show an option: a part of the label, a code or a count.
function mayStandFor(text, option, picked) {
  if (picked.some((other) => other !== option && namesOf(other).includes(text))) return false;
  const [shown, names] = [text.toLowerCase(), [...namesOf(option), option.value].filter(Boolean).map((name) => name.toLowerCase())];
  return text.length <= 3 || /\d/.test(text) || names.some((name) => name.includes(shown) || shown.includes(name));
}

function overlaps(one, other) {
  const [a, b] = [one.getBoundingClientRect(), other.getBoundingClientRect()];
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

// `chooser` is what `chooserOf` returns.
export default ({ kind, element, select }) => {
  const tracker = trackElement(element);
  const isListbox = kind === "listbox";
  const control = () => (tracker.find() ? tracker.element : element);
  const shownBefore = new Set(isListbox ? [] : possibleLists(element));
  const labelsSeen = new Set();
  const picked = []; // the rows that are to be chosen in the end
  let [list, row, lastRow, search, saysExpanded, isMultiple] = [null, null, null, null, false, Boolean(select?.multiple)];

  const expanded = () => (matches(control(), "[aria-expanded]") ? control() : control().querySelector("[aria-expanded]"))?.ariaExpanded;
  function openList() {
    if (isListbox) return (list = control());
    saysExpanded ||= expanded() === "true";
    if (saysExpanded && expanded() === "false") return null; // it may still be fading out
    const lasting = list?.isConnected && list;
    const isNew = (each) => (lasting ? each === lasting : !shownBefore.has(each) || (saysExpanded && isWithin(each, surroundingsOf(control()))));
    const found = namedList(control()) ?? possibleLists(control()).find(isNew);
    if (found) list = found;
    return found ?? null;
  }
  function rows() {
    const open = openList();
    isMultiple ||= Boolean(open && drawnIn(open).some((each) => each.ariaMultiSelectable === "true"));
    return open ? rowsOf(open) : [];
  }
  // Elsewhere, `aria-selected` may only mean that a row is highlighted.
  const marksTell = () => !select && (isListbox || isMultiple);

  const isOutsideList = ({ element }) => !(list && isWithin(element, list)) && !closestDrawn(element, "label:not(:has(input)), legend, [role=listbox]:not([aria-haspopup]) [role=option]");
  function ownPieces() {
    const frame = frameOf(control());
    if (isListbox) return [];
    if (frame.localName !== "input") return piecesOf(frame, isOutsideList);
    return piecesOf(frame.parentElement ?? frame, (each) => overlaps(each.element, frame) && isOutsideList(each));
  }
  const field = () => drawnIn(frameOf(control())).find((each) => each.localName === "input" && isRendered(each));
  const shownTexts = () => ownPieces().map(({ text }) => text).filter(hasWords);
  const countNear = (option) => piecesOf(surroundingsOf(control()), (each) => namesOf(option).includes(each.text) && isOutsideList(each)).length;
  function shows(option) {
    if (select) return optionsOf(select).some((each) => each.element.selected && namesOf(option).includes(each.label));
    const texts = [...shownTexts(), field()?.readOnly ? tidy(field().value) : ""];
    const parts = isMultiple ? texts.flatMap((text) => text.split(", ")) : [];
    return [...texts, tidy(texts.join(" ")), ...parts].some((text) => text && namesOf(option).includes(text));
  }
  const before = { texts: shownTexts(), value: field()?.value };

  // Returns true or false, or null if the page does not tell.
  function isChosen(option) {
    if (shows(option)) return true;
    const twin = marksTell() && list?.isConnected && rowsOf(list).find((each) => each.label === option.label);
    if (isListbox) {
      const hasMarks = list.querySelector("[aria-selected], [aria-checked]");
      return twin && hasMarks ? isMarked(twin.element) : null;
    }
    if (marksTell() && option.element?.isConnected && isMarked(option.element)) return true;
    const value = tidy(field()?.value);
    // Text that was typed to search proves nothing until the click has closed the list.
    if (namesOf(option).includes(value) && (search?.typed !== value || option.hasClosedList)) return true;
    return countNear(option) > option.nearBefore;
  }

  return {
    // A click in the middle of a widget could remove one of its tags.
    opener: () => (control().localName !== "input" && field() && hasRoom(field()) && !(list && isWithin(field(), list)) ? field() : control()),
    row: () => row.element,
    isOpen: () => !isListbox && Boolean(openList()),
    isInDialog: () => Boolean(closestDrawn(control(), "dialog, [role$=dialog], [aria-modal=true]")),
    hasFocus: () => matches(frameOf(control()), ":focus-within"),
    blur: () => (search?.field ?? control()).getRootNode().activeElement?.blur(),

    // Returns the label that a word stands for, and whether that is known to be chosen already.
    begin(word) {
      const known = select && optionFor(optionsOf(select), word);
      const option = { label: known?.label ?? tidy(word) };
      const isDone = shows(option);
      if (isDone) picked.push(option);
      return { label: option.label, isDone, isDisabled: Boolean(known?.disabled) };
    },

    // Looks for a word among the rows that are drawn now. While there may be more, only a label counts.
    look([word, isLastLook]) {
      const all = rows();
      const isOpen = Boolean(openList());
      const scroller = isOpen && scrollerOf(control(), list);
      lastRow = all.at(-1)?.element;
      all.forEach(({ label }) => labelsSeen.add(label));
      row = optionFor(all, word, Boolean(scroller) && !isLastLook);
      return {
        isOpen,
        labels: all.map(({ label }) => label),
        found: row && { label: row.label, isDisabled: row.disabled },
        hasOtherMatch: Boolean(optionFor(all, word)),
        canSearch: !isListbox && Boolean(searchFieldOf(control(), isOpen ? list : null)),
        isLong: Boolean(scroller),
      };
    },

    // Scrolls the list to its top, or on to the last row that was drawn. Says whether it moved.
    async scroll(toTop) {
      const pane = openList() && scrollerOf(control(), list);
      if (!pane) return false;
      const was = pane.scrollTop;
      const drawn = (lastRow?.getBoundingClientRect().top ?? 0) - pane.getBoundingClientRect().top;
      pane.scrollTo({ top: toTop ? 0 : was + Math.max(drawn, pane.clientHeight * 0.8), behavior: "instant" });
      const hasMoved = pane.scrollTop !== was;
      await Promise.race([nextFrame(), pause(200)]);
      return hasMoved;
    },

    // Selects the search field's text, for typing to replace. Says whether it has the focus.
    beginSearch(typed) {
      const found = searchFieldOf(control(), openList());
      if (!found) return false;
      search = { field: found, typed, was: search?.field === found ? search.was : found.value };
      found.focus();
      found.select();
      return matches(found, ":focus");
    },

    searchHadText: () => Boolean(search?.was),

    // Puts back the text that the search has replaced, if the page has not. That text never leaves the page.
    undoSearch() {
      if (!search?.field.isConnected || !["", search.typed].includes(search.field.value) || search.field.value === search.was) return;
      search.field.focus();
      search.field.select();
      if (matches(search.field, ":focus")) document.execCommand(search.was ? "insertText" : "delete", false, search.was);
    },

    // Notes the row that was found as a choice, unless the list has since reused it for another option.
    // Says whether it needs a click, and whether that has to add to others.
    pick() {
      if (!rows().some((each) => each.element === row.element && each.label === row.label)) return null;
      const near = countNear(row);
      const isDone = shows(row) || (isMarked(row.element) && (marksTell() || near > 0));
      picked.push(Object.assign(row, { nearBefore: isDone ? 0 : near }));
      return { isDone, adds: isListbox && isMultiple };
    },
    unpick: () => void picked.pop(),
    noteClick: () => void (picked.at(-1).hasClosedList = !openList()),

    // Returns what to click to take back a choice that is not wanted: its row, or the cross of its tag.
    unwanted() {
      const isWanted = (text) => picked.some((option) => namesOf(option).includes(text));
      const marked = isMultiple && marksTell() && rows().find((each) => isMarked(each.element) && !each.disabled && !isWanted(each.label));
      if (marked) return marked.element;
      const pieces = ownPieces();
      const model = pieces.find(({ text }) => isWanted(text))?.element;
      const tags = pieces.filter(({ element }) => element.localName === model?.localName && element.className === model.className);
      for (const { element } of tags.filter(({ text }) => !isWanted(text))) {
        const isOnlyTag = (each) => !tags.some((other) => other.element !== element && isWithin(other.element, each));
        const isCross = (each) => !isWithin(element, each) && !hasWords(each.textContent) && hasRoom(each);
        const parts = drawnIn(lineage(element).findLast(isOnlyTag)).filter(isCross);
        const cross = parts.find((each) => matches(each, "button, [role=button]")) ?? parts.findLast((each) => getComputedStyle(each).cursor === "pointer");
        if (cross) return cross;
      }
      return null;
    },

    // Returns null if the widget has gone. A field's own text is never quoted, as it may be private.
    result() {
      if (!tracker.find() || !(hasRoom(frameOf(control())) || hasRoom(control()))) return null;
      const [texts, value] = [shownTexts(), tidy(field()?.value)];
      const isNewValue = field()?.value !== before.value && value !== "" && value !== search?.typed;
      const added = [...texts.filter((text) => !before.texts.includes(text)), ...(isNewValue ? [value] : [])];
      const states = picked.map(isChosen);
      const missing = picked.filter((_, index) => states[index] === false);
      const isOther = (text) => labelsSeen.has(text) && !picked.some((option) => namesOf(option).includes(text));
      const values = select && optionsOf(select).filter(({ element }) => element.selected).map(({ value }) => value);
      return {
        states,
        labels: picked.map(({ label }) => label),
        values: values || picked.map(({ label, value }) => value ?? label),
        shown: [...texts, ...(labelsSeen.has(value) ? [value] : [])].join(", "),
        isReworded: missing.every((option) => added.some((text) => mayStandFor(text, option, picked))),
        showsOther: [...texts, value].some(isOther),
      };
    },
  };
};
