// Returns the element that has the focus in this document, or else the root element.

import { focusedElement } from "../../../browser/js/lib/dom.js";

export default () => focusedElement() ?? document.documentElement;
