"""Provides the widgets and dialogs that belong to no one feature."""
