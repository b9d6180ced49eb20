// Loads axe-core into one frame, and returns the functions that audit the frame. `load` runs
// axe-core's source and returns it.

export default (load) => {
  // No timer fires in a frame that is sandboxed without scripts, and axe yields through timers.
  const axe = load((task, delay) => (delay ? setTimeout(task, delay) : void Promise.resolve().then(task)));
  axe.frameMessenger({ open() {}, post() {} });

  // axe quotes markup cut at a fixed length, with fields' values. A cut secret escapes its mask.
  const openingTag = (element) => {
    const attributes = [...element.attributes].map(({ name, value }) => {
      const withheld = value.length > 200 || (name === "value" && element.localName === "input");
      return ` ${name}="${withheld ? "…" : value}"`;
    });
    return `<${element.localName}${attributes.join("")}>`;
  };
  const withoutValues = (path) =>
    Array.isArray(path) ? path.map(withoutValues) : path.replace(/\[value="(\\.|[^"\\])*"\]/g, "[value]");
  axe.utils.nodeSerializer.update({
    toSpec: (node) => ({
      ...node.toJSON(),
      source: openingTag(node.element),
      selector: withoutValues(node.selector),
    }),
  });

  return {
    tags: () => [...new Set(axe.getRules().flatMap((rule) => rule.tags))],
    frames: (context) => axe.utils.getFrameContexts(context ?? document),
    element: (selector) => axe.utils.shadowSelect(selector),
    run: async (context, options) => JSON.stringify(await axe.runPartial(context ?? document, options)),
  };
};
