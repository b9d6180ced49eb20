// Gives the texts of runs of text nodes, and turns the chosen runs into dots for a while.
(runs) => {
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
}
