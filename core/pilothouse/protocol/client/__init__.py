"""Ways to reach the hub: `agent` for calls, `operator` for consoles."""
