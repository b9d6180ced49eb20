"""Adds `read` to the hub."""

from pilothouse.features.read import verbs
from pilothouse.pipeline.core import Feature


class ReadFeature(Feature):
    verbs = (verbs,)
