"""Declares the page verbs, one group to a module."""
