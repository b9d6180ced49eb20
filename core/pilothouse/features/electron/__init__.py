"""Finds, launches and ends Electron apps."""
