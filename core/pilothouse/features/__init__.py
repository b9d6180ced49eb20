"""The verbs, a group to a module. Importing this package fills the command table."""

from importlib import import_module

# In the order of the command reference.
_GROUPS = (
    "navigation",
    "snapshot",
    "queries",
    "reading",
    "search",
    "pointer",
    "forms",
    "keyboard",
    "mouse",
    "scrolling",
    "transfers",
    "clipboard",
    "finding",
    "intents",
    "waiting",
    "tabs",
    "code",
    "capture",
    "oneshot",
    "recording",
    "diagnosis",
    "sources",
    "state",
    "people",
    "tasks",
    "session",
    "attaching",
    "electron",
    "managed",
    "profiles",
    "about",
)
for _group in _GROUPS:
    import_module(f"{__name__}.{_group}")
