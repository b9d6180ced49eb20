"""The small edits that mutations are made of."""

import copy
import re

from .page import MARK, subtree, unit

NAMING = ("aria-label", "title", "placeholder")
ID_HOLDERS = ("id", "for", "aria-labelledby")
HEADINGS = ("h1", "h2", "h3", "legend")


def slug(words):
    return re.sub(r"\W+", "-", words.lower()).strip("-")


def token(rng):
    return "".join(rng.choices("abcdefghkmnpqrstuvwxyz", k=6))


def reword(control, old, new):
    for element in subtree(unit(control)):
        submits = element.get("type") == "submit"
        for name in (*NAMING, "value") if submits else NAMING:
            if element.has_attr(name):
                element[name] = element[name].replace(old, new)
    for text in unit(control).find_all(string=True):
        if text.parent.name not in ("option", "small"):
            text.replace_with(text.replace(old, new))


def change_ids(root, change):
    """Labels follow their controls."""
    for element in subtree(root):
        for name in ID_HOLDERS:
            if element.has_attr(name):
                element[name] = change(element[name])


def duplicate(control, prefix):
    """A copy of the control's unit, and the control in it, which is nobody's twin."""
    made = copy.copy(unit(control))
    inner = next(each for each in subtree(made) if each.has_attr(MARK + "control"))
    del inner[MARK + "control"]
    change_ids(made, lambda old: f"{prefix}-{old}")
    for hint in made.find_all("small"):
        hint.extract()
    return made, inner


def look_alike(page, control, wording):
    """A unit that is built like the control's, and plainly means something else."""
    made, inner = duplicate(control, "")
    name = slug(wording)
    suffix = "".join(re.findall(r"-\d$", control.get("id", "")))
    twin = next(n for n, each in enumerate(page.group()) if each is control)
    stem = name + (suffix or (f"-{'abcdefgh'[twin]}" if twin else ""))
    change_ids(made, lambda old: stem + ("-label" if old.endswith("-label") else ""))
    for attribute in ("autocomplete", "data-testid"):
        del inner[attribute]
    if says := page.wordings("says"):
        reword(inner, says[0], wording)
    else:
        inner["aria-label"] = wording
    kind = inner.get("type")
    if kind == "radio":
        inner["value"] = name
    elif inner.has_attr("name"):
        inner["name"] = name
    if kind in ("email", "password"):
        inner["type"] = "text"
    if kind not in ("radio", "submit"):
        del inner["value"]
    if inner.has_attr("href"):
        inner["href"] = f"/{name}"
    if icon := inner.find("use"):
        icon["href"] = "/static/icons.svg#dots"
    if classes := inner.get("class"):
        inner["class"] = [*classes[:-1], name]
    return made, inner


def take_identity(made, inner, control):
    """Gives a look-alike the id and the classes of the control."""
    if control.has_attr("id"):
        own, wanted = inner["id"], control["id"]
        change_ids(made, lambda old: wanted if old == own else old)
    if control.has_attr("class"):
        inner["class"] = list(control["class"])


def put_first(container, element):
    """Below the heading, if there is one."""
    first = container.find()
    if first is not None and first.name in HEADINGS:
        first.insert_after(element)
    else:
        container.insert(0, element)


def swap(page, one, other):
    spot = page.new("<i></i>")
    one.replace_with(spot)
    other.replace_with(one)
    spot.replace_with(other)


def renumber(page):
    """Ids such as `remove-2` come from a loop's index, so they stay with the place."""
    for index, record in enumerate(page.marked("records")):
        change_ids(record, lambda old, index=index: re.sub(r"-\d$", f"-{index}", old))
