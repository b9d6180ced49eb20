"""`config.toml`: its shape, and reading it again when it changes."""
