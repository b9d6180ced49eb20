"""Adds `eval`, `script` and `batch` to the hub."""

from pilothouse.features.scripts import verbs
from pilothouse.pipeline.core import Feature


class ScriptsFeature(Feature):
    verbs = (verbs,)
