// Selects all the text of a plain field that has the focus and would take text now. Returns false
// for any other control.

import { isSurelyEnabled } from "./surely-enabled.js";

export default (field) => {
  if (!isSurelyEnabled(field)) return false;
  const plain = /^(text|search|email|tel|url|password|textarea)$/.test(field.type) && field.matches("input, textarea");
  const { width, height } = field.getBoundingClientRect();
  if (!plain || !width || !height || !field.matches(":read-write")) return false;
  if (field.getRootNode().activeElement === field) field.select();
  return field.getRootNode().activeElement === field;
};
