"""The sources verbs."""
