// The values of password fields, and of fields that a person typed a secret into,
// spelt as a snapshot would spell them.
(fields) =>
  fields
    .filter((field) => field.type === "password" || field[Symbol.for("pilothouse.private")])
    .map((field) => String(field.value).replace(/[\u200b\u00ad]/g, "").trim().replace(/\s+/g, " "))
