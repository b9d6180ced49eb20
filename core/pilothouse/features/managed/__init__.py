"""Managed sessions, which `session create` starts with timers, links and a usage receipt."""
