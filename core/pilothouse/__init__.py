"""Pilothouse: agents drive real browsers, and a person supervises them from a terminal."""

__version__ = "0.2.0"
