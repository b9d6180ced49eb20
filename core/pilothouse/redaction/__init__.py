"""Masks secrets in everything that leaves the hub. Internal state is never redacted."""

from pilothouse.redaction.redactor import Redactor
from pilothouse.redaction.secret_keys import is_secret_key
from pilothouse.redaction.session_secrets import PrivateValues
from pilothouse.redaction.spans import MASK
from pilothouse.redaction.web_storage import storage_value

__all__ = ["MASK", "PrivateValues", "Redactor", "is_secret_key", "storage_value"]
