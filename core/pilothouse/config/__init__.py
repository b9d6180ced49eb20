"""Defines the shape of `config.toml`, reads it, and reads it again when it changes."""
