"""Shows a web page in a terminal: its real text, over its picture in half blocks."""

from pilothouse_tui.liveview.widget import LiveView

__all__ = ["LiveView"]
