// Lists the texts that a page draws one character to an element, and turns the chosen ones into
// dots until `restore`.

import { spelledRuns } from "./lib/screen-content.js";

export default () => {
  const runs = spelledRuns();
  const DOT = "•";
  const hidden = new Map();
  return {
    texts: runs.map((run) => run.map((node) => node.data).join("")),
    hide(indexes) {
      for (const node of indexes.flatMap((index) => runs[index])) {
        hidden.set(node, node.data);
        node.data = DOT;
      }
    },
    restore() {
      for (const [node, original] of hidden) if (node.data === DOT) node.data = original;
    },
  };
};
