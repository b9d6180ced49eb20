"""Picks out the pictures of a page that are worth a close-up."""

from textual.geometry import Region

from pilothouse.protocol.live_view import Box, PageView

# In pixels. An icon or an avatar is smaller, and the smallest CAPTCHAs are about 60 by 20.
_LEAST_LONG_SIDE, _LEAST_SHORT_SIDE = 56, 18


def region_of(box: Box) -> Region:
    """Round a box to whole pixels."""
    return Region(round(box.x), round(box.y), round(box.width), round(box.height))


def large_pictures(view: PageView) -> list[Region]:
    """Return the part in view of each picture that is more than an icon."""
    page = Region(0, 0, view.width, view.height)
    parts = dict.fromkeys(region_of(box).intersection(page) for box in view.layer.pictures)
    return [
        part
        for part in parts
        if max(part.size) >= _LEAST_LONG_SIDE and min(part.size) >= _LEAST_SHORT_SIDE
    ]
