"""One step's resolution of an intent, and the records that it leaves."""

import sqlite3
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import anyio
from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import REFRESH_REFS, Category, Failure, NextAction
from pilothouse.base.origins import host_of, origin_of
from pilothouse.base.text import shorten
from pilothouse.browser import errors
from pilothouse.features.healing import ask_operator
from pilothouse.features.healing.attempts import Attempt
from pilothouse.features.healing.cache import Key, Lookup, Result
from pilothouse.features.healing.element_facts import look_at
from pilothouse.features.healing.resolver import Selector, TargetSearch
from pilothouse.features.healing.service import Intents
from pilothouse.features.healing.trace import masked
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome

_RETRY_SECONDS = 0.15
_BEFORE_ASKING_SECONDS = 1  # in case the page is still being drawn

Ending = Literal["done", "failed", "unresolved", "false-heal"]


class Resolution:
    _search: TargetSearch

    def __init__(
        self, ctx: StepContext, intent: str, action: str, selector: Selector | None
    ) -> None:
        self._ctx, self._selector = ctx, selector
        self._key = Key(host_of(ctx.page.url), intent, action)
        self._intents = ctx.service(Intents)
        self._milliseconds = 0.0

    async def find(self) -> Locator:
        """It searches for as long as an action waits for its element, then asks or fails."""
        ctx = self._ctx
        timeout = ctx.time_to_act() / 1000
        await self._search_once()
        with anyio.move_on_after(ctx.began + timeout - time.monotonic()):
            while not self._is_settled(min(timeout / 4, _BEFORE_ASKING_SECONDS)):
                await anyio.sleep(_RETRY_SECONDS)
                await self._search_once()
        search = self._search
        if ctx.answer:
            search.choose(ask_operator.chosen(ctx, search))
        elif not search.found:
            ask_operator.ask(ctx, self._key, search)
        if not (found := search.found):
            self.close("unresolved")
            raise self._unresolved()
        self._fingerprint = search.fingerprint()

        async def vet(locator: Locator) -> None:
            if (await look_at(locator)).seal != found.look.seal:
                message = "The target changed while the command ran. Nothing was done."
                raise Failure(Category.STALE_REF, message, REFRESH_REFS)

        ctx.vet_target = vet
        given = self._selector if found.source == "selector" else None
        return found.locator.describe(given.spelling if given else self._key.intent)

    def succeeded(self, outcome: Outcome) -> None:
        try:
            self._intents.cache.put(self._key, self._fingerprint)
        except sqlite3.Error as error:
            outcome.text += f"\nThe target could not be remembered: {error}."
        if self._search.healed:
            outcome.text += f"\nHealed {self._account()}."
        outcome.text = "\n".join([outcome.text, *self._problems()])
        self.close("done")

    def disproved(self, failure: Failure) -> None:
        """The action was done, and did not have its effect."""
        if not self._search.healed:
            return self.close("failed")
        # Without it, a second try would act on whatever the stale selector now matches.
        if remains := self._search.disproved():
            with suppress(sqlite3.Error):
                self._intents.cache.put(self._key, remains)
        verdict = f"This was a false-heal, so its memory is dropped: {self._account()}."
        failure.message = f"{verdict}\n{failure.message}"
        return self.close("false-heal")

    def close(self, ending: Ending) -> None:
        ctx, search, key = self._ctx, self._search, self._key
        found, who = search.found, ctx.authorization.agent
        source = found.source if found else None
        attempts = [self._spell(each) for each in dict.fromkeys(search.attempts)]
        ctx.details["heal"] = {
            "intent": key.intent,
            "source": source,
            "confidence": found and found.verdict.confidence,
            "healed": search.healed,
            "outcome": ending,
            "attempts": attempts,
            "validationMs": round(search.validation_ms, 1),
            "durationMs": round(self._milliseconds, 1),
        }
        where = {"at": time.time(), "agent": who, "host": key.host, "intent": key.intent}
        for attempt in attempts:
            self._intents.trace_of(ctx.session).add(
                where | {"action": key.action, "outcome": ending} | attempt
            )
        result: Result = "rejected" if search.remembered else "miss"
        if search.remembered and source in ("selector", "cache"):
            result = "valid"
        false = ending == "false-heal"
        lookup = Lookup(result, source, search.healed, false, self._milliseconds)
        with suppress(sqlite3.Error):  # the action's own result matters more
            self._intents.cache.count(lookup)
        if search.healed and ending != "failed":
            summary = masked(self._account(), ctx.session.redactor)
            detail = masked("\n".join(map(_line, attempts)), ctx.session.redactor)
            outcome = "false-heal" if false else "healed"
            journal = ctx.core.journal
            journal.add("heal", who, ctx.session.name, summary, outcome, detail=detail)

    def _is_settled(self, before_asking: float) -> bool:
        ctx, search = self._ctx, self._search
        could_ask = search.unsure and ctx.core.helm.consoles
        late = time.monotonic() - ctx.began > before_asking
        return bool(search.found or (could_ask and (late or ctx.answer)))

    async def _search_once(self) -> None:
        """One that is cut short leaves the last one's result standing."""
        ctx, began = self._ctx, time.monotonic()
        for effect in (Effect.OBSERVE, Effect.INTERACT):  # the page may move while this waits
            ctx.require(Permission(effect, ctx.tab.origin))
        url = ctx.page.url
        key = replace(self._key, host=host_of(url))
        rule = self._intents.contracts.rule(origin_of(url), key.intent)
        search = TargetSearch(
            ctx.tab.frame, key.action, self._selector, self._intents.cache.get(key), rule
        )
        try:
            await search.run()
        except Error as error:  # the page changed under the search
            if not (isinstance(error, PlaywrightTimeout) or errors.is_navigation(error)):
                raise
        self._key, self._search = key, search
        self._milliseconds = (time.monotonic() - began) * 1000

    def _spell(self, attempt: Attempt) -> dict[str, Any]:
        subject = shorten(self._ctx.session.redactor.text(attempt.subject), 200)
        extras = {"subject": subject, "note": attempt.note, "confidence": attempt.confidence}
        told = {key: value for key, value in extras.items() if value}
        return {"source": attempt.source, "reason": attempt.reason and attempt.reason.value} | told

    def _account(self) -> str:
        found = self._search.found
        assert found
        subject = self._spell(found.attempt(None))["subject"]
        return f"{self._key.intent} to {subject} ({found.source}, {found.verdict.confidence:.2f})"

    def _problems(self) -> list[str]:
        return [f"A contract is broken: {each}" for each in self._intents.contracts.problems]

    def _unresolved(self) -> Failure:
        intent, lines = self._key.intent, map(_line, self._ctx.details["heal"]["attempts"])
        actions = [REFRESH_REFS]
        if self._search.remembered or self._search.disproved():
            reason = "If the control is now another one, forget the old, then act on the new."
            actions.append(NextAction("forget-intent", reason, ("intent", "forget", intent)))
        message = f"Nothing was done: no element is surely the target of {intent}."
        text = "\n".join([message, *(f"  {line}" for line in lines), *self._problems()])
        return Failure(Category.TARGET_UNRESOLVED, text, *actions)


def _line(attempt: dict[str, Any]) -> str:
    head = " ".join(filter(None, [attempt["source"], attempt.get("subject")]))
    note = f" ({attempt['note']})" if "note" in attempt else ""
    return f"{attempt['reason'] or 'taken'}: {head}{note}"
