// Reads the nearest data-source-* attributes at or above an element.

export default (element) => {
  let holder = element;
  while (holder && !holder.getAttribute?.("data-source-file")) holder = holder.parentNode ?? holder.host;
  if (!holder) return null;
  const [file, line, column] = ["file", "line", "column"].map((part) => holder.getAttribute(`data-source-${part}`));
  return { name: holder.localName, direct: holder === element, place: { file, line: +line, column: +column } };
};
