"""Adds web search to the hub."""

from pilothouse.features.search import verbs
from pilothouse.features.search.service import WebSearch
from pilothouse.pipeline.core import Core, Feature


class SearchFeature(Feature):
    verbs = (verbs,)

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        core.add_service(WebSearch(core.config))
