// An image or a form that is named "title" takes the place of `document.title`.
() => Object.getPrototypeOf(document).__lookupGetter__("title").call(document)
