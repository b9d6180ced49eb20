// null for an element that is not a file input.
(target) => {
  const input = target.control ?? target;
  if (input.type !== "file") return null;
  return {
    multiple: input.multiple,
    disabled: input.matches(":disabled"),
    names: [...input.files].map((file) => file.name),
  };
}
