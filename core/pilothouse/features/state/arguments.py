"""Pieces of grammar that the state verbs have in common."""

from collections.abc import Callable
from typing import Any

from pilothouse.base.origins import EVERY
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgType
from pilothouse.pipeline.verbs.table import Requires, Values

SITE_URL = ArgType(arg_types.FETCH_URL.read)  # named, not requested
SESSIONLESS: dict[str, Any] = {"requires": Requires.NOTHING, "in_scripts": False}


def every_site(values: Values, page: str) -> str:
    return EVERY


def requiring(*flags: str) -> Callable[[Values], None]:
    def normalize(raw: Values) -> None:
        for flag in flags:
            if raw[flag.lstrip("-").replace("-", "_")] is None:
                raise ValueError(f"{flag} is missing")

    return normalize
