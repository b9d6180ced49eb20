"""Implements the `pilothouse` command."""
