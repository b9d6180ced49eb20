// Returns false if anything around the element, or around the control that its label is for, is
// disabled. Playwright then decides what that means, and waits.

export const isSurelyEnabled = (element) =>
  [element, element.closest("label")?.control].every((inner) => {
    for (let each = inner; each; each = each.getRootNode().host) {
      if (each.closest(":disabled, [aria-disabled=true i]")) return false;
    }
    return true;
  });
