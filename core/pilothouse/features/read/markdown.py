"""Finds the headings, sections and links of a Markdown text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"\s*+(`{3,}+(?=[^`]*$)|~{3,}+)(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(.*)")
_UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})\s*")
_LINK = re.compile(
    r"\[([^\[\]\n]*+)\]\(<?((?:[^\s()<>\[\]]|\([^\s()]*+\))++)>?(?: \"[^\"\n]*+\")?\)"
)


class Heading(NamedTuple):
    """Locates a heading. `line` counts from 0."""

    line: int
    level: int
    title: str


class MarkdownLink(NamedTuple):
    """Holds a link, and as its `note` the words that follow it on its line."""

    title: str
    target: str
    note: str


def headings(lines: list[str]) -> Iterator[Heading]:
    """Yield the headings outside front matter and fenced code."""
    fence = ""
    has_front_matter = lines[:1] == ["---"] and "---" in lines[1:]
    first = lines.index("---", 1) + 1 if has_front_matter else 0
    paragraph = 0
    for number, line in enumerate(lines[first:], first):
        mark = _FENCE.match(line)
        if fence:
            if mark and mark[1].startswith(fence) and not mark[2].strip():
                fence = ""
        elif mark:
            fence = mark[1]
        elif heading := _HEADING.match(line):
            title = heading[2].rstrip()
            if title.rstrip("#").endswith(" "):
                title = title.rstrip("#").rstrip()
            yield Heading(number, len(heading[1]), _LINK.sub(r"\1", title))
        elif paragraph == 1 and _UNDERLINE.fullmatch(line):
            yield Heading(number - 1, 1 if "=" in line else 2, lines[number - 1].strip())
        elif line.strip():
            paragraph += 1
            continue
        paragraph = 0


def links(text: str) -> Iterator[MarkdownLink]:
    """Yield the first link of each line, with the words after it: the entries of an llms.txt."""
    for line in text.splitlines():
        if link := _LINK.search(line):
            yield MarkdownLink(
                link[1], link[2], line[link.end() :].strip().removeprefix(":").strip()
            )


def outline(text: str, wanted: str | None) -> str:
    """Format the headings that mention `wanted`, as an indented list."""
    found = [
        f"{'  ' * (heading.level - 1)}- {heading.title}"
        for heading in headings(text.splitlines())
        if mentions(heading.title, wanted)
    ]
    return "\n".join(found) or (f"No heading mentions {wanted!r}." if wanted else "No headings.")


def sections(text: str, wanted: str) -> str:
    """Return the sections that mention `wanted`. A match in a heading brings its subsections."""
    lines = text.splitlines()
    starts = list(headings(lines))
    if not starts:
        kept = [part for part in "\n".join(lines).split("\n\n") if mentions(part, wanted)]
    else:
        kept = []
        matched_level = None
        ends = [*(heading.line for heading in starts), len(lines)]
        for heading, end in zip([Heading(0, 0, ""), *starts], ends, strict=True):
            if matched_level is None or heading.level <= matched_level:
                matched_level = heading.level if mentions(heading.title, wanted) else None
            section = "\n".join(lines[heading.line : end])
            if matched_level is not None or mentions(section, wanted):
                kept.append(section)
    return "\n\n".join(part.strip("\n") for part in kept) or f"No section mentions {wanted!r}."


def mentions(text: str, wanted: str | None) -> bool:
    """Whether `text` contains `wanted`, in any letter case. True if nothing is wanted."""
    return not wanted or wanted.casefold() in text.casefold()
