"""Shows the operator the sessions that plain `agent-browser` owns. No gate applies to them."""
