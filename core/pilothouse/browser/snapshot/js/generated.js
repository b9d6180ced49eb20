// Tells from the style sheets which elements may have a ::before or an ::after with content. On a
// large page that is much faster than asking for the style of each.

const PSEUDO = /::?(before|after)\b/gi;

// Returns a set of the document's own elements, or null if its sheets do not tell.
export function elementsWithContent() {
  const { styleSheets, adoptedStyleSheets } = document;
  try {
    const selectors = [...styleSheets, ...adoptedStyleSheets].flatMap(selectorsIn);
    return new Set(selectors.length ? Document.prototype.querySelectorAll.call(document, selectors.join()) : []);
  } catch {
    return null; // a sheet is of another origin, or a selector depends on the rule around it
  }
}

function selectorsIn(group) {
  return [...group.cssRules].flatMap((rule) => {
    if (rule.styleSheet) return selectorsIn(rule.styleSheet);
    if (rule instanceof CSSScopeRule || (rule instanceof CSSStyleRule && rule.cssRules.length)) throw new RangeError("nested rules");
    if (rule instanceof CSSStyleRule) return rule.style.content ? [rule.selectorText.replace(PSEUDO, ":where(*)")] : [];
    return rule.cssRules ? selectorsIn(rule) : [];
  });
}
