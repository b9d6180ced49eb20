() => ({
  innerWidth,
  innerHeight,
  scrollX,
  scrollY,
  scrollWidth: document.documentElement.scrollWidth,
  scrollHeight: document.documentElement.scrollHeight,
})
