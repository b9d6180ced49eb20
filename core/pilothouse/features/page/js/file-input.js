// Describes a file input and the files that it holds. Returns null for any other element.

export default (target) => {
  const input = target.control ?? target;
  if (input.type !== "file") return null;
  return {
    multiple: input.multiple,
    disabled: input.matches(":disabled"),
    names: [...input.files].map((file) => file.name),
  };
};
