// A selector engine. KEY matches the element that has that key. +KEY matches nothing, but gives
// that key to the element in which it is looked for, until it has been asked for once.

return {
  queryAll(root, key) {
    if (!key.startsWith("+")) return [summon(key)].filter(Boolean);
    addEventListener(ASKING, function answer({ detail }) {
      if (`+${detail}` !== key) return;
      removeEventListener(ASKING, answer);
      present(root);
    });
    return [];
  },
};
