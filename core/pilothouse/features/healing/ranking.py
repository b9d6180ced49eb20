"""Ranks the candidates for a target on a changed page, and decides whether one is safe to take."""

import asyncio
from dataclasses import dataclass, field

from playwright.async_api import Error, Frame, Locator

from pilothouse.base.failures import Category
from pilothouse.browser import errors
from pilothouse.features.healing.attempts import Attempt, Reason, Source
from pilothouse.features.healing.candidates import Candidate, CandidatePool
from pilothouse.features.healing.element_facts import ElementFacts, read_facts, read_facts_of_match
from pilothouse.features.healing.scoring import MARGIN, Score, Scorer

_MAX_CANDIDATES = 40  # each costs a trip to the page
_MAX_REPORTED = 8
_UNSURE = (Reason.AMBIGUOUS, Reason.LOW_CONFIDENCE)


@dataclass(frozen=True)
class Match:
    """Holds an element that was found, with how it was found and its score."""

    source: Source
    locator: Locator
    facts: ElementFacts
    frame: Frame
    candidate: Candidate | None = None  # None: it is unchanged, so the page was not indexed
    score: Score = field(default_factory=lambda: Score(1))

    def attempt(self, reason: Reason | None, note: str = "") -> Attempt:
        """Returns an attempt that reports this match as taken, or as rejected for `reason`."""
        subject = str(self.candidate or self.facts.selector)
        confidence = None if reason is Reason.STALE else self.score.confidence or None
        return Attempt(self.source, reason, subject, note, confidence)

    def rejected_attempt(self) -> Attempt:
        """Returns an attempt that reports this match as rejected for the reason in its score."""
        return self.attempt(self.score.reason, self.score.note)


@dataclass
class Ranking:
    """Holds the best match if one is safe to take, and otherwise those that a person could pick."""

    best: Match | None = None
    unsure: list[Match] = field(default_factory=list)  # in the page's order
    attempts: list[Attempt] = field(default_factory=list)


async def rank(
    pool: CandidatePool, scorer: Scorer, given: Match | None, cached: Match | None
) -> Ranking:
    """Scores every eligible candidate, and picks the best if it leads by `MARGIN`.

    `given` is the match of the caller's selector, and has been scored already. `cached` is the
    match of the remembered selector. Neither wins merely because a selector found it.
    """
    ranking = Ranking()
    candidates = scorer.eligible(pool)
    if scorer.memory and len(candidates) > _MAX_CANDIDATES:
        candidates = list(filter(scorer.memory.is_same_record, candidates))
    if len(candidates) > _MAX_CANDIDATES:
        candidates = [c for c in candidates if not scorer.rejection(c, strictly=True)] or candidates
    if len(candidates) > _MAX_CANDIDATES:
        note = f"{len(candidates)} elements fit"
        return Ranking(attempts=[Attempt("snapshot", Reason.AMBIGUOUS, note=note)])
    fallbacks = await fallback_matches(
        pool.page_index.frame, scorer.rule.css_fallbacks if scorer.rule else []
    )
    fallback_keys = {
        result.key for result in fallbacks.values() if isinstance(result, ElementFacts)
    }
    all_facts = await asyncio.gather(*(read_facts(each.locator) for each in candidates))
    matches = {}
    for candidate, facts in zip(candidates, all_facts, strict=True):
        source: Source = "css-fallback" if facts.key in fallback_keys else "snapshot"
        source = "cache" if cached and cached.facts.key == facts.key else source
        score = scorer.score(candidate, facts, selected=facts.key in fallback_keys)
        frame = pool.page_index.frame
        locator = candidate.locator if facts.is_target else frame.locator(f"css={facts.selector}")
        matches[facts.key] = Match(source, locator, facts, frame, candidate, score)
    if given:
        matches[given.facts.key] = given
    if cached and cached.facts.key not in matches:
        ranking.attempts.append(cached.attempt(Reason.STALE, "it is now another control"))
    for css, result in fallbacks.items():
        if isinstance(result, Attempt):
            ranking.attempts.append(result)
        elif result.key not in matches:
            reason = Reason.STALE if result.visible else Reason.NOT_VISIBLE
            ranking.attempts.append(Attempt("css-fallback", reason, css))
    _decide(ranking, list(matches.values()))
    if not (ranking.best or ranking.unsure):
        ranking.attempts += _near_misses(pool, scorer)
    return ranking


async def fallback_matches(frame: Frame, selectors: list[str]) -> dict[str, ElementFacts | Attempt]:
    """Maps each CSS fallback to its only match, or to an attempt that says why it has none."""
    found: dict[str, ElementFacts | Attempt] = {}
    for css in selectors:
        try:
            # Wrapped, so that nothing in it can name another selector engine.
            result = await read_facts_of_match(frame.locator(f"css=:is({css})"))
        except Error as error:
            if errors.explain(error).category is not Category.SELECTOR_UNSUPPORTED:
                raise
            found[css] = Attempt("css-fallback", Reason.NOT_FOUND, css, "it is not valid CSS")
        else:
            found[css] = (
                result if isinstance(result, ElementFacts) else Attempt("css-fallback", result, css)
            )
    return found


def _decide(ranking: Ranking, matches: list[Match]) -> None:
    """Fills in the ranking's `best` or `unsure`, and the attempts for the rejected matches."""
    contenders = [each for each in matches if each.score.reason in (None, *_UNSURE)]
    contenders = [each for each in contenders if each.score.identified] or contenders
    if len(intact := [each for each in contenders if each.score.intact]) == 1:
        # Another record with the same title is no rival, but a second control in this record is.
        row = intact[0].candidate and intact[0].candidate.row
        contenders = [m for m in contenders if m.candidate and m.candidate.row is row]
    passing = [each for each in contenders if not each.score.reason]
    best = max(passing, key=lambda each: each.score.confidence, default=None)
    lead = best.score.confidence if best else 0
    close = [each for each in contenders if round(lead - each.score.confidence, 2) < MARGIN]
    if best and close == [best]:
        ranking.best = best
    else:
        ranking.unsure = close
    others = (each for each in matches if each is not ranking.best)
    by_relevance = sorted(others, key=lambda m: (m.source == "snapshot", -m.score.confidence))
    for each in by_relevance[:_MAX_REPORTED]:
        if each.score.reason:
            ranking.attempts.append(each.rejected_attempt())
        elif ranking.best:
            ranking.attempts.append(each.attempt(Reason.LOW_CONFIDENCE, "another fits better"))
        else:
            ranking.attempts.append(each.attempt(Reason.AMBIGUOUS, "another fits about as well"))


def _near_misses(pool: CandidatePool, scorer: Scorer) -> list[Attempt]:
    """Reports the controls with a similar name, so that the reply says why each is rejected."""
    attempts = [
        Attempt("snapshot", rejection.reason, str(each), rejection.note)
        for each in pool.candidates
        if each.node.interactive
        and scorer.has_similar_name(each)
        and (rejection := scorer.rejection(each))
    ]
    return [*attempts[:_MAX_REPORTED], Attempt("snapshot", Reason.NOT_FOUND)]
