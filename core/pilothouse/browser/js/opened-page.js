// Reads what a navigation needs to know of the document that it has led to.

// Tells whether a meta refresh sends it elsewhere with no delay, and names its WebMCP tools.
export default async () => ({
  refreshes: /^\s*0+(\.\d*)?\s*[;,]/.test(document.querySelector("meta[http-equiv=refresh i]")?.content),
  tools: ((await document.modelContext?.getTools?.().catch(() => [])) ?? []).map((tool) => `${tool.name}`),
});

// Tells whether a document that is still loading has anything to read or to use yet.
export function showsContent() {
  const { body } = document;
  if (!body) return false;
  const parts = body.querySelectorAll("input, textarea, select, button, img, canvas, iframe, video");
  return body.innerText.trim() !== "" || [...parts].some((each) => each.checkVisibility());
}
