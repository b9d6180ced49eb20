"""Electron applications that Pilothouse finds, launches and ends."""
