"""Provides the widget that shows one picture of a page as large as it can."""

import base64
import io

import segno
from PIL import Image
from textual.geometry import Region, Size, clamp
from textual.message import Message

from pilothouse.protocol.live_view import Gesture, Mouse, PageView, Wheel
from pilothouse_tui.features.close_up.blocks import black_and_white, block_cells
from pilothouse_tui.features.close_up.redrawing import code_cells, code_image, encode
from pilothouse_tui.features.close_up.selection import CELL_SHAPE, PictureSelection
from pilothouse_tui.keymap.keyed_app import keymap_of
from pilothouse_tui.liveview import LiveView
from pilothouse_tui.liveview.overlays import MenuBox
from pilothouse_tui.liveview.painting import Cell
from pilothouse_tui.liveview.scene import Scene
from pilothouse_tui.textual_internals import declared_bindings
from pilothouse_tui.widgets.qr_code import largest_scale, least_room


class CellScene:
    """Ready-made cells that stand for the whole of a view, centred across the widget."""

    menu: MenuBox | None = None

    def __init__(self, rows: list[list[Cell]], view: PageView, room: Size) -> None:
        self._rows, self._view = rows, view
        self._size = Size(len(rows[0]), len(rows)) if rows else Size(1, 1)
        self._top = (room.height - self._size.height) // 2
        self.indent = (room.width - self._size.width) // 2

    def cells(self) -> list[list[Cell]]:
        return [*([] for _ in range(self._top)), *self._rows]

    def pan(self, dx: int, dy: int) -> bool:
        return False

    def point(self, x: int, y: int) -> tuple[float, float]:
        width, height = self._view.width, self._view.height
        return (
            clamp((x - self.indent + 0.5) / self._size.width * width, 0, width - 1),
            clamp((y - self._top + 0.5) / self._size.height * height, 0, height - 1),
        )


class CloseUpView(LiveView):
    """Shows the selection's window of the page, or else its QR code, redrawn."""

    SHADES_PICTURES = False

    class Redrawn(Message):
        """The view has followed a change of the selection or of its own size."""

    def __init__(self, selection: PictureSelection) -> None:
        super().__init__()
        self._selection = selection
        self._window = Region()
        self._image: Image.Image | None = None
        self._drawn_size = Size()
        self.code: segno.QRCode | None = None

    @property
    def missing_room(self) -> Size | None:
        """The cells that the QR code needs, if it can be shown neither in them nor in pixels."""
        if self.code and not (self.painter or largest_scale(self.code, self.size)):
            return least_room(self.code)
        return None

    def redraw(self) -> None:
        """Show what the selection now holds."""
        selection, image = self._selection, None
        contents = selection.picture.code if selection.picture and selection.zoom == 1 else None
        self.code = encode(contents) if contents else None
        self._window = selection.window(self.size)
        if selection.page and self._window.area:
            crop = selection.page.image.crop(self._window.corners)
            image = code_image(self.code) if self.code else crop
        if (image, self.size) != (self._image, self._drawn_size):
            self._image, self._drawn_size = image, self.size
            # A code is drawn in cells wherever it fits, since no terminal blurs or scales those.
            uses_pixels = not (self.code and largest_scale(self.code, self.size))
            if uses_pixels != self.USES_PIXELS:
                self.show(None)  # while it can still take its picture away
                self.USES_PIXELS = uses_pixels
            self.show(_as_view(image) if image else None)
        self.post_message(self.Redrawn())

    def on_resize(self) -> None:
        self.redraw()

    def cell_scene(self, view: PageView, before: Scene | None) -> Scene:
        if self.code:
            return CellScene(code_cells(self.code, self.size), view, self.size)
        assert self._image
        scale = min(self.size.width / view.width, self.size.height * CELL_SHAPE / view.height)
        size = Size(*(max(round(n * scale), 1) for n in (view.width, view.height / CELL_SHAPE)))
        image = black_and_white(self._image, size) if self.app.no_color else self._image
        return CellScene(block_cells(image, size), view, self.size)

    def pan(self, dx: int, dy: int) -> bool:
        """Move the window by so many cells. The wheel never goes on to scroll the page."""
        if self.size.area:
            self._selection.pan(dx / self.size.width, dy / self.size.height, self.size)
            self.redraw()
        return True

    def page_gesture(self, gesture: Gesture) -> Gesture:
        """Turn a gesture on this view into the same one on the page."""
        if not (isinstance(gesture, Mouse | Wheel) and self._image):
            return gesture
        window, image = self._window, self._image
        x = window.x + gesture.x * window.width / image.width
        y = window.y + gesture.y * window.height / image.height
        return gesture.model_copy(update={"x": x, "y": y})

    def check_consume_key(self, key: str, character: str | None) -> bool:
        own = keymap_of(self.app).apply(declared_bindings(type(self.screen)))
        return super().check_consume_key(key, character) and all(key != each.key for each in own)


def _as_view(image: Image.Image) -> PageView:
    file = io.BytesIO()
    image.save(file, "PNG", compress_level=1)
    picture = base64.b64encode(file.getvalue()).decode()
    return PageView(picture=picture, width=image.width, height=image.height)
