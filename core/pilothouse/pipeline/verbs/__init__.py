"""Declares, parses and documents verbs. The verbs themselves are in `features/`."""
