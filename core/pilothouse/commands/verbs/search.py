"""The search verbs."""
