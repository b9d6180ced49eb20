"""Asks before an action changes something beyond the browser."""
