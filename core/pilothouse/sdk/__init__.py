"""The Python SDK. `Client` is asynchronous, and `Client.sync()` gives its blocking form."""

from pilothouse.sdk.blocking import SyncClient, SyncSession
from pilothouse.sdk.client import Client, Session
from pilothouse.sdk.results import CallFailed, Recording, Result, SessionInfo

__all__ = [
    "CallFailed",
    "Client",
    "Recording",
    "Result",
    "Session",
    "SessionInfo",
    "SyncClient",
    "SyncSession",
]
