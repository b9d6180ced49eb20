"""Intents: remembering what a target was, and finding it again on a page that has changed."""
