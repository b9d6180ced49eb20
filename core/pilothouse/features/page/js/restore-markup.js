// As an edit, since an editor's own model does not follow a change of innerHTML.
(editor, markup) => {
  editor.focus();
  getSelection().selectAllChildren(editor);
  document.execCommand("insertHTML", false, markup);
}
