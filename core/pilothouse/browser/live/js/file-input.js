// Reads and cancels the file input whose chooser a person has opened.

export function describeInput(input) {
  return { accept: input.accept.slice(0, 2000), folder: input.webkitdirectory };
}

export function cancelChoice(input) {
  input.dispatchEvent(new Event("cancel", { bubbles: true }));
}
