"""Real hubs, real pages on loopback, and stand-ins for the agent and the person."""
