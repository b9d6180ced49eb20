"""The tasks verbs."""
