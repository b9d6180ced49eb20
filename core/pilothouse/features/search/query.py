"""Defines a search query and its limits."""

from dataclasses import dataclass
from typing import Literal

ProviderName = Literal["auto", "exa", "brave"]
SafeSearch = Literal["off", "moderate", "strict"]
Freshness = Literal["pd", "pw", "pm", "py"]
SearchType = Literal["auto", "fast", "instant", "deep-lite", "deep", "deep-reasoning"]

DEFAULT_COUNT, MAX_RESULTS, LAST_OFFSET = 5, 10, 9
LONGEST_QUERY = 2000


@dataclass(frozen=True)
class SearchQuery:
    """Holds what is asked of a search provider."""

    query: str
    count: int = DEFAULT_COUNT
    offset: int = 0
    country: str | None = None
    search_lang: str | None = None
    safesearch: SafeSearch | None = None
    freshness: Freshness | None = None
    search_type: SearchType | None = None
