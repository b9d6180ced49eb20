"""Lists the pictures in a frame, the likeliest first, and finds one again in the next frame."""

import io
import math
from dataclasses import dataclass, field

from PIL import Image, ImageChops
from textual.geometry import Region

from pilothouse.protocol.live_view import PageView
from pilothouse_tui.features.close_up.qr_codes import find_qr_codes
from pilothouse_tui.liveview.large_pictures import large_pictures, region_of

_NEAR = 160  # pixels between a field and the picture that it asks about
_COVER = (128, 128, 128)
_NOT_PLAIN = [0] * 12 + [255] * 244  # by the difference from the margin's colour
_KEPT_MARGIN = 3


@dataclass(frozen=True)
class PagePicture:
    """One picture, canvas or QR code, by its place on the page."""

    region: Region
    looks: int  # a hash of its pixels
    code: bytes | None = field(default=None, repr=False)  # may be a secret


class PagePictures:
    """One frame's image, in CSS pixels and with revealed passwords covered, and its pictures."""

    def __init__(self, view: PageView) -> None:
        image = Image.open(io.BytesIO(view.image)).convert("RGB")
        self.image = image.resize((view.width, view.height), Image.Resampling.LANCZOS)
        for box in view.layer.revealed:
            self.image.paste(_COVER, region_of(box).grow((2, 2, 2, 2)).corners)
        subject = region_of(view.layer.subject) if view.layer.subject else None

        def rank(region: Region) -> tuple[float, int]:
            return min(_gap(region, subject), _NEAR) if subject else 0, -region.area

        regions = sorted(large_pictures(view), key=rank)
        codes = find_qr_codes(self.image, regions)
        others = [each for each in regions if not any(_is_mostly(each, code) for code in codes)]
        self.pictures = [
            PagePicture(region, hash(self.image.crop(region.corners).tobytes()), codes.get(region))
            for region in (*sorted(codes, key=rank), *others)
        ]

    def at(self, region: Region) -> PagePicture | None:
        """Return the picture that has about this place."""
        there = [each for each in self.pictures if _is_mostly(region, each.region)]
        return max(there, key=lambda each: _likeness(region, each.region), default=None)

    def find_again(self, picture: PagePicture, others: list[PagePicture]) -> PagePicture | None:
        """Return what has become of a picture, which may have moved, changed or both.

        `others` were on the page with it, so none of those that stayed is taken for it.
        """
        new = [each for each in self.pictures if each == picture or each not in others]
        new.sort(key=lambda each: math.dist(each.region.center, picture.region.center))
        places = [each.region for each in others]
        matches = [
            *(each for each in new if each.looks == picture.looks),
            *(each for each in new if _is_mostly(each.region, picture.region)),
            *(
                each
                for each in new
                if each.region.size == picture.region.size and each.region not in places
            ),
        ]
        return matches[0] if matches else None

    def without_margins(self, region: Region) -> Region:
        """Return the part of a picture inside its plain margins, or all of a plain picture."""
        part = self.image.crop(region.corners)
        plain = part.crop((0, 0, 1, 1)).resize(part.size)
        corners = ImageChops.difference(part, plain).point(_NOT_PLAIN * 3).getbbox()
        if corners is None:
            return region
        content = Region.from_corners(*corners).translate(region.offset)
        return content.grow((_KEPT_MARGIN,) * 4).intersection(region)


def _gap(one: Region, other: Region) -> float:
    across = max(one.x - other.right, other.x - one.right, 0)
    return math.hypot(across, max(one.y - other.bottom, other.y - one.bottom, 0))


def _likeness(one: Region, other: Region) -> float:
    """Return how far two regions coincide, from 0 to 1."""
    return one.intersection(other).area / one.union(other).area


def _is_mostly(one: Region, other: Region) -> bool:
    # A small code fills a third of its picture, if that has a quiet zone and a caption.
    return _likeness(one, other) > 0.25
