"""A small shop for Django's admin. It runs in the app's own environment."""
