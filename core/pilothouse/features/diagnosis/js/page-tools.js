// Lists the WebMCP tools that this frame has registered. Returns null if it has no WebMCP.

export default async () => {
  if (!document.modelContext) return null;
  // A frame that its parent has not allowed to have tools is refused the list.
  const tools = await document.modelContext.getTools().catch(() => []);
  return tools
    .filter((tool) => (tool.source ?? tool.window) === window)
    .map(({ name, description, inputSchema, annotations }) => ({
      name,
      description,
      inputSchema: typeof inputSchema === "string" ? JSON.parse(inputSchema || "null") : (inputSchema ?? null),
      annotations: annotations ?? {},
      origin,
    }));
};
