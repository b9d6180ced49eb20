// Puts an editor's earlier markup back. It does so as an edit, since an editor's own model does not
// follow a change of innerHTML.

export default (editor, markup) => {
  editor.focus();
  getSelection().selectAllChildren(editor);
  document.execCommand("insertHTML", false, markup);
};
