"""Lists the console's features."""

from importlib import import_module

from pilothouse_tui.features.feature import ConsoleFeature

# The footer, the palette and the help show the features in this order.
_FOLDERS = (
    "requests",
    "watch",
    "close_up",
    "helm",
    "notes",
    "timeline",
    "links",
    "inspector",
    "recording",
    "tasks",
    "grants",
    "healing",
    "phone",
)

FEATURES: list[ConsoleFeature] = [
    import_module(f"pilothouse_tui.features.{folder}").FEATURE for folder in _FOLDERS
]
