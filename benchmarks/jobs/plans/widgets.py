"""A page of widget libraries, whose source is in sites/widgets."""

import json
from collections.abc import Callable

from benchmarks.commits.app import Instance
from benchmarks.jobs.apps import WIDGETS
from benchmarks.jobs.steps import (
    Check,
    Choose,
    Click,
    DoubleClick,
    Drag,
    Fill,
    Job,
    Open,
    Read,
    Step,
    Target,
    Write,
    box,
    button,
    words,
)


def saved(name: str) -> Callable[[Instance], object]:
    return lambda instance: json.loads(WIDGETS.read(instance).get(f"{name}.json", "null"))


def tab(name: str) -> list[Step]:
    return [Open("{url}/"), Click(Target("tab", name))]


# Place an order, with as many as the validation message allows.
ORDER = Job(
    "widgets-order",
    WIDGETS,
    [
        *tab("New order"),
        Fill(box(".*Vessel.*"), "Tern"),
        Choose(box(".*Port.*"), "Esbjerg"),
        Choose(box(".*Product.*"), "Mooring line"),
        Fill(box(".*Delivery.*"), "2026-11-30"),
        Fill(box(".*Quantity.*"), "60"),
        Read("most", r"At most (\d+) fit"),
        Fill(box(".*Quantity.*"), "{most}"),
        Click(Target("switch", "Express.*")),
        Click(button("Review order")),
        Click(button("Place order")),
        Read("number", r"Order (\d+) was placed"),
    ],
    saved("order"),
    {
        "vessel": "Tern",
        "port": "Esbjerg",
        "product": "Mooring line",
        "quantity": 40,
        "delivery": "2026-11-30",
        "express": True,
    },
    answers={"number": "7041"},
)


def reorder(part: str) -> list[Step]:
    return [
        Read("short", rf"{part} (\d+)", in_control=True),
        DoubleClick(Target("gridcell", r"\d+ pcs", after=part)),
        Fill(box("Input Editor"), "{short}", enter=True, replaces=True),
    ]


# Order what rows 20 and 7 of a grid are short of.
STOCK = Job(
    "widgets-stock",
    WIDGETS,
    [
        *tab("Stock"),
        *reorder("Steel ring"),
        *reorder("Bronze cleat"),
        Click(button("Reorder")),
        Read("count", r"(\d+) parts were reordered"),
    ],
    saved("stock"),
    {"Steel ring": 144, "Bronze cleat": 53},
    answers={"count": "2"},
)

# Replace the text of two editors.
NOTICE = Job(
    "widgets-notice",
    WIDGETS,
    [
        *tab("Notice"),
        Fill(box("Subject"), "Dredging"),
        Choose(box("Audience"), "Berth holders"),
        Write(words("Last week's notice."), "The east basin is closed on Monday."),
        Write(box("Rule.*"), "berth > 20", hidden_input=True),
        Click(button("Publish")),
        Read("number", r"Notice (\d+) was published"),
    ],
    saved("notice"),
    {
        "subject": "Dredging",
        "audience": "holders",
        "text": "The east basin is closed on Monday.",
        "rule": "berth > 20",
    },
    answers={"number": "58"},
)

# Move a stop to the top of a list, and say who drives.
ROUND = Job(
    "widgets-round",
    WIDGETS,
    [
        *tab("Rounds"),
        Drag(words("Ferry ramp"), words("Fuel dock")),
        Fill(box("Driver"), "Omar"),
        Choose(box("Van"), "Long van"),
        Check(Target("checkbox", "Chilled goods")),
        Fill(box("Note"), "Ring the bell."),
        Click(button("Save round")),
        Read("first", r"The round starts at ([\w ]+)\."),
    ],
    saved("round"),
    {
        "stops": ["Ferry ramp", "Fuel dock", "North pier", "Boat yard", "Lifeboat shed"],
        "driver": "Omar",
        "van": "long",
        "chilled": True,
        "note": "Ring the bell.",
    },
    answers={"first": "Ferry ramp"},
)

JOBS = [ORDER, STOCK, NOTICE, ROUND]
