// Adds [name, value] pairs, given as JSON text, to this origin's localStorage.

export default (text) => {
  for (const pair of JSON.parse(text)) Storage.prototype.setItem.apply(localStorage, pair);
};
