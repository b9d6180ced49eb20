"""Resolves one step's intent, asking the operator if need be, and records how it went."""

import sqlite3
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal
from weakref import WeakKeyDictionary

import anyio
from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.base.effects import Effect, Permission
from pilothouse.base.failures import REFRESH_REFS, Category, Failure, NextAction
from pilothouse.base.origins import host_of
from pilothouse.base.text import shorten
from pilothouse.browser import errors
from pilothouse.features.healing.attempts import Attempt
from pilothouse.features.healing.cache import Key, Lookup, Result
from pilothouse.features.healing.element_facts import read_facts
from pilothouse.features.healing.ranking import Match
from pilothouse.features.healing.resolver import Selector, TargetSearch
from pilothouse.features.healing.service import Intents
from pilothouse.features.healing.trace import mask_personal
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs.outcome import Outcome
from pilothouse.pipeline.verbs.step import Step
from pilothouse.sessions.requests import RequestDraft

_RETRY_SECONDS = 0.15
_BEFORE_ASKING_SECONDS = 1  # in case the page is still being drawn

_NONE_OF_THESE = "None of these"
_MAX_OFFERED = 8

Ending = Literal["done", "failed", "unresolved", "false-heal"]

# What each step offered the operator. When it runs again, the page may hold other candidates.
_offers = WeakKeyDictionary[Step, list[tuple[str, str]]]()


class Resolution:
    """Finds the target of one step's intent.

    Once `find` has returned, call `succeeded`, `disproved` or `record`, according to how the action
    went.
    """

    _search: TargetSearch

    def __init__(
        self, ctx: StepContext, intent: str, action: str, selector: Selector | None
    ) -> None:
        self._ctx, self._selector = ctx, selector
        self._key = Key(host_of(ctx.page.url), intent, action)
        self._intents = ctx.service(Intents)
        self._milliseconds = 0.0

    async def find(self) -> Locator:
        """Returns the target, or raises.

        It searches for as long as an action waits for its element, then asks the operator or fails.
        """
        ctx = self._ctx
        timeout = ctx.time_to_act() / 1000
        await self._search_once()
        with anyio.move_on_after(ctx.began + timeout - time.monotonic()):
            while not self._is_settled(min(timeout / 4, _BEFORE_ASKING_SECONDS)):
                await anyio.sleep(_RETRY_SECONDS)
                await self._search_once()
        search = self._search
        if ctx.answer:
            search.choose(_operator_choice(ctx, search))
        elif not search.found:
            _ask_operator(ctx, self._key, search)
        if not (found := search.found):
            self.record("unresolved")
            raise self._unresolved()
        self._fingerprint = search.fingerprint()

        async def check_unchanged(locator: Locator) -> None:
            if (await read_facts(locator)).identity != found.facts.identity:
                message = "The target changed while the command ran. Nothing was done."
                raise Failure(Category.STALE_REF, message, REFRESH_REFS)

        ctx.check_target = check_unchanged
        given = self._selector if found.source == "selector" else None
        return found.locator.describe(given.text if given else self._key.intent)

    def succeeded(self, outcome: Outcome) -> None:
        """Remembers the target, and adds any heal and any broken contract to the outcome's text."""
        try:
            self._intents.cache.put(self._key, self._fingerprint)
        except sqlite3.Error as error:
            outcome.text += f"\nThe target could not be remembered: {error}."
        if self._search.healed:
            outcome.text += f"\nHealed {self._describe_heal()}."
        outcome.text = "\n".join([outcome.text, *self._problems()])
        self.record("done")

    def disproved(self, failure: Failure) -> None:
        """Handles an action that had no effect. If its target was healed, the heal was false."""
        if not self._search.healed:
            return self.record("failed")
        # Without this entry, a second try would act on whatever the stale selector now matches.
        if disproved_entry := self._search.disproved():
            with suppress(sqlite3.Error):
                self._intents.cache.put(self._key, disproved_entry)
        explanation = f"This was a false-heal, so its memory is dropped: {self._describe_heal()}."
        failure.message = f"{explanation}\n{failure.message}"
        return self.record("false-heal")

    def record(self, ending: Ending) -> None:
        """Writes the resolution to the reply's details, the trace, the metrics and the journal."""
        ctx, search, key = self._ctx, self._search, self._key
        found, agent = search.found, ctx.authorization.agent
        source = found.source if found else None
        attempts = [self._attempt_data(each) for each in dict.fromkeys(search.attempts)]
        ctx.details["heal"] = {
            "intent": key.intent,
            "source": source,
            "confidence": found and found.score.confidence,
            "healed": search.healed,
            "outcome": ending,
            "attempts": attempts,
            "validationMs": round(search.validation_ms, 1),
            "durationMs": round(self._milliseconds, 1),
        }
        where = {"at": time.time(), "agent": agent, "host": key.host, "intent": key.intent}
        trace = self._intents.trace_of(ctx.session)
        for attempt in attempts:
            trace.add(where | {"action": key.action, "outcome": ending} | attempt)
        result: Result = "rejected" if search.remembered else "miss"
        if search.remembered and source in ("selector", "cache"):
            result = "valid"
        is_false_heal = ending == "false-heal"
        lookup = Lookup(result, source, search.healed, is_false_heal, self._milliseconds)
        with suppress(sqlite3.Error):  # the action's own result matters more
            self._intents.cache.count(lookup)
        if search.healed and ending != "failed":
            summary = mask_personal(self._describe_heal(), ctx.session.redactor)
            detail = mask_personal("\n".join(map(_format_attempt, attempts)), ctx.session.redactor)
            outcome = "false-heal" if is_false_heal else "healed"
            journal = ctx.core.journal
            journal.add("heal", agent, ctx.session.name, summary, outcome, detail=detail)

    def _is_settled(self, before_asking: float) -> bool:
        """Says whether to stop searching: the target is found, or the operator is to be asked."""
        ctx, search = self._ctx, self._search
        could_ask = search.unsure and ctx.core.attended
        late = time.monotonic() - ctx.began > before_asking
        return bool(search.found or (could_ask and (late or ctx.answer)))

    async def _search_once(self) -> None:
        """Searches the page once. If it is cancelled, the previous search's result stays."""
        ctx, began = self._ctx, time.monotonic()
        for effect in (Effect.OBSERVE, Effect.INTERACT):  # the page may move while this waits
            ctx.require(Permission(effect, ctx.tab.origin))
        key = replace(self._key, host=host_of(ctx.page.url))
        search = self._intents.new_search(ctx.tab, key, self._selector)
        try:
            await search.run()
        except Error as error:  # the page changed under the search
            if not (isinstance(error, PlaywrightTimeout) or errors.is_navigation(error)):
                raise
        self._key, self._search = key, search
        self._milliseconds = (time.monotonic() - began) * 1000

    def _attempt_data(self, attempt: Attempt) -> dict[str, Any]:
        subject = shorten(self._ctx.session.redactor.text(attempt.subject), 200)
        extras = {"subject": subject, "note": attempt.note, "confidence": attempt.confidence}
        present = {key: value for key, value in extras.items() if value}
        reason = attempt.reason and attempt.reason.value
        return {"source": attempt.source, "reason": reason} | present

    def _describe_heal(self) -> str:
        """Describes the heal in one phrase."""
        found = self._search.found
        assert found
        subject = self._attempt_data(found.attempt(None))["subject"]
        return f"{self._key.intent} to {subject} ({found.source}, {found.score.confidence:.2f})"

    def _problems(self) -> list[str]:
        return [f"A contract is broken: {each}" for each in self._intents.contracts.problems]

    def _unresolved(self) -> Failure:
        intent = self._key.intent
        lines = map(_format_attempt, self._ctx.details["heal"]["attempts"])
        actions = [REFRESH_REFS]
        if self._search.remembered or self._search.disproved():
            reason = "If the control is now another one, forget the old, then act on the new."
            actions.append(NextAction("forget-intent", reason, ("intent", "forget", intent)))
        message = f"Nothing was done: no element is surely the target of {intent}."
        text = "\n".join([message, *(f"  {line}" for line in lines), *self._problems()])
        return Failure(Category.TARGET_UNRESOLVED, text, *actions)


def _format_attempt(attempt: dict[str, Any]) -> str:
    head = " ".join(filter(None, [attempt["source"], attempt.get("subject")]))
    note = f" ({attempt['note']})" if "note" in attempt else ""
    return f"{attempt['reason'] or 'taken'}: {head}{note}"


def _ask_operator(ctx: StepContext, key: Key, search: TargetSearch) -> None:
    """Asks the operator which of several candidates the intent means.

    Asking raises, and the step runs again with the answer. This returns only if there is nobody to
    ask, or nothing to choose from.
    """
    if search.unsure and ctx.core.attended:
        offered = search.unsure[:_MAX_OFFERED]
        _offers[ctx.step] = list(map(_identity, offered))
        ctx.ask_operator(_draft_request(ctx, key, offered))


def _operator_choice(ctx: StepContext, search: TargetSearch) -> Match | None:
    """Returns the candidate that the operator picked, if it is still on the page and unchanged."""
    assert ctx.answer
    words = ctx.answer.words.strip()
    offers = enumerate(zip(ctx.answer.info.choices, _offers[ctx.step], strict=False), 1)
    picked = [identity for number, (label, identity) in offers if words in (label, str(number))]
    candidates = filter(None, [search.found, *search.unsure])
    return next((each for each in candidates if [_identity(each)] == picked), None)


def _identity(match: Match) -> tuple[str, str]:
    return match.facts.key, match.facts.identity


def _draft_request(ctx: StepContext, key: Key, offered: list[Match]) -> RequestDraft:
    redact = ctx.session.redactor.text
    labels = [
        f"{shorten(redact(str(each.candidate)), 120)}, at x {x}, y {y}"
        for each in offered
        for x, y in [each.facts.centre]
    ]
    return RequestDraft(
        "question",
        "Pick the target",
        f"Which is {key.intent}? The agent will {key.action} it, and the answer is remembered "
        f"for {key.host}.",
        choices=(*labels, _NONE_OF_THESE),
        page_title=ctx.tab.title,
        page_url=ctx.page.url,
    )
