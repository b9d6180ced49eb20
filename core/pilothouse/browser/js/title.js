// Reads the title through the prototype, because an image or a form that is named "title" takes the
// place of `document.title`.

export const readTitle = () => Object.getPrototypeOf(document).__lookupGetter__("title").call(document);

export default readTitle;
