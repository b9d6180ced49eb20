"""The candidates for a target on a page that has changed, and which of them is safe to take."""

import asyncio
from dataclasses import dataclass, field

from playwright.async_api import Error, Frame, Locator

from pilothouse.base.failures import Category
from pilothouse.browser import errors
from pilothouse.features.healing.attempts import Attempt, Reason, Source
from pilothouse.features.healing.candidates import Candidate, Candidates
from pilothouse.features.healing.element_facts import ElementFacts, look_at, look_for
from pilothouse.features.healing.scoring import MARGIN, Score, Scorer

_MOST_CANDIDATES = 40  # each costs a trip to the page
_MOST_REPORTED = 8
_UNSURE = (Reason.AMBIGUOUS, Reason.LOW_CONFIDENCE)


@dataclass(frozen=True)
class Match:
    source: Source
    locator: Locator
    look: ElementFacts
    frame: Frame
    sighting: Candidate | None = None  # None: it is just as it was, so the page was not surveyed
    verdict: Score = field(default_factory=lambda: Score(1))

    def attempt(self, reason: Reason | None, note: str = "") -> Attempt:
        subject = str(self.sighting or self.look.selector)
        confidence = None if reason is Reason.STALE else self.verdict.confidence or None
        return Attempt(self.source, reason, subject, note, confidence)

    def refusal(self) -> Attempt:
        return self.attempt(self.verdict.reason, self.verdict.note)


@dataclass
class Ranking:
    best: Match | None = None
    unsure: list[Match] = field(default_factory=list)  # in the page's order
    attempts: list[Attempt] = field(default_factory=list)


async def rank(
    crowd: Candidates, judge: Scorer, given: Match | None, cached: Match | None
) -> Ranking:
    """`given` has been weighed already. Neither it nor `cached` wins for having been selected."""
    ranking = Ranking()
    sightings = judge.candidates(crowd)
    if judge.memory and len(sightings) > _MOST_CANDIDATES:
        sightings = list(filter(judge.memory.holds_record, sightings))
    if len(sightings) > _MOST_CANDIDATES:
        sightings = [s for s in sightings if not judge.objection(s, strictly=True)] or sightings
    if len(sightings) > _MOST_CANDIDATES:
        note = f"{len(sightings)} elements fit"
        return Ranking(attempts=[Attempt("snapshot", Reason.AMBIGUOUS, note=note)])
    fallbacks = await fallback_matches(
        crowd.survey.frame, judge.rule.css_fallbacks if judge.rule else []
    )
    backed = {seen.key for seen in fallbacks.values() if isinstance(seen, ElementFacts)}
    looks = await asyncio.gather(*(look_at(each.locator) for each in sightings))
    matches = {}
    for sighting, look in zip(sightings, looks, strict=True):
        source: Source = "css-fallback" if look.key in backed else "snapshot"
        source = "cache" if cached and cached.look.key == look.key else source
        verdict = judge.weigh(sighting, look, selected=look.key in backed)
        frame = crowd.survey.frame
        locator = sighting.locator if look.is_target else frame.locator(f"css={look.selector}")
        matches[look.key] = Match(source, locator, look, frame, sighting, verdict)
    if given:
        matches[given.look.key] = given
    if cached and cached.look.key not in matches:
        ranking.attempts.append(cached.attempt(Reason.STALE, "it is now another control"))
    for css, seen in fallbacks.items():
        if isinstance(seen, Attempt):
            ranking.attempts.append(seen)
        elif seen.key not in matches:
            reason = Reason.STALE if seen.visible else Reason.NOT_VISIBLE
            ranking.attempts.append(Attempt("css-fallback", reason, css))
    _decide(ranking, list(matches.values()))
    if not (ranking.best or ranking.unsure):
        ranking.attempts += _near_misses(crowd, judge)
    return ranking


async def fallback_matches(frame: Frame, selectors: list[str]) -> dict[str, ElementFacts | Attempt]:
    found: dict[str, ElementFacts | Attempt] = {}
    for css in selectors:
        try:
            # Wrapped, so that nothing in it can name another selector engine.
            seen = await look_for(frame.locator(f"css=:is({css})"))
        except Error as error:
            if errors.explain(error).category is not Category.SELECTOR_UNSUPPORTED:
                raise
            found[css] = Attempt("css-fallback", Reason.NOT_FOUND, css, "it is not valid CSS")
        else:
            found[css] = (
                seen if isinstance(seen, ElementFacts) else Attempt("css-fallback", seen, css)
            )
    return found


def _decide(ranking: Ranking, matches: list[Match]) -> None:
    running = [each for each in matches if each.verdict.reason in (None, *_UNSURE)]
    running = [each for each in running if each.verdict.identified] or running
    if len(intact := [each for each in running if each.verdict.intact]) == 1:
        # A namesake of its record is no rival, but a second control of that record is.
        row = intact[0].sighting and intact[0].sighting.row
        running = [m for m in running if m.sighting and m.sighting.row is row]
    passing = [each for each in running if not each.verdict.reason]
    best = max(passing, key=lambda each: each.verdict.confidence, default=None)
    lead = best.verdict.confidence if best else 0
    close = [each for each in running if round(lead - each.verdict.confidence, 2) < MARGIN]
    if best and close == [best]:
        ranking.best = best
    else:
        ranking.unsure = close
    others = (each for each in matches if each is not ranking.best)
    telling = sorted(others, key=lambda m: (m.source == "snapshot", -m.verdict.confidence))
    for each in telling[:_MOST_REPORTED]:
        if each.verdict.reason:
            ranking.attempts.append(each.refusal())
        elif ranking.best:
            ranking.attempts.append(each.attempt(Reason.LOW_CONFIDENCE, "another fits better"))
        else:
            ranking.attempts.append(each.attempt(Reason.AMBIGUOUS, "another fits about as well"))


def _near_misses(crowd: Candidates, judge: Scorer) -> list[Attempt]:
    """Controls that have much of the name, so that the reply says why each would not do."""
    attempts = [
        Attempt("snapshot", objection.reason, str(each), objection.note)
        for each in crowd.sightings
        if each.node.interactive and judge.is_akin(each) and (objection := judge.objection(each))
    ]
    return [*attempts[:_MOST_REPORTED], Attempt("snapshot", Reason.NOT_FOUND)]
