"""The Python SDK. `Client` is asynchronous, and `Client.sync()` gives its blocking form."""

from pilothouse.sdk.blocking import SyncClient, SyncSession
from pilothouse.sdk.client import Client, Session
from pilothouse.sdk.results import CallFailed, Recording, Result, SessionInfo
from pilothouse.sdk.tasks import Intervention, Task, TaskError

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
