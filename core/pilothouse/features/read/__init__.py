"""Turns a URL or a rendered page into text for an agent. Only the verb touches a browser."""

from pilothouse.features.read.options import ReadOptions, ReadResult
from pilothouse.features.read.reader import read_html, read_url

__all__ = ["ReadOptions", "ReadResult", "read_html", "read_url"]
