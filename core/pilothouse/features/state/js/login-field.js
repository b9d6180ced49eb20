// Tells whether a person could see this field and type into it. Decoys for robots fail this.

import { matches } from "../../../browser/js/lib/dom.js";

export default (field) => {
  const { width, height, right, bottom } = field.getBoundingClientRect();
  const onPage = right + scrollX > 0 && bottom + scrollY > 0;
  const seen = field.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return seen && onPage && width > 1 && height > 1 && !matches(field, ":disabled, [readonly]");
};
