"""The connection to the hub, and to the desktop around the terminal."""
