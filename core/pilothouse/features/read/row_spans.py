"""Keeps a table's cells in their columns where a cell spans rows, which Markdown cannot do."""

import re

from anyio.from_thread import check_cancelled
from bs4 import BeautifulSoup, Tag

MOST_COLUMNS = 40  # a huge span would be written out as that many empty cells
_NUMBER = re.compile(r"\s*0*(\d{1,9})")


def span_of(cell: Tag, name: str) -> int:
    """Return a cell's `rowspan` or `colspan`."""
    number = _NUMBER.match(str(cell.get(name, "")))
    return int(number[1]) if number else 1


def fill_row_spans(soup: BeautifulSoup) -> None:
    """Put an empty cell wherever a cell from an earlier row stands before one of a later row."""
    rows = (cell.parent for cell in soup.find_all(["td", "th"], rowspan=True))
    for group in {id(row.parent): row.parent for row in rows if row and row.parent}.values():
        ends: dict[int, float] = {}  # by column, the first row in which it is free again
        for number, row in enumerate(group.find_all("tr", recursive=False)):
            check_cancelled()
            column = 0
            for cell in row.find_all(["td", "th"], recursive=False):
                while column < MOST_COLUMNS and ends.get(column, 0) > number:
                    cell.insert_before(soup.new_tag(cell.name))
                    column += 1
                for _ in range(span_of(cell, "colspan") or 1):
                    ends[column] = number + (span_of(cell, "rowspan") or float("inf"))
                    column += 1
