"""Defines the input of the tool `agent_browser_web_search`, and turns it into a command."""

from typing import Annotated

from pydantic import Field

from pilothouse.features.search import query as terms
from pilothouse.pipeline.modes import Row, as_flags
from pilothouse.pipeline.tool_input import WHOLE, Filled, Strict


class SearchInput(Strict):
    query: Filled
    provider: terms.ProviderName | None = None
    count: Annotated[int, Field(ge=1, le=terms.MAX_RESULTS), WHOLE] = terms.DEFAULT_COUNT
    offset: Annotated[int, Field(ge=0, le=terms.LAST_OFFSET), WHOLE] = 0
    country: Filled | None = Field(None, description="Two letters.")
    search_lang: Filled | None = None
    safesearch: terms.SafeSearch | None = None
    freshness: terms.Freshness | None = Field(None, description="Past day, week, month or year.")
    search_type: terms.SearchType | None = Field(None, description="Exa only.")
    reason: str | None = Field(None, description="Why, for the person watching.")


def search_row(search: SearchInput) -> Row:
    """Returns the `search` command that the tool's input stands for."""
    flags = as_flags(search.model_dump(exclude={"query"}, exclude_defaults=True))
    return ["search", *flags, "--", search.query]
