"""Formats an accessibility tree as the lines that an agent reads.

No word of the page is left out, but none is given twice, and structure that says nothing gets no
line.
"""

import json
from dataclasses import dataclass

from pilothouse.browser.snapshot import wording
from pilothouse.browser.snapshot.look_alikes import rows_of_look_alikes
from pilothouse.browser.snapshot.node import CONTROLS, FIELDS, Node
from pilothouse.browser.snapshot.wording import INLINE, PLAIN
from pilothouse.redaction import Redactor

_MESSAGES = {"dialog", "alertdialog", "alert"}
_CONTEXT = _MESSAGES | {"heading", "iframe", "menu"}
_CELLS = {"cell", "gridcell", "rowheader", "columnheader"}
_WRAPPERS = _CELLS | {"listitem", "paragraph", "generic", "caption"}
_BEGUN_BY_TEXT = {"paragraph", "listitem", "cell", "blockquote", "definition", "alert", "status"}
_NEVER_ACTED_ON = INLINE | {
    *("paragraph", "blockquote", "caption", "term", "definition", "separator"),
    *("subscript", "superscript", "deletion", "insertion", "cell", "rowgroup"),
}
_POINTLESS_IF_EMPTY = _NEVER_ACTED_ON | {"listitem", "alert", "status", "generic", "row"}
_LABELLED = CONTROLS - {"button", "link"}
_SEPARATORS = frozenset("|/›»>·•,")
_LINE_CHARACTERS = 2000  # past this, further text begins a new line
_ROW_CHARACTERS, _MESSAGE_CHARACTERS = 100, 300  # of the text that `-i` adds
_quoted = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Shape:
    """Holds the options of `snapshot` that decide which nodes and details are shown."""

    interactive: bool = False
    compact: bool = False
    urls: bool = False
    depth: int | None = None
    listed_role: str | None = None  # each node of this role gets its own line and its ref


@dataclass(eq=False, slots=True)
class OutlineRow:
    """Holds what one line shows. If it joins several cells or texts, `node` is the first."""

    node: Node
    depth: int
    role: str
    name: str
    text: str
    takes_ref: bool = True


@dataclass(eq=False, slots=True)
class SnapshotLine:
    """Holds one formatted line of a snapshot, with its row and its ref."""

    row: OutlineRow
    ref: str | None
    text: str

    @property
    def node(self) -> Node:
        return self.row.node

    @property
    def nearest_key(self) -> str | None:
        """The key of the line's element, or else of the closest one around it."""
        return self.node.key or next((each.key for each in self.node.ancestors() if each.key), None)


def select_rows(
    root: Node, shape: Shape, *, scoped: bool, redactor: Redactor | None = None
) -> list[OutlineRow]:
    """Lists the lines for the nodes below `root`, which may be any node.

    If `scoped`, it takes only those within the element that the tree marks. Without a `redactor`,
    a long text that stands for a name is not cut.
    """
    tops = _marked_nodes(root) if scoped else root.children
    builder = _Builder(shape, redactor, rows_of_look_alikes(root) if shape.interactive else set())
    if scoped and len(tops) == 1:
        builder.opened = tops[0]
    if scoped and all(top.behind_modal for top in tops):
        builder.behind_modal = not any(node.modal for top in tops for node in top.walk())
    return builder.build(tops)


def _marked_nodes(root: Node) -> list[Node]:
    marked, stack = [], root.children[::-1]
    while stack:
        node = stack.pop()
        if node.within:
            marked.append(node)
        else:
            stack += node.children[::-1]
    return marked


class _Builder:
    """Walks a tree once, and adds each node as a row, to the last row, or not at all."""

    def __init__(self, shape: Shape, redactor: Redactor | None, named_rows: set[Node]) -> None:
        self.opened: Node | None = None  # a row or select that was asked for, so it is listed
        self.behind_modal = False  # what was asked for lies there, so it is shown all the same
        self._shape, self._redactor, self._named_rows = shape, redactor, named_rows
        self._rows: list[OutlineRow] = []
        self._run: OutlineRow | None = None  # the last row, if it ends in cells
        self._last_options = ""

    def build(self, tops: list[Node]) -> list[OutlineRow]:
        # With each node go its depth, and the name of the control or heading that it is in.
        stack = [(node, 0, "") for node in reversed(tops)]
        deepest = self._shape.depth
        while stack:
            node, depth, outer_name = stack.pop()
            if self._is_shown(node):
                if deepest is not None and depth > deepest:
                    continue
                row = self._add(node, depth, outer_name)
                if row is None or not node.children or self._add_options(row):
                    continue
                depth += 1
                if node.interactive or node.role == "heading":
                    outer_name = "" if node.editable else row.name
            stack += [(child, depth, outer_name) for child in reversed(node.children)]
        return self._without_empty_rows()

    def _is_shown(self, node: Node) -> bool:
        """Says whether a node is dealt with itself. If not, its children take its place."""
        role, shape = node.role, self._shape
        if (node.behind_modal and not self.behind_modal) or (node.inert and shape.interactive):
            return False
        if role in CONTROLS or role in _CONTEXT:
            return True
        if shape.interactive and not node.interactive:
            return node in self._named_rows and bool(node.name or self._summary(node))
        if role == shape.listed_role:
            return True
        if role in _WRAPPERS and len(node.children) == 1 and _only_wraps(node):
            return False
        if role == "paragraph" and node.children and node.children[0].role in CONTROLS:
            return node.interactive or bool(node.name)
        is_empty = not (node.name or node.text or node.interactive)
        return not (
            is_empty and (role in ("generic", "rowgroup") or (shape.compact and role != "row"))
        )

    def _add(self, node: Node, depth: int, outer_name: str) -> OutlineRow | None:
        """Adds a node. Returns its row if its children are still to be added."""
        role, shape = node.role, self._shape
        row = OutlineRow(node, depth, role, node.name, node.text)
        if node.interactive or role == "heading":
            if not node.name and (role != "row" or shape.interactive):
                row.name = wording.shown_name(node, self._redactor)
            if role in _LABELLED:
                self._drop_label(row.name)
            if role == "combobox" and shape.interactive and not node.text:
                row.text = node.choices or self._summary(node)  # which `-i` would leave out
        elif shape.interactive:
            if role not in _CONTEXT - _MESSAGES:
                row.text = self._summary(node)
        elif role != shape.listed_role:
            row.takes_ref = role not in _NEVER_ACTED_ON
            if role in PLAIN and not wording.without_icons(row.text):
                row.text = ""
            if role == "generic" and node.children and row.name in outer_name:
                row.name = ""  # a tooltip that repeats the name of the control around it
            if role in _CELLS and self._add_cell(row):
                return None
            if not node.children and self._fold_leaf(row, outer_name):
                return None
            if role == "listitem" and not node.name and (text := wording.plain_text(node)):
                row.text = text
                self._rows.append(row)
                return None
        self._rows.append(row)
        return row

    def _summary(self, node: Node) -> str:
        """Returns the text by which `-i` shows a row, a dialog or an alert."""
        words = (word for word in wording.uncontrolled_words(node) if word != node.name)
        if node.role in _MESSAGES:
            return wording.join_briefly(words, " ", _MESSAGE_CHARACTERS, self._redactor)
        return wording.join_briefly(words, " | ", _ROW_CHARACTERS, self._redactor)

    def _drop_label(self, name: str) -> None:
        """Takes back the last line's text if it is just the label of the control that follows."""
        last = self._rows[-1] if self._rows else None
        is_text = last and last.role in PLAIN and not last.node.interactive
        if last and is_text and wording.without_icons(last.text) == wording.without_icons(name):
            last.text = ""

    def _fold_leaf(self, row: OutlineRow, outer_name: str) -> bool:
        """Drops a leaf that is a repeat, or adds its text to the last line. Says whether it did."""
        if row.role not in PLAIN and row.role != "img":
            return False
        if outer_name and row.name in outer_name and row.text in outer_name:
            return True
        if row.name or not row.text or not self._rows:
            return False
        last = self._rows[-1]
        if last.role in _LABELLED and last.name == row.text:
            return True
        if row.role not in INLINE:
            return False
        if row.text in _SEPARATORS and last.role == "link":
            return True
        if last.node is row.node.parent and last.role in _BEGUN_BY_TEXT:
            continues = last.depth < row.depth
        else:
            continues = last.role in INLINE and last.node.parent is row.node.parent
        if not continues or len(last.text) > _LINE_CHARACTERS:
            return False
        last.role = "text" if last.role in INLINE else last.role
        last.text = f"{last.text} {row.text}".lstrip()
        return True

    def _add_cell(self, row: OutlineRow) -> bool:
        """Adds a cell that holds only text, to its row's line if it can. Says whether it did."""
        node, text = row.node, wording.plain_text(row.node)
        if text is None:
            return False
        is_listed = node.parent is self.opened or node is self.opened
        # A grid's cells can be selected or edited, so each needs its ref.
        row.takes_ref = is_listed or bool(node.states) or _is_in_grid(node)
        if row.takes_ref or "|" in text:
            row.name, row.text = text, ""
            self._rows.append(row)
            return True
        text = " | " * node.spanned_before + text
        last = self._rows[-1] if self._rows else None
        if last and last is self._run and node.parent in (last.node, last.node.parent):
            last.text += f" | {text}"
        elif last and last.node is node.parent and not (last.name or last.text):
            last.text, self._run = text, last
        else:
            row.name, row.text, self._run = "", text, row
            self._rows.append(row)
        return True

    def _add_options(self, row: OutlineRow) -> bool:
        """Gives a native select its value, and one line for its options. Says whether it did."""
        options = wording.native_options(row.node) if row.role == "combobox" else []
        if not options:
            return False
        row.text = row.text or ", ".join(o.name for o in options if o.states.get("selected"))
        is_listed = row.node is self.opened or self._shape.listed_role == "option"
        if is_listed or any("|" in option.name for option in options):
            return False
        if self._shape.depth is None or row.depth < self._shape.depth:
            listed = text = wording.list_options(options)
            if listed == self._last_options and len(listed) > 40:
                text = "(the same as above)"
            self._last_options = listed
            self._rows.append(OutlineRow(options[0], row.depth + 1, "options", "", text, False))
        return True

    def _without_empty_rows(self) -> list[OutlineRow]:
        """Returns the rows without those that say nothing and have nothing below them."""
        kept: list[OutlineRow] = []
        for row in reversed(self._rows):
            node = row.node
            if not (row.name or row.text or node.interactive or node.states or node.hint):
                is_pointless = row.role in _POINTLESS_IF_EMPTY or not node.key
                # An empty cell keeps the next one in its column.
                is_needed = row.role in _CELLS or row.role in ("iframe", self._shape.listed_role)
                if is_pointless and not is_needed and not (kept and kept[-1].depth > row.depth):
                    continue
            kept.append(row)
        return kept[::-1]


def _only_wraps(node: Node) -> bool:
    """Says whether a node adds nothing to its one child, which is a control."""
    [child] = node.children
    if not child.interactive or node.states or node.editable:
        return False
    if node.interactive:
        return bool(child.key and child.name) and node.name in ("", child.name)
    return not node.name or node.name in wording.words_of(child)


def _is_in_grid(cell: Node) -> bool:
    if cell.role in ("cell", "gridcell"):
        return cell.role == "gridcell"
    tables = (each.role for each in cell.ancestors() if each.role in ("table", "grid", "treegrid"))
    return next(tables, "table") != "table"


def format_row(row: OutlineRow, ref: str | None, shape: Shape) -> str:
    """Formats one line of a snapshot."""
    node, name, text = row.node, row.name, row.text
    # An icon is all that some cells have to tell them from an empty one.
    if row.role not in _CELLS and row.role != "row":
        name = wording.without_icons(name)
        is_value = wording.has_value(node) or node.role in FIELDS
        text = text if is_value else wording.without_icons(text)
    line = f"{'  ' * row.depth}- {row.role}"
    if name:
        line += f" {_quoted(name)}"
    marks = _marks(row) if row.role == node.role else []
    if ref and row.takes_ref:
        marks.append(f"ref={ref}")
    if shape.urls and node.url:
        marks.append(f"url={node.url}")
    if marks:
        line += f" [{', '.join(marks)}]"
    if text and (text != name or wording.has_value(node)):
        # Quoted, or the page could write lines of the outline.
        line += ": " + (_quoted(text) if "\n" in text else text)
    return line


def _marks(row: OutlineRow) -> list[str]:
    node = row.node
    marks = [
        state
        if value is True
        else f"{state}={json.dumps(value, ensure_ascii=False).strip(chr(34))}"
        for state, value in node.states.items()
    ]
    if node.role == "generic" and node.interactive:
        marks.append("editable" if node.editable else "clickable")
    if node.modal:
        marks.append("modal")
    if node.inert or (node.behind_modal and node.interactive):
        marks.append("inert")
    if node.unread:
        marks.append("not loaded")
    if node.hint:
        marks.append(f"hint={_quoted(node.hint)}")
    return marks
