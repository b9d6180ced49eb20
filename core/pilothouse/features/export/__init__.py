"""Writes the timeline to one file: HTML for people, or JSON for programs."""
