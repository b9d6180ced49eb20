"""Connects the console to the hub and to the desktop, and formats the hub's state as text."""
