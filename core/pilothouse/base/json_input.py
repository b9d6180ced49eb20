"""JSON that an agent or a person wrote, read in one way. The CLI loads this, so it is light."""

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

DEEPEST = 64


class TooDeep(ValueError):
    def __init__(self) -> None:
        super().__init__(f"it nests over {DEEPEST} levels deep")


def parse_json(text: str | bytes) -> "Any":
    """Raises a `ValueError` that quotes nothing. No reply could carry NaN or Infinity."""
    try:
        value = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
        json.dumps(value, allow_nan=False)
    except RecursionError:
        raise TooDeep from None
    except ValueError as error:
        raise ValueError(f"it is not JSON ({error})") from None
    if nests_over(DEEPEST, value):
        raise TooDeep
    return value


def nests_over(levels: int, value: object) -> bool:
    """`[]` and `[1]` have one level."""
    holders = [value] if isinstance(value, dict | list) else []
    for _ in range(levels):
        if not holders:
            break
        holders = [
            member
            for holder in holders
            for member in (holder.values() if isinstance(holder, dict) else holder)
            if isinstance(member, (dict, list))
        ]
    return bool(holders)
