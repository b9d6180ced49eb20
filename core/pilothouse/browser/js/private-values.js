// The values of the private fields among these, spelt as a snapshot would spell them.
(fields) =>
  fields
    .filter((field) => field.type === "password" || field[Symbol.for("pilothouse.private")])
    .map((field) => String(field.value ?? "").replace(/[\u200b\u00ad]/g, "").trim().replace(/\s+/g, " "))
