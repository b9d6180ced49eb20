"""Adds events to the magazine, for Wagtail. It runs in the app's own environment."""
