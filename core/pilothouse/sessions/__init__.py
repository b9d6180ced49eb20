"""Manages sessions: their owners, helms, permissions and saved state."""
