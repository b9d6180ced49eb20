"""Electron applications, each driven through a session that is attached to it."""
