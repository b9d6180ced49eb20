"""Adds source lookups to the hub."""

from pilothouse.features.sources import verbs
from pilothouse.pipeline.core import Feature


class SourcesFeature(Feature):
    verbs = (verbs,)
