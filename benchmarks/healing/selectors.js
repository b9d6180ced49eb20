// The selectors that an agent might write for an element, by kind, the most natural first.
(truth) => {
  const target = document.querySelector(truth);
  const tag = target.localName;
  const line = [];
  for (let each = target; each !== document.body; each = each.parentElement) line.unshift(each);

  const sameTag = (each) => [...each.parentElement.children].filter((c) => c.tagName === each.tagName);
  const place = (each) => sameTag(each).indexOf(each) + 1;
  const cssStep = (each) =>
    each.localName + (sameTag(each).length > 1 ? `:nth-of-type(${place(each)})` : "");
  const xpathStep = (each) => each.localName + (sameTag(each).length > 1 ? `[${place(each)}]` : "");
  const classes = (each) => [...each.classList].map((name) => `.${CSS.escape(name)}`).join("");
  const above = line.slice(0, -1).reverse();
  const text = target.matches("select, textarea") ? "" : target.textContent.trim();
  const scoped = (css) => [
    css,
    ...above.filter(classes).flatMap((each) => [
      `${classes(each)} ${css}`,
      `${classes(each)}:nth-of-type(${place(each)}) ${css}`,
    ]),
  ];
  const unique = (list) => list.filter((css) => document.querySelectorAll(css).length === 1);

  const attributes = ["data-testid", "name", "aria-label", "placeholder", "title", "href"]
    .filter((name) => target.hasAttribute(name))
    .map((name) => `${tag}[${name}=${JSON.stringify(target.getAttribute(name))}]`);
  const tails = line.map((_, n) => line.slice(-n - 1).map(cssStep).join(" > "));
  return {
    id: unique(target.id ? [`#${CSS.escape(target.id)}`] : []),
    class: unique(classes(target) ? scoped(tag + classes(target)) : []),
    attribute: unique(attributes),
    position: unique(tails.slice(Math.min(2, tails.length - 1))),
    xpath: [`xpath=/html/body/${line.map(xpathStep).join("/")}`],
    text: text && !text.includes("\n") ? [`text=${text}`, `text="${text}"`] : [],
  };
}
