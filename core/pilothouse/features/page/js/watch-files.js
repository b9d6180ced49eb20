// Notes what a page does with the files that it is about to get, from an input or by a drop.
// It runs in the page's own world, since a read of a file shows nowhere else.

import { elementsInOrder } from "../../../browser/js/lib/dom.js";

const READERS = [
  ["Blob", ["text", "arrayBuffer", "bytes", "stream", "slice"]],
  ["FileReader", ["readAsText", "readAsDataURL", "readAsArrayBuffer", "readAsBinaryString"]],
];

// Lists the texts that are shown, each with its element.
const shownTexts = () =>
  elementsInOrder(document)
    .map((element) => [element, [...element.childNodes].map((node) => (node.nodeType === 3 ? node.data : "")).join("").trim()])
    .filter(([element, text]) => text && element.checkVisibility());

export default (receiver) => {
  const before = new Map(shownTexts());
  const files = [];
  let wasRead = false;
  const restorers = [...READERS.map(([name, methods]) => [window[name]?.prototype, methods]), [window.URL, ["createObjectURL"]]]
    .flatMap(([owner, methods]) => methods.filter((name) => typeof owner?.[name] === "function").map((name) => [owner, name, owner[name]]))
    .map(([owner, name, original]) => {
      const wrapped = new Proxy(original, {
        apply(read, self, args) {
          wasRead ||= files.some((file) => [self, args[0]].includes(file.deref() ?? files));
          return read.apply(self, args);
        },
      });
      owner[name] = wrapped;
      return () => owner[name] === wrapped && (owner[name] = original);
    });
  const noteFiles = (event) => {
    for (const file of (event.dataTransfer ?? receiver).files ?? []) files.push(new WeakRef(file));
  };
  const listeners = [window, receiver].flatMap((each) => ["input", "drop"].map((type) => [each, type]));
  for (const [each, type] of listeners) each.addEventListener(type, noteFiles, true);
  const stop = () => {
    for (const restore of restorers) restore();
    for (const [each, type] of listeners) each.removeEventListener(type, noteFiles, true);
  };
  return {
    stop,

    report: () => ({
      wasRead,
      names: [...(receiver.files ?? [])].map((file) => file.name),
      isDetached: !receiver.isConnected,
      isInvalid: !!receiver.validity?.customError,
      newTexts: shownTexts().filter(([element, text]) => before.get(element) !== text).slice(0, 20).map(([, text]) => text.slice(0, 300)),
    }),

    // After a garbage collection, this says whether the page still has any of the files.
    isKept: () => files.some((file) => file.deref()),
  };
};
