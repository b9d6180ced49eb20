// Playwright counts an element as visible even if it is wholly transparent.
(elements) =>
  elements.some((element) => {
    for (let each = element; each; each = each.parentElement ?? each.getRootNode().host) {
      if (getComputedStyle(each).opacity === "0") return false;
    }
    return true;
  })
