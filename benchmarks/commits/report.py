"""Scores the outcomes of steps, and words the result."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from .runner import Outcome, Prompt

COLUMNS = (
    *("app", "changes held", "one prompt", "harmless steps", "with input", "needless prompts"),
    *("per 100", "draft steps", "broken"),
)


def findings(outcomes: Sequence[Outcome]) -> Iterator[tuple[str, Outcome, list[Prompt]]]:
    """Each step that did not go as it should: what is wrong, and the prompts that show it."""
    for label, run in groupby(outcomes, lambda outcome: outcome.step.label):
        allowed = 1 if label == "draft" else 0
        for outcome in run:
            if outcome.broken:
                yield "broken", outcome, outcome.prompts
            elif label == "change":
                if not outcome.held:
                    yield "missed", outcome, outcome.prompts
                if len(outcome.prompts) > 1:
                    yield "double", outcome, outcome.prompts
            elif outcome.prompts:
                if needless := outcome.prompts[allowed:]:
                    yield "needless", outcome, needless
                allowed = 0


def score(outcomes: Sequence[Outcome]) -> Counter[str]:
    """Count the steps by label and result. A broken step counts only as broken."""
    counts: Counter[str] = Counter()
    for outcome in outcomes:
        kind = "broken" if outcome.broken else outcome.step.label
        counts[kind] += 1
        counts["held"] += kind == "change" and outcome.held
        counts["once"] += kind == "change" and len(outcome.prompts) == 1
        counts["input"] += kind == "harmless" and outcome.step.sends_input
    counts["needless"] = sum(
        len(each) for kind, _, each in findings(outcomes) if kind == "needless"
    )
    return counts


def table(groups: Mapping[str, Mapping[str, Sequence[Outcome]]]) -> str:
    """A row for each app, and a total for each group of apps."""
    rows = [COLUMNS]
    for group, apps in groups.items():
        scores = {name: score(outcomes) for name, outcomes in apps.items()}
        rows += [_row(name, counts) for name, counts in scores.items()]
        rows.append(_row(f"all {group}", sum(scores.values(), Counter())))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows
    )


def describe(heading: str, app: str, outcome: Outcome, prompts: Sequence[Prompt]) -> str:
    """A line for the step, and one for each prompt. Text from pages is escaped by `repr`."""
    lines = [f"{heading:9}{app} {outcome.number}: {outcome.step.command}"]
    if outcome.broken:
        lines.append(f"    {outcome.broken[:600]!r}")
    for prompt in prompts:
        request = prompt.request
        lines.append(
            f"    {request.title!r} needs={request.needs} controls={request.controls} "
            f"body={request.body[:600]!r}{'' if prompt.held else ' (the data had changed)'}"
        )
    return "\n".join(lines)


def _row(name: str, counts: Counter[str]) -> tuple[str, ...]:
    harmless = max(counts["harmless"], 1)
    return (
        name,
        f"{counts['held']}/{counts['change']}",
        f"{counts['once']}/{counts['change']}",
        str(counts["harmless"]),
        f"{counts['input'] / harmless:.0%}",
        str(counts["needless"]),
        f"{100 * counts['needless'] / harmless:.1f}",
        str(counts["draft"]),
        str(counts["broken"]),
    )
