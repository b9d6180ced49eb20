"""Resolves a target (`@e3`, CSS, `xpath=` or `text=`) to exactly one element."""

import re
from contextlib import suppress

from playwright.async_api import Error, Locator
from playwright.async_api import TimeoutError as PlaywrightTimeout

from pilothouse.base.failures import REFRESH_REFS, Category, Failure, invalid
from pilothouse.browser import isolated_world, locators
from pilothouse.browser.scripts import script
from pilothouse.browser.snapshot.refs import REF
from pilothouse.browser.spelled_values import hiding_spelled_values
from pilothouse.browser.tab import Tab
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.table import Operand
from pilothouse.sessions.session import Session

# Playwright's other engines would reach past our refs, or into frames that were not gated.
_OTHER_ENGINE = re.compile(r"(^|>>)\s*\*?(?!(css|xpath|text|nth)=)(internal:)?[\w:-]+\s*=")
_LISTED_MATCHES = 8

TARGET = Operand("target", arg_types.TARGET)


def name_of(target: str | Locator) -> str:
    """Returns how a message names the target."""
    return target if isinstance(target, str) else target.description or "that element"


def is_ref(target: str | Locator) -> bool:
    return isinstance(target, str) and bool(REF.fullmatch(target.strip()))


async def locate(session: Session, tab: Tab, target: str) -> Locator:
    """Returns the locator for a ref or a selector. Raises for a stale ref or an unknown engine."""
    if ref := REF.fullmatch(target.strip()):
        async with hiding_spelled_values(tab, session.private):  # as for the ref's snapshot
            return await session.refs.resolve(tab, ref[1])
    if target.startswith("@") or _OTHER_ENGINE.search(target):
        raise Failure(
            Category.SELECTOR_UNSUPPORTED,
            f"{target!r} is not a target. Use @eN from a snapshot, CSS, xpath=... or text=...",
            REFRESH_REFS,
        )
    return tab.frame.locator(target)


async def find_one(locator: Locator, name: str, timeout_ms: float) -> Locator:
    """Waits for the locator to match, and returns one for the only element that it can mean."""
    count = await locator.count()
    if count == 0:
        try:
            await locator.first.wait_for(state="attached", timeout=timeout_ms)
        except PlaywrightTimeout:
            raise not_found(name) from None
        count = await locator.count()
    if count <= 1:
        return locator
    if only := await _only_usable(locator):
        return only
    raise await ambiguous([locator], name)


async def narrowed(locator: Locator) -> Locator:
    """Leaves out the matches that a person could not see or use, if exactly one other is left."""
    return (await locator.count() > 1 and await _only_usable(locator)) or locator


async def _only_usable(locator: Locator) -> Locator | None:
    usable = locators.usable(locator)
    return usable if await usable.count() == 1 else None


def not_found(name: str) -> Failure:
    return Failure(
        Category.SELECTOR_NOT_FOUND, f"Nothing on the page matches {name}.", REFRESH_REFS
    )


async def ambiguous(matches: list[Locator], name: str) -> Failure:
    """Returns the failure for a target with several matches, which lists the first few."""
    count, candidates = 0, []
    for locator in matches:
        count += (found := await locator.count())
        for index in range(min(found, _LISTED_MATCHES)):
            with suppress(Error):  # it may have gone by now
                candidates.append(
                    await isolated_world.evaluate(
                        locator.nth(index), script("browser/js/describe.js")
                    )
                )
    failure = invalid(
        f"{count} elements match {name}, so nothing was done. Use a ref or a narrower selector."
        + "".join(f"\n  {number}. {each}" for number, each in enumerate(candidates, 1)),
        REFRESH_REFS,
    )
    failure.details["candidates"] = candidates
    return failure


async def locate_if_valid(session: Session, tab: Tab, target: str) -> Locator | None:
    """Locates a target as an action would now, or returns None if it is stale or malformed."""
    try:
        locator = await locate(session, tab, target)
    except Failure:
        return None
    return locator if is_ref(target) else await narrowed(locator)
