"""Reads the text that a page shows, for `read`, `get text` and `wait --text`."""
