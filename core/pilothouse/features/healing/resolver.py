"""One search of a page for an intent's target: by selector, by the cache, and then by rank."""

import re
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from playwright.async_api import Frame, Locator

from pilothouse.features.healing.attempts import Attempt, Reason, Source
from pilothouse.features.healing.candidates import Candidates
from pilothouse.features.healing.contracts import ContractRule
from pilothouse.features.healing.element_facts import ElementFacts, look_at, look_for
from pilothouse.features.healing.fingerprint import Fingerprint, take_fingerprint
from pilothouse.features.healing.frames import frame_at, frame_of, frame_path
from pilothouse.features.healing.page_index import take_survey
from pilothouse.features.healing.ranking import Match, rank
from pilothouse.features.healing.scoring import Score, Scorer

# A selector that goes by place, or by a tag alone, says nothing of what it finds.
_BLIND = re.compile(r"nth|:first|:last|\[\d+\]|last\(\)|^match \d+ of |^the last |(^|[ >/])\w+$")


@dataclass(frozen=True)
class Selector:
    """The caller's own way to the target."""

    spelling: str
    locate: Callable[[], Awaitable[Locator | None]]  # None: a stale ref
    is_ref: bool = False


class TargetSearch:
    """`found` is set only if it is safe to act; `unsure` is what a person could choose from."""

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
        self._home = frame_at(frame.page, memory.frame) if memory else None
        # Why the cached selector does not count, though the rest of the memory may.
        self._distrust = remembered if isinstance(remembered, Reason) else None
        if memory and memory.contract != (rule.digest if rule else ""):
            self._distrust = Reason.CONTRACT
            if rule and rule.names:  # it may now mean another control
                memory = self._home = None
        elif memory and not self._home:
            self._distrust = Reason.FRAME
        self._memory, self._judge = memory, Scorer(action, memory, rule)
        # A ref, or a selector other than last time's, is the caller's word on what it means today.
        self._anew = bool(
            selector
            and memory
            and (selector.is_ref or memory.given not in ("", memory.hash(selector.spelling)))
        )

    @property
    def healed(self) -> bool:
        """Whether it was found by other means than those that the caller counted on."""
        expected = "selector" if self._selector else "cache"
        return bool(self.found and self.found.source != expected)

    async def run(self) -> None:
        given = await self._follow_selector()
        if given and not self._is_unchanged(given):
            given = await self._weighed(given)
        if self._distrust:
            self.attempts.append(Attempt("cache", self._distrust))
        if given and self._stands(given):
            return self._take(given)
        if self._anew and self._memory and (given or self._memory.anchors):
            self.attempts += [given.refusal()] if given else []
            note = "the remembered control was chosen otherwise, and may not be the one meant"
            return self.attempts.append(Attempt("cache", Reason.STALE, note=note))
        cached = await self._follow_cache()
        if cached and self._is_unchanged(cached):
            self.attempts += [given.attempt(Reason.STALE, given.verdict.note)] if given else []
            return self._take(cached)
        return await self._rank(given, cached)

    def choose(self, match: Match | None) -> None:
        """Once a person has been asked, their choice is the only one."""
        self._anew, self.found = True, None
        self.attempts = [each for each in self.attempts if each.reason]
        if match:
            self._take(replace(match, source="operator", verdict=Score(1)))
        else:
            note = "none was picked, or it has changed since"
            self.attempts.append(Attempt("operator", Reason.NOT_FOUND, note=note))

    def disproved(self) -> Fingerprint | None:
        """What is left of the memory after a false heal."""
        old = self._memory or self._disproved
        return old.model_copy(update={"disproved": True}) if old else None

    def fingerprint(self) -> Fingerprint:
        found, memory = self.found, self._memory
        assert found
        if found.sighting:
            taken = take_fingerprint(found.sighting, found.look, memory, same=not self._anew)
        else:
            assert memory
            taken = memory.model_copy(update={"selector": found.look.selector})
        if self._selector:
            taken.given = taken.hash(self._selector.spelling)
        elif memory:
            taken.given = memory.given
        taken.frame = frame_path(found.frame)
        taken.contract = self._rule.digest if self._rule else ""
        return taken

    async def _follow_selector(self) -> Match | None:
        if not self._selector:
            return None
        return await self._validate("selector", self._selector, self._frame)

    async def _follow_cache(self) -> Match | None:
        if not self.remembered:
            self.attempts.append(Attempt("cache", Reason.NOT_FOUND, note="nothing is remembered"))
        if self._distrust or not (self._memory and self._home):
            return None
        locator = self._home.locator(f"css={self._memory.selector}")

        async def locate() -> Locator:
            return locator

        cached = await self._validate("cache", Selector(self._memory.selector, locate), self._home)
        if self._distrust:
            self.attempts.append(Attempt("cache", self._distrust))
        return None if self._distrust else cached

    async def _validate(self, source: Source, selector: Selector, frame: Frame) -> Match | None:
        began = time.monotonic()
        seen: ElementFacts | Reason = Reason.NOT_FOUND
        if locator := await selector.locate():
            seen = await (look_at if selector.is_ref else look_for)(locator)
            frame = await frame_of(locator) if selector.is_ref else frame
        self.validation_ms += (time.monotonic() - began) * 1000
        if isinstance(seen, Reason) or not seen.visible:
            reason = seen if isinstance(seen, Reason) else Reason.NOT_VISIBLE
            self.attempts.append(Attempt(source, reason, selector.spelling))
            return None
        memory = self._memory
        if memory and frame is self._home and memory.hash(seen.browser) != memory.browser:
            self._distrust = self._distrust or Reason.BROWSER
        assert locator
        return Match(source, locator, seen, frame)

    def _is_unchanged(self, match: Match) -> bool:
        trusted = not self._distrust and match.frame is self._home
        return bool(trusted and self._memory and self._memory.is_unchanged(match.look))

    async def _weighed(self, given: Match) -> Match:
        assert self._selector
        look = given.look
        subject = given.locator if look.is_target else given.frame.locator(look.selector)
        survey = await take_survey(given.frame, subject)
        sighting = await Candidates(survey).sighting_of(look, survey.marked)
        old = self._disproved
        if old and old.given == old.hash(self._selector.spelling) and not self._selector.is_ref:
            verdict = Scorer(self._action, old, self._rule).weigh(
                sighting, given.look, selected=True
            )
        elif self._anew or not self._memory:
            named = bool(self._memory and self._memory.gist)
            verdict = self._judge.objection(sighting, strictly=named) or Score(1, identified=True)
        elif self._home and given.frame is not self._home:
            verdict = Score(reason=Reason.FRAME, note="the target was in another frame")
        else:
            selected = not _BLIND.search(self._selector.spelling)
            verdict = self._judge.weigh(sighting, given.look, selected=selected)
        return replace(given, sighting=sighting, verdict=verdict)

    def _stands(self, given: Match) -> bool:
        """Without a look at the other candidates."""
        return given.sighting is None or given.verdict.identified

    async def _rank(self, given: Match | None, cached: Match | None) -> None:
        # With its frame gone, the memory could only fall on a look-alike in another.
        judge = self._judge if self._home else Scorer(self._action, None, self._rule)
        if not (judge.memory or (self._rule and self._rule.names)):
            if given and not given.verdict.reason:
                return self._take(given)
            self.attempts += [given.refusal()] if given else []
            note = "neither a memory nor a contract's `names` says what to look for"
            return self.attempts.append(Attempt("snapshot", Reason.INSUFFICIENT, note=note))
        frame = self._home or self._frame
        seen = given.sighting if given and given.frame is frame else None
        crowd = seen.crowd if seen else Candidates(await take_survey(frame))
        ranking = await rank(crowd, judge, given, cached)
        self.attempts += ranking.attempts
        self.unsure = [each for each in ranking.unsure if not each.look.defect(self._action)]
        return self._take(ranking.best) if ranking.best else None

    def _take(self, match: Match) -> None:
        defect = match.look.defect(self._action)
        self.attempts.append(match.attempt(defect))
        self.found = None if defect else match
