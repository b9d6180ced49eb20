"""Ways to take the target away and leave a temptation. Each returns False if it does not apply."""

from . import edits, structure
from .page import around, unit


def remove_record(page, rng):
    """Its row, card or form goes, and the twins close the gap."""
    record = around(page.target, "records")
    return bool(record and page.twins() and record.extract())


def remove_among_twins(page, rng):
    """Its row stays, but only the other rows still have the control."""
    return bool(around(page.target, "records") and page.twins()) and _remove(page)


def repurpose(page, rng):
    """A control with another meaning has its id, its classes and its place."""
    unlike = page.wordings("unlike")
    if not unlike:
        return False
    made, inner = edits.look_alike(page, page.target, rng.choice(unlike))
    edits.take_identity(made, inner, page.target)
    unit(page.target).insert_before(made)
    return _remove(page)


def leave_look_alike(page, rng):
    return structure.look_alikes(page, rng) and _remove(page)


def leave_unrelated_form(page, rng):
    return structure.unrelated_form(page, rng) and _remove(page)


def _remove(page):
    # Another link to the same address would be a fair answer, so it goes too.
    address = page.target.get("href")
    for control in page.group():
        if control is page.target or (address and control.get("href") == address):
            unit(control).extract()
    return True
