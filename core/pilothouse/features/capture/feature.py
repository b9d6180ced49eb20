"""Adds the commands that take pictures of a page to the hub."""

from pilothouse.features.capture import oneshot, verbs
from pilothouse.pipeline.core import Feature


class CaptureFeature(Feature):
    verbs = (verbs, oneshot)
