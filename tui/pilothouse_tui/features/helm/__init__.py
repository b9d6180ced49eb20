"""Taking over a page."""
