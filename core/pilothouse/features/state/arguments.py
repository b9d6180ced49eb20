"""Defines the argument types and verb traits that the state verbs share."""

from collections.abc import Callable
from typing import Any

from pilothouse.base.origins import EVERY_ORIGIN
from pilothouse.pipeline.verbs import arg_types
from pilothouse.pipeline.verbs.arg_types import ArgType
from pilothouse.pipeline.verbs.table import Requires, Values

SITE_URL = ArgType(arg_types.FETCH_URL.read)  # it is not fetched, so it needs no permission
SESSIONLESS: dict[str, Any] = {"requires": Requires.NOTHING, "in_scripts": False}


def every_site(values: Values, page: str) -> str:
    """Serves as the `Verb.origin` of a verb whose effect falls on all sites."""
    return EVERY_ORIGIN


def requiring(*flags: str) -> Callable[[Values], None]:
    """Returns a `Verb.normalize` that fails if one of these flags is missing."""

    def normalize(raw: Values) -> None:
        for flag in flags:
            if raw[flag.lstrip("-").replace("-", "_")] is None:
                raise ValueError(f"{flag} is missing")

    return normalize
