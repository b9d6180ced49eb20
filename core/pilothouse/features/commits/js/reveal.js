// Scrolls an element into view if it is not there, so that the operator sees what is asked about.

export default (element) => {
  element.scrollIntoViewIfNeeded(true);
  // On a page that scrolls smoothly, that has only begun.
  const { x, y, width, height } = element.getBoundingClientRect();
  const found = element.getRootNode().elementsFromPoint(x + width / 2, y + height / 2);
  if (!found.includes(element)) element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
};
