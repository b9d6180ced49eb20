// Returns the size of the viewport and of the document, and the scroll position.

export default () => ({
  innerWidth,
  innerHeight,
  scrollX,
  scrollY,
  scrollWidth: document.documentElement.scrollWidth,
  scrollHeight: document.documentElement.scrollHeight,
});
