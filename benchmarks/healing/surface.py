"""Mutations of wording and of attributes. Each returns False if it does not apply."""

import re

from . import edits
from .page import unit


def reword(page, rng):
    """The target's wording changes, along with that of some other controls."""
    if not page.wordings("says"):
        return False
    for key in page.controls:
        says = page.wordings("says", key)
        if says and (key == page.key or rng.random() < 0.3):
            new = rng.choice(says[1:])
            for control in page.group(key):
                edits.reword(control, says[0], new)
    return True


def restyle_words(page, rng):
    """A new house style for capitals or punctuation."""
    if not page.wordings("says"):
        return False
    punctuate = rng.random() < 0.5
    for key, described in page.controls.items():
        for old in page.wordings("says", key)[:1]:
            mark = ":" if described["do"] in ("fill", "select") else "…"
            new = old.rstrip("?") + mark if punctuate else old.upper()
            for control in page.group(key):
                edits.reword(control, old, new)
    return True


def labels_to_placeholders(page, rng):
    if page.control["do"] != "fill" or not unit(page.target).select("label[for]"):
        return False
    for label in page.soup.select("label[for]"):
        field = page.soup.find(id=label["for"])
        if field.name != "select" and field.get("type") != "checkbox":
            field["placeholder"] = label.extract().get_text()
    return True


def rename_ids(page, rng):
    ids = [each["id"] for each in page.soup.select("[id]")]
    readable = rng.random() < 0.5
    names = {old: f"ui_{old.replace('-', '_')}" if readable else edits.token(rng) for old in ids}
    edits.change_ids(page.soup.body, names.__getitem__)


def drop_ids(page, rng):
    """An id that a label needs is generated instead."""
    needed = {each[name] for name in edits.ID_HOLDERS[1:] for each in page.soup.select(f"[{name}]")}
    for element in page.soup.select("[id]"):
        if element["id"] not in needed:
            del element["id"]
    names = {each["id"]: f":r{n}:" for n, each in enumerate(page.soup.select("[id]"))}
    edits.change_ids(page.soup.body, names.__getitem__)


def rename_classes(page, rng):
    names = {}

    def renamed(old):
        return names.setdefault(old, f"css-{edits.token(rng)}")

    for element in page.soup.select("[class]"):
        element["class"] = [renamed(each) for each in element["class"]]
    if style := page.soup.style:
        style.string = re.sub(r"\.([a-z][\w-]*)", lambda m: f".{renamed(m[1])}", style.string)


def drop_classes(page, rng):
    """Classes that the page's styles need are kept."""
    styled = re.findall(r"\.([a-z][\w-]*)", page.soup.style.string) if page.soup.style else []
    for element in page.soup.select("[class]"):
        element["class"] = [each for each in element["class"] if each in styled]
        if not element["class"]:
            del element["class"]


def new_back_end(page, rng):
    """Field names, addresses and test ids change."""
    for element in page.soup.body.find_all():
        del element["data-testid"]
        if element.has_attr("name"):
            element["name"] = f"data.{edits.slug(element['name'])}"
        if element.name == "a" and element["href"].startswith("/"):
            element["href"] = f"/app{element['href']}"
