// Lists the pieces of text close to a field, where a tag input shows its tags.

export default (field) => {
  let around = field;
  for (let up = 0; up < 4; up++) around = around.parentElement ?? around;
  const walker = document.createTreeWalker(around, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) {
    if (!field.contains(walker.currentNode)) texts.push(walker.currentNode.data);
  }
  return texts;
};
