// Empties every password field. A single-page app may only hide its sign-in form, with the password
// still in it.

import { findAll } from "../../../browser/js/lib/dom.js";

export default () => {
  for (const field of findAll(document, "input[type=password]")) field.value = "";
};
