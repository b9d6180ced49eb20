"""Searches a page once for an intent's target: by selector, by the cache, and then by ranking."""

import hashlib
import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from urllib.parse import urlsplit

from playwright.async_api import Frame, Locator, Page

from pilothouse.base.origins import origin_of
from pilothouse.browser.handles import Handles
from pilothouse.browser.snapshot.node import CONTROLS
from pilothouse.features.healing.attempts import Attempt, Reason, Source
from pilothouse.features.healing.candidates import CandidatePool
from pilothouse.features.healing.contracts import ContractRule
from pilothouse.features.healing.element_facts import ElementFacts, read_facts, read_facts_of_match
from pilothouse.features.healing.fingerprint import Fingerprint, take_fingerprint
from pilothouse.features.healing.page_index import index_frame
from pilothouse.features.healing.ranking import Match, rank
from pilothouse.features.healing.scoring import Score, Scorer

# A selector that goes by position, or by a tag alone, is no evidence of what its match is.
_POSITIONAL = re.compile(
    r"nth|:first|:last|\[\d+\]|last\(\)|^match \d+ of |^the last |(^|[ >/])\w+$"
)


@dataclass(frozen=True)
class Selector:
    """Holds a selector or ref as it was written, and a function that locates its element."""

    text: str
    locate: Callable[[], Awaitable[Locator | None]]  # None: a stale ref
    is_ref: bool = False


class TargetSearch:
    """Runs one search, and holds its result.

    `found` is set only if it is safe to act. `unsure` lists what a person could choose from.
    """

    def __init__(
        self,
        frame: Frame,
        action: str,
        selector: Selector | None,
        remembered: Fingerprint | Reason | None,
        rule: ContractRule | None,
    ) -> None:
        self.found: Match | None = None
        self.unsure: list[Match] = []
        self.attempts: list[Attempt] = []
        self.validation_ms = 0.0
        self._disproved = None
        if isinstance(remembered, Fingerprint) and remembered.disproved:
            self._disproved, remembered = remembered, None
        self.remembered = remembered is not None
        self._frame, self._action, self._selector, self._rule = frame, action, selector, rule
        memory = remembered if isinstance(remembered, Fingerprint) else None
        self._remembered_frame = _frame_at(frame.page, memory.frame) if memory else None
        # Why the cached selector does not count, though the rest of the memory may.
        self._cache_problem = remembered if isinstance(remembered, Reason) else None
        if memory and memory.contract != (rule.digest if rule else ""):
            self._cache_problem = Reason.CONTRACT
            if rule and rule.names:  # it may now mean another control
                memory = self._remembered_frame = None
        elif memory and not self._remembered_frame:
            self._cache_problem = Reason.FRAME
        self._memory, self._scorer = memory, Scorer(action, memory, rule)
        # With a ref, or a selector other than last time's, the caller is choosing the target anew.
        self._is_new_choice = bool(
            selector
            and memory
            and (selector.is_ref or memory.given not in ("", memory.hash(selector.text)))
        )

    @property
    def healed(self) -> bool:
        """Whether the target was found by other means than the one that the caller counted on."""
        expected = "selector" if self._selector else "cache"
        return bool(self.found and self.found.source != expected)

    async def run(self) -> None:
        """Searches, and fills in `found`, `unsure` and `attempts`."""
        given = await self._follow_selector()
        if given and not self._is_unchanged(given):
            given = await self._scored(given)
        if self._cache_problem:
            self.attempts.append(Attempt("cache", self._cache_problem))
        if given and self._is_conclusive(given):
            return self._take(given)
        if self._is_new_choice and self._memory and (given or self._memory.anchors):
            self.attempts += [given.rejected_attempt()] if given else []
            note = "the remembered control was chosen otherwise, and may not be the one meant"
            return self.attempts.append(Attempt("cache", Reason.STALE, note=note))
        cached = await self._follow_cache()
        if cached and self._is_unchanged(cached):
            self.attempts += [given.attempt(Reason.STALE, given.score.note)] if given else []
            return self._take(cached)
        return await self._rank(given, cached)

    def choose(self, match: Match | None) -> None:
        """Replaces the result with the operator's choice.

        None means that nothing usable was picked.
        """
        self._is_new_choice, self.found = True, None
        self.attempts = [each for each in self.attempts if each.reason]
        if match:
            self._take(replace(match, source="operator", score=Score(1)))
        else:
            note = "none was picked, or it has changed since"
            self.attempts.append(Attempt("operator", Reason.NOT_FOUND, note=note))

    def disproved(self) -> Fingerprint | None:
        """Returns the remembered fingerprint marked as disproved, to store after a false heal."""
        old = self._memory or self._disproved
        return old.model_copy(update={"disproved": True}) if old else None

    def fingerprint(self) -> Fingerprint:
        """Returns the fingerprint to remember for the found target."""
        found, memory = self.found, self._memory
        assert found
        if found.candidate:
            fingerprint = take_fingerprint(
                found.candidate, found.facts, memory, same=not self._is_new_choice
            )
        else:
            assert memory
            fingerprint = memory.model_copy(update={"selector": found.facts.selector})
        if self._selector:
            fingerprint.given = fingerprint.hash(self._selector.text)
        elif memory:
            fingerprint.given = memory.given
        fingerprint.frame = _frame_path(found.frame)
        fingerprint.contract = self._rule.digest if self._rule else ""
        return fingerprint

    async def _follow_selector(self) -> Match | None:
        if not self._selector:
            return None
        return await self._validate("selector", self._selector, self._frame)

    async def _follow_cache(self) -> Match | None:
        if not self.remembered:
            self.attempts.append(Attempt("cache", Reason.NOT_FOUND, note="nothing is remembered"))
        if self._cache_problem or not (self._memory and self._remembered_frame):
            return None
        locator = self._remembered_frame.locator(f"css={self._memory.selector}")

        async def locate() -> Locator:
            return locator

        cached = await self._validate(
            "cache", Selector(self._memory.selector, locate), self._remembered_frame
        )
        if self._cache_problem:
            self.attempts.append(Attempt("cache", self._cache_problem))
        return None if self._cache_problem else cached

    async def _validate(self, source: Source, selector: Selector, frame: Frame) -> Match | None:
        """Returns the selector's only match if it is visible, and otherwise records why not."""
        began = time.monotonic()
        result: ElementFacts | Reason = Reason.NOT_FOUND
        if locator := await selector.locate():
            result = await (read_facts if selector.is_ref else read_facts_of_match)(locator)
            is_one = not isinstance(result, Reason)
            if selector.is_ref or (is_one and source == "selector" and frame.child_frames):
                frame = await _frame_of(locator)  # a ref and `find` reach into frames
        self.validation_ms += (time.monotonic() - began) * 1000
        if isinstance(result, Reason) or not result.visible:
            reason = result if isinstance(result, Reason) else Reason.NOT_VISIBLE
            self.attempts.append(Attempt(source, reason, selector.text))
            return None
        memory = self._memory
        if (
            memory
            and frame is self._remembered_frame
            and memory.hash(result.browser) != memory.browser
        ):
            self._cache_problem = self._cache_problem or Reason.BROWSER
        assert locator
        return Match(source, locator, result, frame)

    def _is_unchanged(self, match: Match) -> bool:
        trusted = not self._cache_problem and match.frame is self._remembered_frame
        return bool(trusted and self._memory and self._memory.is_unchanged(match.facts))

    async def _scored(self, given: Match) -> Match:
        """Returns the match of the caller's selector, with its candidate and its score."""
        assert self._selector
        facts = given.facts
        subject = given.locator if facts.is_target else given.frame.locator(facts.selector)
        page_index = await index_frame(given.frame, subject)
        candidate = await CandidatePool(page_index).candidate_for(facts, page_index.marked)
        old = self._disproved
        if old and old.given == old.hash(self._selector.text) and not self._selector.is_ref:
            score = Scorer(self._action, old, self._rule).score(
                candidate, given.facts, selected=True
            )
        elif self._is_new_choice or not self._memory:
            named = bool(self._memory and self._memory.gist)
            score = self._scorer.rejection(candidate, strictly=named) or Score(1, identified=True)
        elif self._remembered_frame and given.frame is not self._remembered_frame:
            score = Score(reason=Reason.FRAME, note="the target was in another frame")
        else:
            selected = not _POSITIONAL.search(self._selector.text)
            # It had no line when it was learnt, so only its tag and text can be compared.
            by_tag = self._memory.role == facts.tag != candidate.role and facts.tag not in CONTROLS
            compared = candidate.pool.candidate_by_tag(facts) if by_tag else candidate
            score = self._scorer.score(compared, facts, selected=selected)
        return replace(given, candidate=candidate, score=score)

    def _is_conclusive(self, given: Match) -> bool:
        """Says whether the caller's match can be taken without ranking the other candidates."""
        return given.candidate is None or given.score.identified

    async def _rank(self, given: Match | None, cached: Match | None) -> None:
        # If the target's frame is gone, its fingerprint could only match a look-alike in another.
        scorer = self._scorer if self._remembered_frame else Scorer(self._action, None, self._rule)
        if not (scorer.memory or (self._rule and self._rule.names)):
            if given and not given.score.reason:
                return self._take(given)
            self.attempts += [given.rejected_attempt()] if given else []
            note = "neither a memory nor a contract's `names` says what to look for"
            return self.attempts.append(Attempt("snapshot", Reason.INSUFFICIENT, note=note))
        frame = self._remembered_frame or self._frame
        known = given.candidate if given and given.frame is frame else None
        pool = known.pool if known else CandidatePool(await index_frame(frame))
        ranking = await rank(pool, scorer, given, cached)
        self.attempts += ranking.attempts
        self.unsure = [each for each in ranking.unsure if not each.facts.defect(self._action)]
        return self._take(ranking.best) if ranking.best else None

    def _take(self, match: Match) -> None:
        """Makes the match the result, unless it is hidden, disabled, or not editable for `fill`."""
        defect = match.facts.defect(self._action)
        self.attempts.append(match.attempt(defect))
        self.found = None if defect else match


def _frame_path(frame: Frame) -> str:
    """Returns an id for a frame that stays the same between visits.

    It is empty for the main frame, and otherwise has a hash of each enclosing frame's origin and
    its name or path.
    """
    if frame.parent_frame is None:
        return ""
    step = f"{origin_of(frame.url)} {frame.name or urlsplit(frame.url).path}"
    digest = hashlib.sha256(step.encode(errors="replace")).hexdigest()[:12]
    return f"{_frame_path(frame.parent_frame)}/{digest}"


def _frame_at(page: Page, path: str) -> Frame | None:
    """Returns the only frame with this path, or None."""
    frames = [frame for frame in page.frames if _frame_path(frame) == path]
    return frames[0] if len(frames) == 1 else None


async def _frame_of(element: Locator) -> Frame:
    with Handles() as handles:
        frame = await handles.hold(await element.element_handle()).owner_frame()
    return frame or element.page.main_frame
