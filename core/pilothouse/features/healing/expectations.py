"""What the caller says that an action must lead to."""

from contextlib import suppress

import anyio
from playwright.async_api import Error

from pilothouse.base.effects import Effect, Need
from pilothouse.base.failures import Failure, blocked, invalid
from pilothouse.browser import errors
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.context import ACTIONABLE_MS, Stage
from pilothouse.pipeline.verbs.outcome import Ineffective, Outcome
from pilothouse.pipeline.verbs.table import Flag
from pilothouse.pipeline.verbs.targets import is_ref
from pilothouse.sessions.permissions import Unapproved

FLAGS = (
    Flag("--expect-url-change", "Fail unless the URL then changes."),
    Flag("--expect-visible", "Fail unless this is then visible.", arg_types.LOOKOUT, "SELECTOR"),
)
_POLL_SECONDS = 0.05


class Expectations:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._url = stage, ""
        self._new_url: bool = stage.step.values.get("expect_url_change", False)
        self._visible: str | None = stage.step.values.get("expect_visible")

    def __bool__(self) -> bool:
        return bool(self._new_url or self._visible)

    async def vet(self) -> None:
        """A malformed selector is refused before the action, not after it."""
        if self._visible and is_ref(self._visible):
            raise invalid("--expect-visible takes a selector; a ref is of the page as it was.")
        if self._visible:
            await (await self._stage.locate(self._visible)).count()

    async def take_baseline(self) -> None:
        """Just before the action, since the page may have moved while its target was sought."""
        stage = self._stage
        self._url = stage.page.url
        with suppress(Error, Unapproved, Failure):
            if self._visible and await self._is_shown(self._visible):
                stage.session.notify(f"{self._visible} was visible before, so it proves nothing.")

    async def _is_shown(self, selector: str) -> bool:
        stage = self._stage
        stage.require(Need(Effect.OBSERVE, stage.tab.origin))
        return bool(await (await stage.locate(selector)).filter(visible=True).count())

    async def check(self, outcome: Outcome) -> None:
        self._stage.if_dialog = None
        unmet = "the page did not answer"
        with anyio.move_on_after(self._stage.time_to_act(2 * ACTIONABLE_MS) / 1000):
            while unmet := await self._unmet(outcome):
                await anyio.sleep(_POLL_SECONDS)
        if unmet:
            raise Ineffective(
                f"{outcome.text}\nIt was done, but {unmet}. Look before repeating it."
            )

    async def _unmet(self, outcome: Outcome) -> str:
        stage = self._stage
        if stage.browsing.stops:  # the pipeline reports this, or goes on once it is approved
            stage.session.notify("The navigation was held, so what was expected went unchecked.")
            return ""
        if self._new_url and stage.page.url == self._url:
            return "the URL did not change"
        if not self._visible:
            return ""
        # Asking for approval now would run the action a second time.
        with suppress(Unapproved, Failure):
            try:
                shown = await self._is_shown(self._visible)
            except Error as error:
                if not errors.is_navigation(error):
                    raise
                shown = False
            return "" if shown else f"{self._visible} did not become visible"
        raise blocked(f"{outcome.text}\nIt was done, but the page that it led to may not be seen.")
