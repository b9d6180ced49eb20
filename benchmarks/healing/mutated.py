"""The corpora of seeded redesigns."""

import random
from itertools import cycle, islice
from pathlib import Path

from . import edits, removals, structure, surface
from .case import ALONE_SHARE, GONE_EVERY, Case, Fault, Version, is_gone, selector_kinds
from .page import Page

# The product is tuned mostly on `pages`; `unseen` shows how far that tuning carries.
FOLDERS = {"mutated": "pages", "unseen": "unseen"}
REMOVALS = (
    removals.remove_record,
    removals.remove_among_twins,
    removals.leave_unrelated_form,
    removals.repurpose,
    removals.leave_look_alike,
)
# With the chance of each, in an order in which no mutation undoes what a later one relies on.
MUTATIONS = {
    structure.new_records: 0.4,
    structure.hijack: 0.2,
    structure.look_alikes: 0.2,
    structure.unrelated_form: 0.4,
    structure.new_siblings: 0.15,
    structure.reorder: 0.3,
    structure.move: 0.15,
    structure.retag: 0.2,
    structure.table_to_cards: 0.4,
    structure.new_containers: 0.15,
    structure.wrappers: 0.2,
    surface.reword: 0.3,
    surface.restyle_words: 0.1,
    surface.labels_to_placeholders: 0.15,
    surface.rename_ids: 0.3,
    surface.drop_ids: 0.15,
    surface.rename_classes: 0.3,
    surface.drop_classes: 0.1,
    surface.new_back_end: 0.15,
}
NEED_THE_TARGET = {
    structure.hijack,
    structure.look_alikes,
    structure.unrelated_form,
    structure.move,
    structure.retag,
    surface.labels_to_placeholders,
}


def case(corpus, seed, number):
    rng = random.Random(f"{seed} {corpus} {number}")
    files = sorted((Path(__file__).parent / FOLDERS[corpus]).glob("*.html"))
    file, gone = files[number % len(files)], is_gone(number)
    turn = number // GONE_EVERY
    key, removal = _pick_removal(file, rng, turn) if gone else (_pick(file, rng), None)
    while True:
        page = Page(file)
        page.aim(key, rng)
        old = Version(page.html(), page.truth())
        changes = _redesign(page, rng, removal)
        if 2 <= len(changes) <= 4:
            break
    action = rng.choice(page.control["do"].split())
    # These two are aimed at the selector, so it should be of a kind that they can mislead.
    misleads = {"hijack", "repurpose"} & set(changes)
    return Case(
        id=f"{corpus[0]}{number}",
        path=f"/{file.stem}",
        about=" ".join([key, *page.wordings("says")[:1]]),
        changes=tuple(changes),
        action=action,
        value=page.control.get("value", "Quarterly plan") if action in ("fill", "select") else None,
        kinds=selector_kinds(rng, ("id", "class", "position") if misleads else ()),
        alone=rng.random() < ALONE_SHARE,
        old=old,
        new=Version(page.html(), page.truth(), present=not gone),
    )


def _pick(file, rng):
    """A control is likelier if it has, or can be given, a namesake."""
    page = Page(file)
    weights = [
        3 if page.group(key)[1:] or "elsewhere" in control else 1
        for key, control in page.controls.items()
    ]
    return rng.choices(list(page.controls), weights)[0]


def _pick_removal(file, rng, turn):
    """The removals take turns, and one that fits no control of this page yields to the next."""
    keys = [key for key, control in Page(file).controls.items() if "stays" not in control]
    for removal in islice(cycle(REMOVALS), turn, turn + len(REMOVALS)):
        for key in rng.sample(keys, len(keys)):
            page = Page(file)
            page.aim(key, rng)
            if removal(page, rng):
                return key, removal
    raise Fault(f"No control of {file.stem} can be removed.")


def _redesign(page, rng, removal):
    changes = []
    if removal:
        removal(page, rng)
        changes.append(removal.__name__)
    for mutation, chance in MUTATIONS.items():
        if mutation is structure.move:  # the records are in their final order by now
            edits.renumber(page)
        if rng.random() >= chance or (removal and mutation in NEED_THE_TARGET):
            continue
        if mutation is surface.restyle_words and "reword" in changes:
            continue
        if mutation(page, rng) is not False:
            changes.append(mutation.__name__)
    return changes
