"""`--restore-save` and the `--restore-check-*` flags."""

from contextlib import suppress
from typing import Literal

import anyio
from playwright.async_api import Error
from pydantic import BaseModel

from pilothouse.base.origins import is_site, origin_of
from pilothouse.browser.matching import shows_text, url_matches
from pilothouse.browser.scripts import script
from pilothouse.browser.tab import Tab
from pilothouse.sessions.session import Session

_ANSWER_SECONDS = 2


class RestoreRules(BaseModel):
    """Each field is named after its flag."""

    restore_save: Literal["auto", "always", "never"] = "auto"
    restore_check_url: str | None = None
    restore_check_text: str | None = None
    restore_check_fn: str | None = None

    @property
    def checks(self) -> dict[str, str]:
        return self.model_dump(exclude={"restore_save"}, exclude_none=True)

    async def unmet(self, session: Session) -> list[str]:
        """The checks that do not hold now. None looks at a page that a person is steering."""
        unmet = []
        for key, value in self.checks.items():
            holds, tab = False, session.tab
            if tab and is_site(origin_of(tab.page.url)) and not (session.helm or tab.dialog):
                if key == "restore_check_fn" and session.browser:
                    session.browser.note_code(tab)
                with anyio.move_on_after(_ANSWER_SECONDS), suppress(Error):
                    holds = await _holds(tab, key, value)
            if not holds:
                unmet.append(key)
        return unmet


async def _holds(tab: Tab, key: str, value: str) -> bool:
    if key == "restore_check_url":
        return url_matches(value, tab.page.url)
    if key == "restore_check_text":
        return await shows_text(tab.page.main_frame, value)
    answer = await tab.page.evaluate(
        script("browser/js/evaluate.js"), [value, origin_of(tab.page.url), True, 0]
    )
    return bool(answer.get("holds"))
