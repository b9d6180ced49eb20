"""Declares `snapshot`, which outlines the page by roles and names, with refs to act on."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pilothouse.base.effects import Effect
from pilothouse.browser.scripts import script
from pilothouse.browser.snapshot import compaction
from pilothouse.browser.snapshot.compaction import SnapshotLine
from pilothouse.browser.snapshot.node import Node
from pilothouse.browser.snapshot.outline import Shape, format_row, name_of, select_rows
from pilothouse.browser.snapshot.tree import mask_recognised, read_tree
from pilothouse.features.page.verbs.queries import public_text
from pilothouse.pipeline.step_context import StepContext
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.outcome import LONG_CHARACTERS, Outcome
from pilothouse.pipeline.verbs.table import Flag, verb


@dataclass
class LastSnapshot:
    """Keeps a browser's latest snapshot, for `snapshot --diff` and `diff snapshot`."""

    by_ref: dict[str, str] = field(default_factory=dict)
    text: str = ""
    view: tuple[Shape, str | None] | None = None  # its shape and selector


def _parse_role_filter(text: str, _: Path) -> str:
    key, _sign, role = text.partition("=")
    if key.lower() != "role" or not role:
        raise ValueError("expected role=ROLE")
    return role.lower()


async def take_snapshot(
    ctx: StepContext, shape: Shape, selector: str | None = None, *, boxes: bool = False
) -> list[SnapshotLine]:
    """Reads the page, the selected frame or one element as snapshot lines, and binds their refs."""
    tab = ctx.tab
    scope = None
    if selector or tab.selected_frame:
        scope = await ctx.find(selector) if selector else tab.frame.locator("body")
    root = await read_tree(tab.page, boxes=boxes, mark=scope)
    await mask_recognised(tab.page, root, ctx.session.private)
    rows = select_rows(root, shape, scoped=bool(scope))
    refs = ctx.session.refs.bind(tab, root, [row.node for row in rows])
    if scope and not any(node.within for node in root.walk()) and await scope.is_visible():
        # A few words of a sentence have no node of their own.
        words = " ".join((await public_text(scope)).split())
        alone = Node("document", children=[Node("text", text=words)])
        rows = select_rows(alone, shape, scoped=False)
    return [
        SnapshotLine(r.node, refs.get(r.node), format_row(r, refs.get(r.node), shape)) for r in rows
    ]


@verb(
    "snapshot",
    Effect.OBSERVE,
    "Outline the page, with a ref (@eN) for each element. A long outline is compacted.",
    Flag("--interactive", "Only controls and headings.", short="-i"),
    Flag("--compact", "Leave out elements that say nothing.", short="-c"),
    Flag("--urls", "Add each link's URL.", short="-u"),
    Flag("--depth", "Go no deeper than this.", arg_types.COUNT, "N", short="-d"),
    Flag("--selector", "Only this element.", arg_types.TARGET, "CSS", short="-s"),
    Flag(
        "--search",
        "Only lines that hold this text. Other refs stay usable.",
        arg_types.WORDS,
        "TEXT",
    ),
    Flag("--filter", "Only this role.", arg_types.ArgType(_parse_role_filter), "role=ROLE"),
    Flag("--viewport", "Add the window's size and scroll position."),
    Flag("--diff", "Say which refs changed since the last snapshot."),
    Flag("--full", "The whole outline, however long."),
    repeatable=True,
)
async def snapshot(
    ctx: StepContext,
    selector: str | None,
    search: str | None,
    filter: str | None,
    viewport: bool,
    diff: bool,
    full: bool = False,
    **shape: Any,
) -> Outcome:
    all_lines = await take_snapshot(ctx, Shape(**shape), selector)
    lines = [line for line in all_lines if _passes_filters(ctx, line, search, filter)]
    url, title = ctx.page.url, ctx.tab.title
    refs = {line.ref: _ref_data(line) for line in lines if line.ref}
    text = "\n".join(line.text for line in lines) or "(nothing to show)"
    outcome = Outcome({"origin": url, "snapshot": text, "refs": refs}, text, from_page=True)
    outcome.in_full = full
    notes = []
    if search or filter:
        total = sum(line.ref is not None for line in all_lines)
        outcome.details["snapshotFilter"] = {"matchedRefs": len(refs), "totalRefs": total}
        notes.append(f"{len(refs)} of {total} refs match.")
    if viewport:
        measurements = outcome.details["snapshotViewport"] = await ctx.page.evaluate(
            script("features/page/js/viewport.js")
        )
        notes.append(
            "Viewport: " + ", ".join(f"{key} {value}" for key, value in measurements.items())
        )
    last = ctx.browser.state_for(LastSnapshot)
    current = {line.ref: line.text.strip() for line in all_lines if line.ref}
    outcome.data["removedRefs"] = [ref for ref in last.by_ref if ref not in current]
    if diff:
        changes = outcome.details["snapshotDiff"] = _compare_refs(last.by_ref, current)
        notes.append("Since the last snapshot: " + _format_changes(changes))
    last.by_ref, last.text = current, "\n".join(line.text for line in all_lines)
    last.view = Shape(**shape), selector
    if len(text) > LONG_CHARACTERS and not full:
        brief, data = compaction.compact(url, lines)
        outcome.compacted = ("\n".join([brief, *notes]), data)
    outcome.text = "\n".join([text, *notes])
    outcome.details["refSnapshot"] = {
        "refIds": list(refs),
        "refs": refs,
        "target": {"url": url, "title": title},
    }
    ctx.session.last_snapshot = outcome.compacted[0] if outcome.compacted else outcome.text
    return outcome


def _passes_filters(
    ctx: StepContext, line: SnapshotLine, search: str | None, role: str | None
) -> bool:
    if role and line.node.role != role:
        return False
    if not search:
        return True
    # The masked text must match too, or a search could reveal a secret letter by letter.
    words = f"{line.text}\n{line.node.role} {name_of(line.node)}"
    needle = search.casefold()
    return needle in words.casefold() and (
        needle in ctx.session.redactor.text(words, from_page=True).casefold()
    )


def _ref_data(line: SnapshotLine) -> dict[str, Any]:
    editable = {"isEditable": True} if line.node.editable else {}
    return {"role": line.node.role, "name": name_of(line.node), **editable}


def _compare_refs(before: dict[str, str], after: dict[str, str]) -> dict[str, Any]:
    changed = [ref for ref, text in after.items() if before.get(ref, text) != text]
    return {
        "addedRefs": [ref for ref in after if ref not in before],
        "removedRefs": [ref for ref in before if ref not in after],
        "changedRefs": changed,
        "unchangedRefs": len(after.keys() & before.keys()) - len(changed),
    }


def _format_changes(changes: dict[str, Any]) -> str:
    parts = [
        f"{len(refs)} {kind}" + (f" ({', '.join(refs[:20])})" if refs else "")
        for kind in ("added", "removed", "changed")
        for refs in [changes[f"{kind}Refs"]]
    ]
    return f"{', '.join(parts)}, {changes['unchangedRefs']} unchanged."
