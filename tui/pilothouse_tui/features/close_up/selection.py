"""Keeps track of which picture the close-up shows, and of which part of it."""

from textual.geometry import Offset, Region, Size, clamp

from pilothouse_tui.features.close_up.pictures import PagePicture, PagePictures

# At 1 the picture just fits. Below that, the page around it is shown too.
_ZOOMS = (0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0)
CELL_SHAPE = 2  # a cell's height over its width


class PictureSelection:
    """Follows one picture from frame to frame. It starts with the one `at` a place, if any."""

    def __init__(self, at: Region | None = None) -> None:
        self.page: PagePictures | None = None
        self.picture: PagePicture | None = None
        self.zoom = 1.0
        self._at = at
        self._is_chosen = at is not None  # by the operator, so that nothing else takes its place
        self._last_seen: tuple[PagePicture, list[PagePicture]] | None = None
        self._content = Region()  # within the picture
        self._shift = Offset()  # of the window, from the middle of the content

    @property
    def pictures(self) -> list[PagePicture]:
        return self.page.pictures if self.page else []

    @property
    def has_gone(self) -> bool:
        """Whether the picture that was shown is not in the latest frame."""
        return self._last_seen is not None and self.picture is None

    def update(self, page: PagePictures | None) -> None:
        """Take the next frame, or None if there is nothing to show."""
        self.page, self.picture = page, None
        if page is None or not page.pictures:
            return
        first = page.pictures[0]
        if self._last_seen is None:
            self._select(page, (page.at(self._at) if self._at else None) or first)
            return
        same = page.find_again(*self._last_seen)
        if first.code and not (self._is_chosen or (same and same.code)):
            self._select(page, first)
        elif same:
            # The margins only ever shrink, or each stroke on a canvas would move the view.
            kept = self._content if same.region.size == self._last_seen[0].region.size else None
            self._follow(page, same, kept)

    def step(self, by: int) -> None:
        """Go to the next or the previous picture."""
        if self.page and (pictures := self.pictures):
            index = pictures.index(self.picture) + by if self.picture else 0
            self._select(self.page, pictures[index % len(pictures)])
            self._is_chosen = True

    def zoom_by(self, steps: int) -> None:
        self.zoom = _ZOOMS[clamp(_ZOOMS.index(self.zoom) + steps, 0, len(_ZOOMS) - 1)]
        self._is_chosen = True

    def pan(self, across: float, down: float, room: Size) -> None:
        """Move the window by these shares of its size."""
        if window := self.window(room):
            step = Offset(round(across * window.width), round(down * window.height))
            self._shift = Offset()
            self._shift = window.offset + step - self.window(room).offset

    def window(self, room: Size) -> Region:
        """Return the part of the page to show in so many cells. It is empty without a picture."""
        if not (self.page and self.picture and room.area):
            return Region()
        content = self._content.translate(self.picture.region.offset)
        bounds = content if self.zoom >= 1 else Region(0, 0, *self.page.image.size)
        tall = room.height * CELL_SHAPE
        pixels = max(content.width / room.width, content.height / tall) / self.zoom
        width = clamp(round(room.width * pixels), 1, bounds.width)
        height = clamp(round(tall * pixels), 1, bounds.height)
        spare = Offset((content.width - width) // 2, (content.height - height) // 2)
        window = Region(*(content.offset + spare + self._shift), width, height)
        return window.translate_inside(bounds)

    def _select(self, page: PagePictures, picture: PagePicture) -> None:
        self.zoom, self._shift = 1.0, Offset()
        self._follow(page, picture, None)

    def _follow(self, page: PagePictures, picture: PagePicture, kept: Region | None) -> None:
        content = page.without_margins(picture.region).translate(-picture.region.offset)
        self._content = content.union(kept) if kept else content
        self.picture, self._last_seen = picture, (picture, page.pictures)
