"""The history of calls and decisions."""
