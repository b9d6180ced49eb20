"""Traces an element or a failed request to the source code that may have made it."""
