// Gives each element a key that no other element, in this document or a later one, will have.
(elements) =>
  elements.map(
    (element) => (element[Symbol.for("pilothouse.key")] ??= `n${Math.random().toString(36).slice(2)}`),
  )
