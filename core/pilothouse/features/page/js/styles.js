(element) => {
  const styles = getComputedStyle(element);
  return Object.fromEntries([...styles].map((name) => [name, styles.getPropertyValue(name)]));
}
