"""Masks secrets in everything that leaves the hub. Internal state is never redacted."""

from pilothouse.redaction.keys import is_secret_key
from pilothouse.redaction.masks import MASK
from pilothouse.redaction.private import PrivateValues
from pilothouse.redaction.redactor import Redactor
from pilothouse.redaction.storage import storage_value

__all__ = ["MASK", "PrivateValues", "Redactor", "is_secret_key", "storage_value"]
