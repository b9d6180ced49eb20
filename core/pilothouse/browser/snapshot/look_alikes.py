"""Finds the rows that tell apart controls of one role and name, such as a grid's checkboxes."""

from collections import Counter, defaultdict
from itertools import islice

from pilothouse.browser.snapshot.node import Node
from pilothouse.browser.snapshot.wording import name_of

ITEMS = frozenset({"row", "listitem", "article"})
_CARDS = {"generic", "group", "region", "form", "figure", "paragraph"}
_CARD_NODES = 30


def rows_of_look_alikes(root: Node) -> set[Node]:
    """Returns each row, item or card around a control whose role and name another control has."""
    alike: dict[tuple[str, str], list[Node]] = defaultdict(list)
    for node in root.walk():
        if node.key and node.interactive:
            alike[node.role, name_of(node) or node.hint].append(node)
    return {row for controls in alike.values() if len(controls) > 1 for row in _rows(controls)}


def _rows(controls: list[Node]) -> list[Node]:
    held = Counter[Node]()  # how many of the controls are in a node, counted up to two
    for control in controls:
        for outer in control.ancestors():
            if held[outer] == 2:
                break
            held[outer] += 1
    rows, cards = [], []
    for control in controls:
        card = None
        for outer in control.ancestors():
            if outer.role in ITEMS:
                rows.append(outer)
                break
            if held[outer] == 1:
                card = outer
            elif card:
                cards += [card] if card.role in _CARDS else []
                break
    # A plain box counts as a row only if it is small, and beside another.
    cards = [card for card in cards if not any(islice(card.walk(), _CARD_NODES, None))]
    beside = Counter(card.parent for card in cards)
    return rows + [card for card in cards if beside[card.parent] > 1]
