"""What a page logged and requested, and how it performs."""

from importlib import import_module

# In the order of the command reference.
_GROUPS = (
    "tracing",
    "diffs",
    "messages",
    "requests",
    "routes",
    "har",
    "verdict",
    "vitals",
    "accessibility",
    "react",
    "webmcp",
)
for _group in _GROUPS:
    import_module(f"{__name__}.{_group}")
