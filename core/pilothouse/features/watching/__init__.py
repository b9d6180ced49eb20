"""Sessions that plain `agent-browser` owns. The operator sees them; nothing gates them."""
