"""Remembers an intent's target, and finds it again on a page that has changed."""
