"""Finds, launches and drives Chromium."""
