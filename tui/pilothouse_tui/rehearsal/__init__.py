"""The demo without a person: a scripted operator at the real console, and pictures of it."""

from pilothouse_tui.rehearsal.part import rehearse
from pilothouse_tui.rehearsal.sight import Stuck

__all__ = ["Stuck", "rehearse"]
