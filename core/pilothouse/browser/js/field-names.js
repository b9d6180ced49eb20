// All that a field is known by, so that it is recognised as a new element: label, name, id, position.
(field) => {
  const root = field.getRootNode();
  const ids = (field.getAttribute("aria-labelledby") ?? "").split(/\s+/);
  const labels = [...ids.map((id) => root.getElementById?.(id)), ...(field.labels ?? [])];
  const texts = [field.ariaLabel, ...labels.map((label) => label?.innerText), field.placeholder, field.title];
  const label = texts.find((text) => text?.trim()) ?? "";
  const peers = [...root.querySelectorAll("input:not([type=hidden]), textarea, [contenteditable]")];
  return [
    label.trim().split("\n")[0].replace(/\s+/g, " ").replace(/[ :*]+$/, "").slice(0, 100),
    field.getAttribute("name") ?? "",
    field.getAttribute("id") ?? "",
    `field ${peers.indexOf(field)} of ${location.pathname.slice(-100)}`,
  ];
}
