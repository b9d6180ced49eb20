"""From an element or a failed request to the source that may have made it."""
