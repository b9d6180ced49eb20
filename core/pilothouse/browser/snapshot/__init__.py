"""Accessibility snapshots, and the refs that agents act on."""
