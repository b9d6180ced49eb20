"""Cookies, storage, saved states and logins, and what a session emulates."""

from importlib import import_module

# In the order of the command reference.
for _group in ("cookies", "web_storage", "saved", "logins", "emulation"):
    import_module(f"{__name__}.{_group}")
