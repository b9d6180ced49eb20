(target, asksForSecret) => {
  const field = target.control ?? target;
  const native = ["input", "textarea", "select"].includes(field.localName);
  const secret = Symbol.for("pilothouse.private");
  // Marked, so that it stays masked when a "show password" button changes its type.
  if (field.type === "password") field[secret] = true;
  const editor = field.isContentEditable ? "editor" : "";
  return {
    type: native ? (field.localName === "input" ? field.type : field.localName) : editor,
    value: native ? field.value : editor ? field.innerText.replace(/\n$/, "") : "",
    private: Boolean(field[secret] || field.closest("[contenteditable]")?.[secret]),
    for_secrets: Boolean(asksForSecret?.(field)),
    until_replaced: field[secret] === "typed",
    names: [field.name, field.id].filter((name) => name && typeof name === "string"),
    markup: !native && editor ? field.innerHTML : "",
    // Autocompletion leaves what it suggests selected, after what was typed.
    suggested:
      field.selectionStart && field.selectionEnd === field.value.length
        ? field.value.slice(field.selectionStart)
        : "",
    max_length: field.maxLength ?? -1,
    focused: field.matches(":focus-within") || field.getRootNode().activeElement === field,
  };
}
