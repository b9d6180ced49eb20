"""Adds the commands about Pilothouse itself to the hub."""

from pilothouse.features.about import verbs
from pilothouse.pipeline.core import Feature


class AboutFeature(Feature):
    verbs = (verbs,)
