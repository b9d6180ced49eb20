// Tells whether any of the elements is not wholly transparent. Playwright counts a transparent
// element as visible.

export default (elements) =>
  elements.some((element) => {
    for (let each = element; each; each = each.parentElement ?? each.getRootNode().host) {
      if (getComputedStyle(each).opacity === "0") return false;
    }
    return true;
  });
