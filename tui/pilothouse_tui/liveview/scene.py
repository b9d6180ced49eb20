"""Defines what the live view needs of one frame, however the frame is drawn."""

from typing import Protocol

from pilothouse_tui.liveview.overlays import MenuBox
from pilothouse_tui.liveview.painting import Cell


class Scene(Protocol):
    """One frame, arranged for a widget of one size."""

    indent: int  # blank cells before each row
    menu: MenuBox | None  # where `cells` last drew an open select

    def cells(self) -> list[list[Cell]]:
        """Paint the rows that are in view."""

    def pan(self, dx: int, dy: int) -> bool:
        """Move the window by so many cells. Returns False if it is already at that edge."""

    def point(self, x: int, y: int) -> tuple[float, float]:
        """Return the point on the page that a cell of the widget shows."""
