// Returns all of an element's computed styles.

export default (element) => {
  const styles = getComputedStyle(element);
  return Object.fromEntries([...styles].map((name) => [name, styles.getPropertyValue(name)]));
};
