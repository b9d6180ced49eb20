"""Keeps the date or colour picker that a person has opened at the helm, and fills its field."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Frame
from pydantic import ValidationError

from pilothouse.browser import page_world
from pilothouse.browser.live.input import FieldEntry, PageReport
from pilothouse.browser.scripts import script
from pilothouse.browser.session_browser import SessionBrowser
from pilothouse.browser.tab import Tab
from pilothouse.protocol.state import PickerInfo

_ANSWER = script("browser/live/js/picker.js", "answerPicker")


@dataclass(frozen=True)
class _OpenPicker:
    info: PickerInfo
    frame: Frame
    tab: Tab
    document: int


class HelmPicker:
    """Keeps the open picker of one take-over."""

    def __init__(
        self,
        browser: SessionBrowser,
        take_over: str,
        on_entry: Callable[[FieldEntry], None],
        on_change: Callable[[], None],
    ) -> None:
        self._browser = browser
        self._take_over = take_over
        self._on_entry = on_entry
        self._on_change = on_change
        self._open: _OpenPicker | None = None

    @property
    def info(self) -> PickerInfo | None:
        """Describes the picker, for as long as its page is the one in view."""
        picker, tab = self._open, self._browser.active
        in_view = picker and tab and (picker.tab, picker.document) == (tab, tab.document)
        return picker.info if picker and in_view else None

    def open(self, frame: Frame, facts: dict[str, Any]) -> None:
        """Notes a picker as its page describes it. Raises `ValidationError` for nonsense."""
        info = PickerInfo.model_validate(facts | {"id": secrets.token_hex(4)})
        if tab := next((each for each in self._browser.tabs if each.page is frame.page), None):
            self._open = _OpenPicker(info, frame, tab, tab.document)
            self._on_change()

    def close(self) -> None:
        self._open = None
        self._on_change()

    async def answer(self, id: str, text: str) -> None:
        """Fills the field and closes the picker, or raises `ValueError` and leaves it open."""
        picker = self._open
        if not (picker and self.info and picker.info.id == id):
            raise ValueError("The field is no longer there.")
        request = {"text": text, "takeOver": self._take_over}
        try:
            report = PageReport.model_validate_json(
                await page_world.evaluate(picker.frame, _ANSWER, request)
            )
        except ValidationError:
            raise ValueError("The page would not take the value.") from None
        if report.problem:
            raise ValueError(report.problem[:300])
        for entry in report.entries:
            self._on_entry(entry.model_copy(update={"page_text": report.page_text}))
        if self._open is picker:
            self.close()
