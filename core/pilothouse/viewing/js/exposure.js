// What a picture of this document could show in the clear, on screen or not.

function legible() {
  const shown = allFields().filter((field) => field.value && field.checkVisibility());
  const clear = shown.filter(
    (field) => field.type !== "password" && styleOf(field).webkitTextSecurity === "none",
  );
  const texts = [document.body?.innerText ?? ""];
  const search = (root) => {
    for (const { shadowRoot } of root.querySelectorAll("*")) {
      if (!shadowRoot) continue;
      texts.push(shadowRoot.textContent);
      search(shadowRoot);
    }
  };
  search(document);
  return toJson({
    typed: clear.some((field) => field[PRIVATE]),
    // A page may have put the value into a new field, as after a failed sign-in.
    contents: [
      ...texts,
      ...clear.flatMap(({ name, id, value }) => [{ name, value }, { name: id, value }]),
    ],
  });
}
