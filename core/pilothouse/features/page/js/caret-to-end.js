// Moves the caret to the end of the focused field or editor.

export default (field) => {
  if (field.isContentEditable) {
    getSelection().selectAllChildren(field);
    getSelection().collapseToEnd();
  } else {
    // setSelectionRange() throws for e-mail and number fields; this works for all.
    getSelection().modify("move", "forward", "documentboundary");
  }
};
