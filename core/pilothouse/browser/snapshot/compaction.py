"""Summarises a snapshot that is too long to put in an agent's context."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

from pilothouse.browser.snapshot.container_text import DIALOGS
from pilothouse.browser.snapshot.node import FIELDS, Node
from pilothouse.browser.snapshot.outline import name_of

_CHROME = {"banner", "navigation", "contentinfo"}
_SECTIONS = {"region", "form", "dialog", "alertdialog", "complementary", "article", "search"}
_LANDMARKS = _CHROME | _SECTIONS | {"main", "iframe", "group"}
_ADVERT = re.compile(r"\b(ads?|advert\w*|sponsored|promoted)\b", re.IGNORECASE)
_PRIMARY = re.compile(
    r"\b(submit|save|send|search|continue|next|sign|log ?in|buy|add|create|accept|confirm|apply)\b",
    re.IGNORECASE,
)
_LINE_LIMIT = 300


@dataclass(eq=False, slots=True)
class SnapshotLine:
    """Holds one line of a snapshot, with its node and its ref."""

    node: Node
    ref: str | None
    text: str


class _Zone(NamedTuple):
    """Says which kinds of landmark a node is inside of, or is itself."""

    advert: bool = False
    chrome: bool = False
    main: bool = False
    dialog: bool = False
    section: Node | None = None


def compact(origin: str, lines: list[SnapshotLine]) -> tuple[str, dict[str, Any]]:
    """Returns the summary's text and its data: the main content and the likeliest controls."""
    roles = Counter(line.node.role for line in lines if line.ref)
    zones = _zones(lines[0].node)
    kept = [line for line in lines if not zones[line.node].advert]
    content = [line for line in kept if not zones[line.node].chrome]
    with_text = [line for line in content if line.node.text or name_of(line.node)]
    main = ([line for line in with_text if zones[line.node].main] or with_text)[:8]
    shown = set(main)
    blocks = [("Main content", main)]
    sections: dict[Node, list[SnapshotLine]] = {}
    for line in with_text:
        if line not in shown and (section := zones[line.node].section):
            sections.setdefault(section, []).append(line)
    for section, members in list(sections.items())[:2]:
        blocks.append((f"Also, {section.role} {section.name}".strip(), members[:2]))
        shown.update(members[:2])
    controls = [line for line in kept if line.ref and line.node.interactive and line not in shown]
    ranks = {line: _rank(line.node, zones[line.node]) for line in controls}
    ranked = _distinct_first(sorted(controls, key=ranks.__getitem__))
    valuable = [line for line in ranked[12:] if ranks[line][1] < 5][:10]
    blocks += [("Key refs", ranked[:8]), ("Other refs", ranked[8:12]), ("More controls", valuable)]
    top_roles = ", ".join(f"{role} {count}" for role, count in roles.most_common(4))
    text = [f"Compact snapshot of {origin}", f"{roles.total()} refs ({top_roles}), all usable."]
    for title, members in blocks:
        if members:
            text += [f"{title}:", *(_shorten(line.text.strip()) for line in members)]
    text.append("Narrow it with --search TEXT, --filter role=ROLE or -s CSS.")
    return "\n".join(text), {
        "compacted": True,
        "origin": origin,
        "refCount": roles.total(),
        "roleCounts": dict(roles),
        "previewRefIds": [n.ref for _, members in blocks[:-1] for n in members if n.ref],
        "highValueControlRefIds": [line.ref for line in valuable],
    }


def _shorten(text: str) -> str:
    if len(text) <= _LINE_LIMIT:
        return text
    # Cut between words, so that no secret is split before it can be masked.
    ref = re.search(r"\bref=e\d+", text[_LINE_LIMIT - 20 :])
    return text[:_LINE_LIMIT].rpartition(" ")[0] + "…" + (f" [{ref[0]}]" if ref else "")


def _zones(member: Node) -> dict[Node, _Zone]:
    """Returns the zone of every node of the tree that `member` is in."""
    root = [member, *member.ancestors()][-1]
    zones: dict[Node, _Zone] = {}
    for node in root.walk():
        zone = zones[node.parent] if node.parent else _Zone()
        if node.role in _LANDMARKS:
            zone = _Zone(
                zone.advert or _is_advert(node),
                zone.chrome or node.role in _CHROME,
                zone.main or node.role == "main",
                zone.dialog or node.role in DIALOGS,
                node if node.role in _SECTIONS else zone.section,
            )
        zones[node] = zone
    return zones


def _is_advert(node: Node) -> bool:
    return node.role in _SECTIONS | {"iframe", "group"} and bool(_ADVERT.search(node.name))


def _rank(node: Node, zone: _Zone) -> tuple[int, int]:
    """Returns a control's sort key: dialogs, then content, then chrome; fields before links."""
    place = 0 if zone.dialog else 1
    if node.role in FIELDS or node.editable:
        return place, 0
    if zone.chrome:
        place = 2
    if node.role == "button":
        return place, 1 if _PRIMARY.search(node.name) else 3
    return place, {"tab": 2, "link": 4 if node.name else 5, "option": 6}.get(node.role, 3)


def _distinct_first(lines: list[SnapshotLine]) -> list[SnapshotLine]:
    """Moves repeated controls to the end, so that fifty Deletes do not crowd out the one Save."""
    first: dict[tuple[str, str], SnapshotLine] = {}
    for line in lines:
        first.setdefault((line.node.role, name_of(line.node)), line)
    distinct = set(first.values())
    return [*first.values(), *(line for line in lines if line not in distinct)]
