"""Runs the background process that owns the browsers, with one socket for each role."""
