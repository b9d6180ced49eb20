"""Checks the result that a caller expects of an action, given by the --expect-* flags."""

from contextlib import suppress

import anyio
from playwright.async_api import Error

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import Failure, invalid, policy_blocked
from pilothouse.browser import errors
from pilothouse.pipeline.step_context import ACTIONABLE_MS, StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import ActionHadNoEffect, Outcome
from pilothouse.pipeline.verbs.table import Flag
from pilothouse.pipeline.verbs.targets import is_ref
from pilothouse.sessions.permissions import ApprovalNeeded

FLAGS = (
    Flag("--expect-url-change", "Fail unless the URL then changes."),
    Flag(
        "--expect-visible",
        "Fail unless this is then visible.",
        arg_types.EXPECTED_SELECTOR,
        "SELECTOR",
    ),
)
_POLL_SECONDS = 0.05


class Expectations:
    """Holds one step's expectations. It is false if the step has none."""

    def __init__(self, ctx: StepContext) -> None:
        self._ctx, self._url = ctx, ""
        self._new_url: bool = ctx.step.values.get("expect_url_change", False)
        self._visible: str | None = ctx.step.values.get("expect_visible")

    def __bool__(self) -> bool:
        return bool(self._new_url or self._visible)

    async def validate(self) -> None:
        """Rejects a ref or a malformed selector before the action, and not after it."""
        if self._visible and is_ref(self._visible):
            raise invalid("--expect-visible takes a selector; a ref is of the page as it was.")
        if self._visible:
            await (await self._ctx.locate(self._visible)).count()

    async def take_baseline(self) -> None:
        """Notes the URL, and warns if the expected element is visible already.

        Call it just before the action, since the page may navigate while the target is sought.
        """
        ctx = self._ctx
        self._url = ctx.page.url
        with suppress(Error, ApprovalNeeded, Failure):
            if self._visible and await self._is_shown(self._visible):
                ctx.session.notify(f"{self._visible} was visible before, so it proves nothing.")

    async def _is_shown(self, selector: str) -> bool:
        ctx = self._ctx
        ctx.require(Permission(Effect.OBSERVE, ctx.tab.origin))
        return bool(await (await ctx.locate(selector)).filter(visible=True).count())

    async def check(self, outcome: Outcome) -> None:
        """Waits for the expectations to hold, and raises `ActionHadNoEffect` if they do not."""
        self._ctx.if_dialog = None
        unmet = "the page did not answer"
        with anyio.move_on_after(self._ctx.time_to_act(2 * ACTIONABLE_MS) / 1000):
            while unmet := await self._unmet(outcome):
                await anyio.sleep(_POLL_SECONDS)
        if unmet:
            raise ActionHadNoEffect(
                f"{outcome.text}\nIt was done, but {unmet}. Look before repeating it."
            )

    async def _unmet(self, outcome: Outcome) -> str:
        """Describes the first expectation that does not hold, or returns ""."""
        ctx = self._ctx
        if (
            ctx.browser.blocked_navigations
        ):  # the pipeline reports this, or goes on once it is approved
            ctx.session.notify("The navigation was held, so what was expected went unchecked.")
            return ""
        if self._new_url and ctx.page.url == self._url:
            return "the URL did not change"
        if not self._visible:
            return ""
        # Asking for approval now would run the action a second time.
        with suppress(ApprovalNeeded, Failure):
            try:
                shown = await self._is_shown(self._visible)
            except Error as error:
                if not errors.is_navigation(error):
                    raise
                shown = False
            return "" if shown else f"{self._visible} did not become visible"
        raise policy_blocked(
            f"{outcome.text}\nIt was done, but the page that it led to may not be seen."
        )
