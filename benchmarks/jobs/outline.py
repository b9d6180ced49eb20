"""Finds targets and words in a reply, by the same rules whichever tool wrote it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from benchmarks.jobs.steps import Target

# A line may begin with the mark of a difference, and YAML quotes one that holds a colon.
LINE = re.compile(
    r"""(?P<indent>[ +~*]*)-\ '?(?P<role>[A-Za-z][\w-]*)
    (?:\ "(?P<name>(?:[^"\\]|\\.)*)")?
    (?P<marks>(?:\ \[(?:"(?:[^"\\]|\\.)*"|[^\]])*\]|\ (?:clickable|focusable|editable))*)
    '?(?::\ ?(?P<text>.*))?""",
    re.VERBOSE,
)
REF = re.compile(r"\bref=(\w+)")
HINT = re.compile(r'\bhint="((?:[^"\\]|\\.)*)"')
# A snapshot may leave out such a name when the lines below it spell it.
NAMED_BY_CONTENT = {"button", "link", "option", "tab", "menuitem", "cell", "gridcell"}
PARTS = {"row", "dialog", "region", "tabpanel"}  # of a page, which can be read alone
# A bar may part a row's cells, and icon fonts put characters for private use into names.
BLANKS = re.compile(r"[|\s\u200b\ue000-\uf8ff]+")


@dataclass(frozen=True)
class Line:
    """A line of an outline or, with no role, any other line of a reply."""

    depth: int
    role: str = ""
    name: str = ""
    text: str = ""
    ref: str = ""
    hint: str = ""  # what a tool offers in place of a name

    @property
    def words(self) -> str:
        return f"{self.name} {self.text}".strip()


class Outline:
    def __init__(self, reply: str) -> None:
        self._lines: list[Line] = []
        for text in reply.splitlines():
            key, _, value = text.strip().partition(": ")
            if key == "- /placeholder" and not self._lines[-1].name:
                self._lines[-1] = replace(self._lines[-1], name=_plain(value))
            elif not key.startswith("- /"):
                self._lines.append(_parse(text))

    def search(self, pattern: str) -> str | None:
        """The pattern's group, in the words of all the lines with a space between them."""
        found = re.search(pattern, " ".join(line.words for line in self._lines if line.words))
        return found[1] if found else None

    def says(self, text: str) -> str | None:
        return self.search(f"({re.escape(_plain(text))})")

    def ref(self, target: Target) -> str | None:
        for index in self._matches(target):
            if ref := self._lines[index].ref or self._ref_around(index):
                return ref
        return None

    def drawn_over(self, ref: str) -> str | None:
        """The ref of a nameless list straight after another: a library's, over the real one."""
        for line, following in pairwise(self._lines):
            if line.ref == ref and line.role == following.role == "combobox" and not following.name:
                return following.ref
        return None

    def part_around(self, pattern: str) -> str | None:
        """The ref of the innermost row, dialog or section around the last line that matches."""
        hits = (at for at, line in enumerate(self._lines) if re.search(pattern, line.words, re.I))
        for index in reversed([at for at in hits if self._lines[at].role]):
            depth = self._lines[index].depth + 1
            for line in reversed(self._lines[: index + 1]):
                if line.role and line.depth < depth:
                    if line.role in PARTS and line.ref:
                        return line.ref
                    depth = line.depth
        return None

    def words_without_ref(self, target: Target) -> str | None:
        """The target's own words, by which a tool may find an element that it gave no ref."""
        lines = (self._lines[index] for index in self._matches(target))
        return next((line.name or line.text for line in lines if line.words), None)

    def _matches(self, target: Target) -> Iterator[int]:
        reached = not target.after
        for index, line in enumerate(self._lines):
            if not line.role:
                continue
            reached = reached or bool(re.search(target.after, line.words, re.I))
            if (
                reached
                and re.fullmatch(target.role or ".*", line.role)
                and any(
                    re.fullmatch(target.name or ".*", each, re.I) for each in self._names(index)
                )
            ):
                yield index

    def _names(self, index: int) -> Iterator[str]:
        line = self._lines[index]
        if line.hint:
            yield line.hint
        if not line.words and line.role in NAMED_BY_CONTENT:
            yield " ".join(each.words for each in self._inside(index) if each.words)
        else:
            yield line.name or line.text

    def _inside(self, index: int) -> Iterator[Line]:
        depth = self._lines[index].depth
        return takewhile(lambda line: line.depth > depth, self._lines[index + 1 :])

    def _ref_around(self, index: int) -> str | None:
        """The ref of the element around one that has none, if that element says nothing else."""
        line = self._lines[index]
        above = (at for at in reversed(range(index)) if self._lines[at].depth < line.depth)
        if (parent := next(above, None)) is None:
            return None
        alone = all(other.words in ("", line.words) for other in self._inside(parent))
        return self._lines[parent].ref if alone else None


def _parse(text: str) -> Line:
    if not (found := LINE.fullmatch(text.rstrip())):
        return Line(0, text=_plain(text))
    ref, hint = REF.search(found["marks"]), HINT.search(found["marks"])
    name, hinted = _plain(found["name"] or ""), _plain(hint[1] if hint else "")
    value = _plain(re.sub(r'^"(.*)"$', r"\1", found["text"] or ""))
    return Line(len(found["indent"]), found["role"], name, value, ref[1] if ref else "", hinted)


def _plain(text: str) -> str:
    unescaped = re.sub(r"\\u\{\w+\}|\\n", " ", text).replace('\\"', '"').replace("''", "'")
    return BLANKS.sub(" ", unescaped).strip()
