"""The table of results, and the transcript of one run."""

import statistics
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from benchmarks.jobs.runner import Result
from benchmarks.jobs.tools import (
    AgentBrowser,
    Pilothouse,
    PilothouseSearching,
    PlaywrightMcp,
    PlaywrightMcpSearching,
)

Results = Mapping[str, Mapping[str, Result]]  # by job, then by tool
TARGETS = {"calls": 0.65, "characters": 0.6}
PLAIN_PEERS = (AgentBrowser.name, PlaywrightMcp.name)
PEERS = (*PLAIN_PEERS, PlaywrightMcpSearching.name)
# The first is the table's, and the strictest: only a peer may search.
COMPARISONS = [
    (Pilothouse.name, PEERS),
    (Pilothouse.name, PLAIN_PEERS),
    (PilothouseSearching.name, PEERS),
]


def figures(result: Result) -> str:
    counts = f"{result.calls}; {result.characters:,}"
    return f"failed ({counts})" if result.failure else counts


def table(results: Results, tools: list[str]) -> str:
    """Markdown. A cell has calls and characters, and a ratio is ours over the best peer's."""
    rows = [["Job", "Actions", *tools, *(f"Ratio of {measure}" for measure in TARGETS)]]
    rows.append(["---"] * len(rows[0]))
    for job, by_tool in results.items():
        pairs = [_ours_and_best(by_tool, measure, *COMPARISONS[0]) for measure in TARGETS]
        cells = [figures(by_tool[tool]) if tool in by_tool else "" for tool in tools]
        ratios = [f"{each[0] / each[1]:.2f}" if each else "" for each in pairs]
        actions = next((str(run.actions) for run in by_tool.values() if not run.failure), "")
        rows.append([job, actions, *cells, *ratios])
    runs = [[each[tool] for each in results.values() if tool in each] for tool in tools]
    finished = [f"{sum(not run.failure for run in each)} of {len(each)}" for each in runs]
    rows.append(["Finished", "", *finished, "", ""])
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", *_summary(results)])


def _summary(results: Results) -> Iterator[str]:
    for (tool, peers), (measure, target) in product(COMPARISONS, TARGETS.items()):
        pairs = [_ours_and_best(each, measure, tool, peers) for each in results.values()]
        if compared := [pair for pair in pairs if pair]:
            yield (
                f"{measure.capitalize()} of {tool} over the best of {', '.join(peers)}, "
                f"{_ratios(compared)}. The target is {target}."
            )
    floors = []
    for by_tool in results.values():
        if runs := [run for tool, run in by_tool.items() if tool in PEERS and not run.failure]:
            floors.append((runs[0].actions, min(run.calls for run in runs)))
    if floors:
        yield f"The floor, one call for each action, over the best peer's calls, {_ratios(floors)}."


def _ratios(pairs: Sequence[tuple[int, int]]) -> str:
    median = statistics.median(ours / best for ours, best in pairs)
    ours, best = map(sum, zip(*pairs, strict=True))
    total = f"{ours / best:.2f} ({ours:,} over {best:,})"
    return f"in {len(pairs)} jobs: median {median:.2f}, total {total}"


def _ours_and_best(
    by_tool: Mapping[str, Result], measure: str, ours: str, peers: Sequence[str]
) -> tuple[int, int] | None:
    """None unless we and one of the peers both finished."""
    finished = {tool: getattr(run, measure) for tool, run in by_tool.items() if not run.failure}
    theirs = [finished[peer] for peer in peers if peer in finished]
    return (finished[ours], min(theirs)) if ours in finished and theirs else None


def transcript(result: Result) -> str:
    lines = []
    for number, (step, calls) in enumerate(result.steps, 1):
        lines.append(f"=== {number}. {step}")
        for call in calls:
            state = "" if call.succeeded else ", FAILED"
            lines += [f">>> {call.request} ({len(call.reply):,} characters{state})", call.reply]
    return "\n".join([*lines, f"=== {figures(result)} {result.failure}", ""])
