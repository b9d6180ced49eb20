// Lists the values of a document's private fields, with white space as a snapshot has it.

import { allFields } from "./lib/fields.js";
import { isPrivate } from "./lib/private.js";

export default () =>
  allFields()
    .filter(isPrivate)
    .map((field) => String(field.value ?? "").replace(/[\u200b\u00ad]/g, "").trim().replace(/\s+/g, " "));
