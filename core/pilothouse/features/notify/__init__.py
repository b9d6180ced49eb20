"""Runs the user's command when a request needs a person."""
