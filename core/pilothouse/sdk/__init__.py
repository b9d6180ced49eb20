"""Drives Pilothouse from Python. `Client` is asynchronous, and `Client.sync()` blocks."""

from pilothouse.sdk.client import Client, Session, SyncClient, SyncSession
from pilothouse.sdk.results import (
    CallFailed,
    Intervention,
    Recording,
    Result,
    SessionInfo,
    Task,
    TaskError,
)

__all__ = [
    "CallFailed",
    "Client",
    "Intervention",
    "Recording",
    "Result",
    "Session",
    "SessionInfo",
    "SyncClient",
    "SyncSession",
    "Task",
    "TaskError",
]
