"""A small Django app, which runs unchanged under both versions."""
