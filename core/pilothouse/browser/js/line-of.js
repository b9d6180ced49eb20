// The element whose text a text node is a piece of, as when an editor colours the words of a line.
(node) => {
  let element = node.parentElement;
  while (element?.parentElement && element.matches("span, b, i, u, em, strong, mark, code, font, a")) {
    element = element.parentElement;
  }
  return element;
}
