"""The corpus of Django's admin pages: learned on the older version, asked for on the newer."""

import random
import tomllib
from itertools import cycle
from pathlib import Path

from .case import ALONE_SHARE, Case, Version, is_gone, selector_kinds

OLD, NEW = "4.2.30", "5.2.20"
# These shift the rows around a target, and take no target away.
SHIFTS = ("", "more", "drop:library.Chapter:1 drop:library.Book:1")


def cases(seed, count):
    pages = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    targets = [(path, target) for path, targets in pages.items() for target in targets]
    rng = random.Random(f"{seed} admin")
    surviving = cycle(rng.sample(targets, len(targets)))
    removable = [each for each in rng.sample(targets, len(targets)) if "gone" in each[1]]
    gone = cycle(removable)
    return [_case(rng, n, *next(gone if is_gone(n) else surviving)) for n in range(count)]


def _case(rng, number, path, target):
    scene = rng.choice(target["gone"] if is_gone(number) else SHIFTS)
    css = target["is"]
    return Case(
        id=f"d{number}",
        path=path,
        about=css,
        changes=(f"Django {OLD} to {NEW}", *scene.split()),
        action=target["do"],
        value=target.get("value"),
        # Most of Django's ids and classes survive, which would leave little to heal.
        kinds=selector_kinds(rng, ("position", "xpath") if rng.random() < 0.6 else ()),
        alone=rng.random() < ALONE_SHARE,
        old=Version((OLD, ""), css),
        new=Version((NEW, scene), css, present=not is_gone(number)),
    )
