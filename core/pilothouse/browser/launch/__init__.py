"""Starts Chromium, or connects to one that runs elsewhere."""
