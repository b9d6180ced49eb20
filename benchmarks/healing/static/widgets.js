addEventListener("click", ({ target }) => {
  const toggle = target.closest("[aria-checked]");
  toggle?.setAttribute("aria-checked", toggle.getAttribute("aria-checked") !== "true");
});
