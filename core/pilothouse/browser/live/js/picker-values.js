// Turns a date, a time or a colour, as a person writes it, into the value that its input takes.

const padded = (number) => `${number}`.padStart(2, "0");

// Numbers are in the order that the field shows them in, unless the year comes first.
function dateOf(text) {
  const numbers = /^(\d+)[-/. ]+(\d+)[-/. ]+(\d+)$/.exec(text)?.slice(1);
  if (!numbers) {
    const isWhole = /\p{L}{3}/u.test(text) && /\b\d{4}\b/.test(text);
    const day = Number(/\b\d\d?\b/.exec(text));
    const date = new Date(text);
    return isWhole && date.getDate() === day ? `${date.getFullYear()}-${padded(date.getMonth() + 1)}-${padded(day)}` : text;
  }
  const local = new Intl.DateTimeFormat().formatToParts().map(({ type }) => type).filter((type) => type !== "literal");
  const order = numbers[0].length > 2 ? ["year", "month", "day"] : local;
  const part = (name) => padded(numbers[order.indexOf(name)]);
  return `${part("year")}-${part("month")}-${part("day")}`;
}

function timeOf(text) {
  const [, hour, rest, half] = /^(\d\d?)((?::\d\d){0,2})\s*(?:([ap])\.?m\.?)?$/i.exec(text) ?? [];
  if (!hour || (half ? hour > 12 : !rest)) return text;
  return padded(half ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour) + (rest || ":00");
}

function colourOf(text) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  pen.fillStyle = "transparent";
  pen.fillStyle = /^([\da-f]{3}){1,2}$/i.test(text) ? `#${text}` : text;
  return pen.fillStyle.startsWith("#") ? pen.fillStyle : "";
}

function dateAndTimeOf(text) {
  const [, date, time] = /^(.+?)[T, ]+(\d\d?:.+)$/.exec(text) ?? [];
  return date ? `${dateOf(date)}T${timeOf(time)}` : text;
}

export const PICKER_TYPES = {
  date: { read: dateOf, wanted: "a date, such as 2031-12-24" },
  time: { read: timeOf, wanted: "a time, such as 14:30" },
  "datetime-local": { read: dateAndTimeOf, wanted: "a date and a time, such as 2031-12-24 14:30" },
  month: { read: (text) => text.replace(/^(\d{4})[-/.](\d\d?)$/, (_, year, month) => `${year}-${padded(month)}`), wanted: "a month, such as 2031-12" },
  week: { read: (text) => text.replace(/^(\d{4})[- ]?w?(\d\d?)$/i, (_, year, week) => `${year}-W${padded(week)}`), wanted: "a week, such as 2031-W52" },
  color: { read: colourOf, wanted: "a colour, such as #1e90ff or teal" },
};

// Returns the `value` for an input, or the `problem` with the text. Blank text clears the field.
export function valueFor(input, written) {
  const kind = PICKER_TYPES[input.type];
  const text = kind ? written.trim() : written;
  if (!text && input.type !== "color") return { value: "" };
  const probe = input.cloneNode();
  const value = kind ? kind.read(text) : text;
  probe.value = value;
  if (!value || !probe.value) return { problem: `That is not ${kind?.wanted ?? "a value for this field"}.` };
  return kind && !probe.validity.valid ? { problem: probe.validationMessage } : { value: probe.value };
}
