"""Provides the widget that shows a page."""

from dataclasses import dataclass
from typing import Literal

from textual import events
from textual.geometry import Offset, Region, clamp
from textual.message import Message
from textual.reactive import reactive
from textual.strip import Strip
from textual.widget import Widget

from pilothouse.protocol.live_view import Gesture, KeyPress, Mouse, PageView, Paste, Pick, Wheel
from pilothouse_tui.graphics.graphics_app import graphics_of
from pilothouse_tui.graphics.painter import Painter, Shown
from pilothouse_tui.keymap.keyed_app import keymap_of
from pilothouse_tui.liveview.keys import browser_key
from pilothouse_tui.liveview.mark import PageBox
from pilothouse_tui.liveview.no_color import main_background, plain_strip
from pilothouse_tui.liveview.painting import Cell, strip_of
from pilothouse_tui.liveview.pixel_scene import PixelScene, wanted_pixels
from pilothouse_tui.liveview.scene import Scene
from pilothouse_tui.liveview.text_scene import TextScene
from pilothouse_tui.theme.colours import Rgb

ZOOMS = (1.0, 1.5, 2.0, 3.0, 4.0)
_WHEEL_PIXELS = 100
_WHEEL_CELLS = Offset(6, 2)
_BUTTONS: dict[int, Literal["left", "middle", "right"]] = {1: "left", 2: "middle", 3: "right"}


class LiveView(Widget, can_focus=True):
    """Paints a `PageView`. While `steering` is set, it posts keys and the mouse as gestures."""

    ALLOW_SELECT = False
    USES_PIXELS = True  # where the terminal has them
    SHADES_PICTURES = True  # without colour, a picture's cells are replaced by a shade

    steering = reactive(False, repaint=False)
    zoom = reactive(1.0, repaint=False, init=False)
    mark = reactive[PageBox | None](None, repaint=False, init=False)

    @dataclass
    class Gestured(Message):
        """The operator gave input that is meant for the page."""

        gesture: Gesture

    class Painted(Message):
        """The view last given to `show` has been painted."""

    class Rescaled(Message):
        """`zoom` or `wanted_pixels` may have changed."""

    def __init__(self, *, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self._view: PageView | None = None
        self._is_reported = True  # whether `Painted` has been posted for the view
        self._scene: Scene | None = None
        self._rows: list[tuple[int, list[Cell]]] = []  # each with its indent
        self._page_background: Rgb | None = (
            None  # the page's own, kept only for a terminal without colour
        )
        self._press: Mouse | None = None  # the button that is down
        self._pressed_cell = Offset()
        self._last_click: tuple[Mouse, float] | None = None

    def show(self, view: PageView | None) -> None:
        self._view, self._is_reported = view, view is None
        self._compose_scene()

    @property
    def page(self) -> PageView | None:
        """The frame on display."""
        return self._view

    @property
    def painter(self) -> Painter | None:
        """What draws this view's real pixels, or None if the view is drawn in cells."""
        graphics = graphics_of(self.app)
        return graphics.painter if graphics and self.USES_PIXELS else None

    @property
    def wanted_pixels(self) -> tuple[int, int] | None:
        """The size that a picture should fit, or None if the view needs the page's text."""
        if painter := self.painter:
            return wanted_pixels(self.size, painter.cell, self.zoom, self.mark is not None)
        return None

    @property
    def zoom_level(self) -> str:
        """The zoom in words, or nothing if the view is not zoomed."""
        return "" if self.zoom == 1 else f"Zoom {self.zoom:.2g}×"

    def on_mount(self) -> None:
        if graphics := graphics_of(self.app):
            graphics.changed.subscribe(self, lambda _: self._rescale())
            self.app.screen_change_signal.subscribe(self, self._follow_dialogs)

    def on_unmount(self) -> None:
        if painter := self.painter:
            painter.show(self, None)

    def zoom_in(self) -> None:
        self.zoom = next((zoom for zoom in ZOOMS if zoom > self.zoom), ZOOMS[-1])

    def zoom_out(self) -> None:
        self.zoom = next((zoom for zoom in reversed(ZOOMS) if zoom < self.zoom), ZOOMS[0])

    def pan(self, dx: int, dy: int) -> bool:
        """Move the window by so many cells. Returns False if it is already at that edge."""
        moved = self._scene is not None and self._scene.pan(dx, dy)
        if moved:
            self._paint()
        return moved

    def point_at(self, event: events.MouseEvent) -> tuple[float, float] | None:
        """Return the point on the page that is under the mouse, if the mouse is over this view."""
        cell = event.screen_offset - self.content_region.offset
        return self._scene.point(*cell) if self._scene and self.size.contains(*cell) else None

    def validate_zoom(self, zoom: float) -> float:
        return clamp(zoom, ZOOMS[0], ZOOMS[-1])

    def watch_zoom(self) -> None:
        self._rescale()

    def watch_mark(self) -> None:
        self._rescale()

    def watch_steering(self) -> None:
        if self._press:
            self._press = None
            self.release_mouse()

    def on_resize(self) -> None:
        self._rescale()

    def _rescale(self) -> None:
        self._compose_scene()
        self.post_message(self.Rescaled())

    def _follow_dialogs(self, _: object) -> None:
        if isinstance(self._scene, PixelScene):
            self._paint()

    def render_line(self, y: int) -> Strip:
        style = self.rich_style
        if y >= len(self._rows):
            return Strip.blank(self.size.width, style)
        indent, cells = self._rows[y]
        row = (
            plain_strip(cells, self._page_background) if self._page_background else strip_of(cells)
        )
        strip = Strip.join([Strip.blank(indent, style), row])
        return strip.adjust_cell_length(self.size.width, style)

    def _compose_scene(self) -> None:
        view, before = self._view, self._scene
        if not (view and view.width and view.height and self.size.area):
            self._scene = None
        elif (painter := self.painter) and view.picture:
            kept = before if isinstance(before, PixelScene) else None
            background = self.background_colors[1].rgb
            self._scene = PixelScene(
                view, self.size, painter.cell, self.zoom, kept, self.mark, background
            )
        else:
            self._scene = self.cell_scene(view, before)
        if isinstance(before, PixelScene) and not isinstance(self._scene, PixelScene):
            self.refresh()  # only text removes a Sixel picture, and blanks may look unchanged
        self._paint()

    def cell_scene(self, view: PageView, before: Scene | None) -> Scene:
        """Arrange a frame in cells. A subclass may do so in its own way."""
        kept = before if isinstance(before, TextScene) else None
        return TextScene(view, self.size, self.zoom, kept, self.mark)

    def _paint(self) -> None:
        scene, before = self._scene, self._rows
        self._rows = [(scene.indent, cells) for cells in self._cells(scene)] if scene else []
        self._show_picture()
        if (
            self.app.no_color
            and self.SHADES_PICTURES
            and (background := main_background(cells for _, cells in self._rows))
            != self._page_background
        ):
            self._page_background = background
            self.refresh()
        for y in range(max(len(before), len(self._rows))):
            if before[y : y + 1] != self._rows[y : y + 1]:
                self.refresh(Region(0, y, self.size.width, 1))

    def _cells(self, scene: Scene) -> list[list[Cell]]:
        # A true picture cannot be dimmed, so behind a dialog a coarse one stands in for it.
        if isinstance(scene, PixelScene) and self.screen.is_current and not self.screen.is_active:
            return scene.thumbnail()
        return scene.cells()

    def _show_picture(self) -> None:
        """Hand the picture to the painter, or else report the view once its cells are painted."""
        scene, painter = self._scene, self.painter
        if painter and isinstance(scene, PixelScene):
            painter.show(self, Shown(scene.picture(), self._report, scene.holes()))
            return
        if painter:
            painter.show(self, None)
        if not self._is_reported:
            self.call_after_refresh(self._report)

    def _report(self) -> None:
        if not self._is_reported:
            self._is_reported = True
            self.post_message(self.Painted())

    def _send(self, gesture: Gesture) -> None:
        self.post_message(self.Gestured(gesture))

    def check_consume_key(self, key: str, character: str | None) -> bool:
        return self.steering and key not in keymap_of(self.app).helm_keys

    def on_key(self, event: events.Key) -> None:
        if self.check_consume_key(event.key, event.character):
            event.stop().prevent_default()
            if key := browser_key(event):
                self._send(KeyPress(key=key))

    def on_paste(self, event: events.Paste) -> None:
        if self.steering:
            event.stop()
            # Terminals send the line breaks of a paste as carriage returns.
            self._send(Paste(text=event.text.replace("\r\n", "\n").replace("\r", "\n")))

    def on_mouse_down(self, event: events.MouseDown) -> None:
        scene, cell = self._scene, event.get_content_offset(self)
        if not self.steering or scene is None or cell is None or event.button not in _BUTTONS:
            return
        event.stop()
        option = scene.menu.option_at(cell.x - scene.indent, cell.y) if scene.menu else None
        if option is not None:
            self._send(Pick(index=option))
            return
        x, y = self._point(scene, event)
        held = {"Alt": event.meta, "Control": event.ctrl, "Shift": event.shift}
        press = Mouse.model_validate(
            {"action": "down", "x": x, "y": y, "button": _BUTTONS[event.button]}
            | {"modifiers": [name for name, down in held.items() if down]}
        )
        if self._last_click and cell == self._pressed_cell:
            last, time = self._last_click
            quick = event.time - time <= self.app.CLICK_CHAIN_TIME_THRESHOLD
            if quick and last.button == press.button:
                press = press.model_copy(update={"clicks": last.clicks % 3 + 1})
        self._press, self._pressed_cell, self._last_click = press, cell, (press, event.time)
        self.capture_mouse()
        self._send(press)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self.steering and self._scene and not self._scene.menu:
            x, y = self._point(self._scene, event)
            self._send(Mouse(action="move", x=x, y=y))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._press is None:
            return
        event.stop()
        x, y = self._point(self._scene, event) if self._scene else (self._press.x, self._press.y)
        self._send(self._press.model_copy(update={"action": "up", "x": x, "y": y}))
        self._press = None
        self.release_mouse()

    def _point(self, scene: Scene, event: events.MouseEvent) -> tuple[float, float]:
        cell = event.get_content_offset_capture(self)
        # The layout may shift under a held button, and that must not turn a click into a drag.
        if self._press and cell == self._pressed_cell:
            return self._press.x, self._press.y
        # Some terminals tell where in its cell the mouse is.
        across, down = event.pointer_x % 1, event.pointer_y % 1
        if isinstance(scene, PixelScene) and (across or down):
            return scene.exact_point(cell.x + across, cell.y + down)
        return scene.point(*cell)

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event, Offset(1, 0) if event.shift or event.ctrl else Offset(0, 1))

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event, Offset(-1, 0) if event.shift or event.ctrl else Offset(0, -1))

    def on_mouse_scroll_right(self, event: events.MouseScrollRight) -> None:
        self._wheel(event, Offset(1, 0))

    def on_mouse_scroll_left(self, event: events.MouseScrollLeft) -> None:
        self._wheel(event, Offset(-1, 0))

    def _wheel(self, event: events.MouseEvent, direction: Offset) -> None:
        if (scene := self._scene) is None:
            return
        event.stop().prevent_default()
        if self.steering and scene.menu:
            self._send(KeyPress(key="ArrowDown" if sum(direction) > 0 else "ArrowUp"))
        elif (
            not self.pan(direction.x * _WHEEL_CELLS.x, direction.y * _WHEEL_CELLS.y)
            and self.steering
        ):
            x, y = self._point(scene, event)
            self._send(
                Wheel(x=x, y=y, dx=direction.x * _WHEEL_PIXELS, dy=direction.y * _WHEEL_PIXELS)
            )
