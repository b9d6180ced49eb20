// A single-page app may only hide its sign-in form, with the password still in it.
() => {
  const search = (root) => {
    for (const node of root.querySelectorAll("*")) {
      if (node.matches("input[type=password]")) node.value = "";
      if (node.shadowRoot) search(node.shadowRoot);
    }
  };
  search(document);
}
