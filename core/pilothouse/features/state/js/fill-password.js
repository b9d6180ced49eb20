// Fills a password field by setting its value. Typed keys would go wherever the page moves the
// focus, which may be a visible field or another origin's frame.

export default (field, password) => {
  field.focus();
  if (password && field.type !== "password") return;
  // The prototype's setter, because frameworks ignore a change made through their own.
  Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set.call(field, password);
  field.dispatchEvent(new InputEvent("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
};
