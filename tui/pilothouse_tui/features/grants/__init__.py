"""The list of standing grants."""
