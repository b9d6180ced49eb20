"""Remembers where the parts of shortened replies lie in their spill files."""

import secrets
from dataclasses import dataclass
from pathlib import Path

_KEPT = 1000


@dataclass(frozen=True)
class LongResult:
    """Locates what one reply left out. The reply itself was part 1."""

    agent: str
    path: Path
    bounds: list[int]  # in bytes: where part 2 begins, and where each part ends
    from_page: bool

    @property
    def last_part(self) -> int:
        return len(self.bounds)

    def read(self, part: int) -> str:
        """Return a part from 2 on. Raises `OSError` if the file has been deleted."""
        start, end = self.bounds[part - 2 : part]
        with self.path.open("rb") as file:
            file.seek(start)
            return file.read(end - start).decode(errors="replace")


class LongResults:
    """Keeps the latest long results by id."""

    def __init__(self) -> None:
        self._by_id: dict[str, LongResult] = {}

    def add(self, result: LongResult) -> str:
        """Return a new id. It is random, since callers of one name may not read each other's."""
        id = f"m{secrets.token_hex(4)}"
        self._by_id[id] = result
        if len(self._by_id) > _KEPT:
            del self._by_id[next(iter(self._by_id))]
        return id

    def find(self, id: str, agent: str) -> LongResult | None:
        result = self._by_id.get(id)
        return result if result and result.agent == agent else None
