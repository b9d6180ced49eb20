"""Runs the demo without a person: a scripted operator uses the real console and saves pictures."""

from pilothouse_tui.demo.screen_reader import Stuck
from pilothouse_tui.demo.scripted_operator import rehearse

__all__ = ["Stuck", "rehearse"]
