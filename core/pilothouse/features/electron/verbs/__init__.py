"""Electron applications, each driven through a session that is attached to it."""

from importlib import import_module

# In the order of the command reference.
for _group in ("launching", "tending"):
    import_module(f"{__name__}.{_group}")
