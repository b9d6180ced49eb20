"""Reads the words that a node shows, for the lines of a snapshot."""

from collections.abc import Iterable, Iterator

from pilothouse.browser.snapshot.node import Node
from pilothouse.redaction import Redactor
from pilothouse.redaction.excerpts import excerpt

INLINE = frozenset({"text", "strong", "emphasis", "code", "mark", "time"})
PLAIN = INLINE | {"generic", "paragraph"}
_ICONS = " " + "".join(map(chr, range(0xE000, 0xF900)))  # Unicode's private use area
_NAME_CHARACTERS = 200
_OPTION_CHARACTERS = 400


def name_of(node: Node) -> str:
    """Returns a node's name.

    The tree leaves out a name that the node's children repeat, and `-i` leaves out the children, so
    the name is then built from them.
    """
    if not _is_named_by_children(node):
        return node.name
    return " ".join(words_of(node))[:_NAME_CHARACTERS]


def shown_name(node: Node, redactor: Redactor | None) -> str:
    """Returns the name as `name_of` does, but with no repeats, and cut where no secret is split."""
    if not _is_named_by_children(node):
        return node.name
    # The name of a plain element is its tooltip, which counts only if it shows nothing else.
    parts = [each for each in node.walk() if each.role != "generic" or not each.children]
    texts = {each.text for each in parts}
    words = [each.text or each.name for each in parts if each.text or each.name not in texts]
    shown = list(filter(None, words)) or list(words_of(node))
    return join_briefly(
        dict.fromkeys(shown) if node.role == "generic" else shown, " ", _NAME_CHARACTERS, redactor
    )


def without_icons(text: str) -> str:
    """Removes an icon font's glyphs from both ends of a text. They mean nothing in another font."""
    return text if text.isascii() else text.strip(_ICONS)


def has_value(node: Node) -> bool:
    """Says whether a node's text is its value, and so no part of its name."""
    return node.editable or node.role in ("combobox", "listbox", "slider")


def _is_named_by_children(node: Node) -> bool:
    return not (node.name or has_value(node)) and (node.interactive or node.role == "heading")


def words_of(node: Node) -> Iterator[str]:
    """Yields the text, or else the name, of a node and of each node below it."""
    return filter(None, (each.text or each.name for each in node.walk()))


def uncontrolled_words(node: Node) -> Iterator[str]:
    """Yields the words in a node that belong to no control or heading, so `-i` has no line."""
    stack, names, words = node.children[::-1], set(), [node.text]
    while stack:
        each = stack.pop()
        if each.interactive or each.role == "heading":
            names.add(each.name)
        elif each.children:
            stack += each.children[::-1]
        else:
            words.append(each.text or each.name)
    return (word for word in words if word and word not in names)


def plain_text(node: Node) -> str | None:
    """Returns a node's text if it holds only that, in one block. Otherwise returns None."""
    if not node.children:
        return None if node.name and node.text else node.text or node.name
    words, blocks = [], 0
    for each in node.walk():
        if each is not node:
            blocks += bool(each.text) and each.role not in INLINE
            if each.role not in PLAIN or each.name or each.interactive or blocks > 1:
                return None
            words.append(each.text)
    text = " ".join(filter(None, words))
    return text if node.name.replace(" ", "") in text.replace(" ", "") else None


def join_briefly(
    words: Iterable[str], separator: str, limit: int, redactor: Redactor | None
) -> str:
    """Joins as many texts as fit, each whole.

    Only a first text that is too long by itself is cut. That takes a redactor, since the masks
    would not know half a secret.
    """
    kept: list[str] = []
    room = limit
    for word in words:
        if len(word) > room and kept:
            return separator.join([*kept, "…"])
        if len(word) > room and redactor:
            return excerpt(redactor, word, limit, from_page=True)
        kept.append(word)
        room -= len(word) + len(separator)
    return separator.join(kept)


def native_options(select: Node) -> list[Node]:
    """Lists the options of a closed native select, which have no refs. Other nodes have none."""
    inner = list(select.walk())[1:]
    is_native = all(each.role in ("option", "group") and not each.key for each in inner)
    return [each for each in inner if each.role == "option"] if is_native else []


def list_options(options: list[Node]) -> str:
    """Lists a select's options on one line, and counts those that do not fit."""
    labels: list[str] = []
    room, group = _OPTION_CHARACTERS, None
    for option in options:
        label = option.name + (" (disabled)" if option.states.get("disabled") else "")
        if option.parent and option.parent is not group and option.parent.role == "group":
            group = option.parent
            label = f"{group.name}: {label}"
        if (room := room - len(label) - 3) < 0 and len(options) - len(labels) > 3:
            return " | ".join([*labels, f"… {len(options) - len(labels)} more (-s lists them)"])
        labels.append(label)
    return " | ".join(labels)
