// Scrolls an element into view if it is not there, so that the operator sees what is asked about.

export default (element) => element.scrollIntoViewIfNeeded(true);
