"""Parses JSON that an agent or a person wrote. The CLI loads this, so it imports little."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAX_DEPTH = 64


class TooDeep(ValueError):
    """Raised for JSON that nests over `MAX_DEPTH` levels."""

    def __init__(self) -> None:
        super().__init__(f"it nests over {MAX_DEPTH} levels deep")


def parse_json(text: str | bytes) -> "Any":
    """Parse JSON, or raise a `ValueError` that quotes none of it.

    NaN and Infinity are refused, because no reply could carry them.
    """
    try:
        value = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
        json.dumps(value, allow_nan=False)
    except RecursionError:
        raise TooDeep from None
    except ValueError as error:
        raise ValueError(f"it is not JSON ({error})") from None
    if nests_over(MAX_DEPTH, value):
        raise TooDeep
    return value


def nests_over(levels: int, value: object) -> bool:
    """Whether `value` nests deeper than `levels`. `[]` and `[1]` have one level."""
    containers = [value] if isinstance(value, dict | list) else []
    for _ in range(levels):
        if not containers:
            break
        containers = [
            member
            for container in containers
            for member in (container.values() if isinstance(container, dict) else container)
            if isinstance(member, (dict, list))
        ]
    return bool(containers)
