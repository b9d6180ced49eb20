"""Sends input to a page and checks that it took effect."""
