"""The attaching verbs."""
