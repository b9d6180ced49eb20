// Words what a date or time field shows. The browser draws that itself, where no script can read it.

const DAY = { year: "numeric", month: "2-digit", day: "2-digit" };
const TIME = { hour: "2-digit", minute: "2-digit" };
const PARTS = { date: DAY, time: TIME, "datetime-local": { ...DAY, ...TIME }, month: { year: "numeric", month: "long" } };
const BLANKS = { year: "yyyy", month: "mm", day: "dd", hour: "hh", minute: "mm", second: "ss", dayPeriod: "--" };

export const isDateField = (input) => input.type in PARTS || input.type === "week";

// Returns the value in the order in which it is typed, or the format if there is no value.
export function dateText(input) {
  const unfinished = input.validity.badInput ? "partly filled: " : "";
  if (input.type === "week") return input.value.replace(/(\d+)-W(\d+)/, "Week $2, $1") || `${unfinished}Week ww, yyyy`;
  const hasSeconds = input.type.includes("time") && (input.step % 60 > 0 || /:\d\d:/.test(input.value));
  const options = { ...PARTS[input.type], second: hasSeconds ? "2-digit" : undefined, timeZone: "UTC", calendar: "gregory" };
  const format = new Intl.DateTimeFormat(navigator.language, options);
  // A month is counted in months, and the others in milliseconds.
  if (input.value) return format.format(input.valueAsDate ?? input.valueAsNumber).replace(/\s/g, " ");
  return unfinished + format.formatToParts(0).map(({ type, value }) => BLANKS[type] ?? value).join("").replace(/\s/g, " ");
}
