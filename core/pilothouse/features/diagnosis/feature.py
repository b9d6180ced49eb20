"""Adds the commands that examine a page to the hub."""

from pilothouse.features.diagnosis import (
    accessibility,
    console,
    diffs,
    har,
    qa_check,
    react,
    requests,
    routes,
    tracing,
    vitals,
    webmcp,
)
from pilothouse.pipeline.core import Feature


class DiagnosisFeature(Feature):
    verbs = (
        tracing,
        diffs,
        console,
        requests,
        routes,
        har,
        qa_check,
        vitals,
        accessibility,
        react,
        webmcp,
    )
