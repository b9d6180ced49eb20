"""Decides which key does what, from the defaults, the user's `[keys]` and read-only mode."""
