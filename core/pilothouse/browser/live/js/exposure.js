// What a picture of this document could show in the clear, on screen or not.

function legible() {
  const shown = allFields().filter((field) => contentOf(field) && field.checkVisibility());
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
    texts,
    fields: clear.map((field) => ({ value: contentOf(field), names: [field.name ?? "", field.id] })),
  });
}
