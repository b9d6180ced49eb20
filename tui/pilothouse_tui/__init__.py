"""The operator's console: a client of the hub and nothing more."""
