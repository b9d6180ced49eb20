// Lists the values of the boxes after a field, if it is one of a row of small boxes, as for a code.

export default (target) => {
  const field = target.control ?? target;
  const small = (box) => (box.maxLength > 0 ? box.maxLength <= 6 : box.value.length === 1);
  if (field.localName !== "input" || !small(field)) return [];
  const inputs = [...field.getRootNode().querySelectorAll("input:not([type=hidden])")];
  const later = inputs.slice(inputs.indexOf(field) + 1);
  const end = later.findIndex((box) => box.type !== field.type || !small(box));
  return later.slice(0, end < 0 ? undefined : end).map((box) => box.value);
};
