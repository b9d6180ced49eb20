"""The electron verbs."""
