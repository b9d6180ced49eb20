"""A small magazine for Wagtail. It runs in the app's own environment."""
