"""The demo without a person: a scripted operator at the real console, and pictures of it."""

from pilothouse_tui.demo.screen_reader import Stuck
from pilothouse_tui.demo.scripted_operator import rehearse

__all__ = ["Stuck", "rehearse"]
