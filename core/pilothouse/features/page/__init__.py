"""The commands that open, read and act on a page."""
