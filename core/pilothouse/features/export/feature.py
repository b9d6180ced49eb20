"""Lets a console export the timeline."""

from pilothouse.pipeline.core import Feature


class ExportFeature(Feature):
    pass
