"""Manages cookies, storage, saved states and logins, and what a session emulates."""
