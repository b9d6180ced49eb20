"""Runs the demo without a person: a scripted operator uses the real console and saves pictures."""

from pilothouse_tui.demo.screen_reader import ScreenTimeout
from pilothouse_tui.demo.scripted_operator import run_scripted_operator

__all__ = ["ScreenTimeout", "run_scripted_operator"]
