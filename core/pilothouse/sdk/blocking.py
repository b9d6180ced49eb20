"""The SDK's blocking form: the same client, on an event loop in a thread of its own."""

import inspect
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    ExitStack,
    contextmanager,
)
from functools import partial, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from anyio.from_thread import BlockingPortal, start_blocking_portal
from anyio.to_thread import run_sync

from pilothouse.sdk.browser import Browser
from pilothouse.sdk.client import Client, Session
from pilothouse.sdk.results import SessionInfo

P = ParamSpec("P")
R = TypeVar("R")


def _wait(portal: BlockingPortal, work: Callable[[], Coroutine[Any, Any, R]]) -> R:
    future: Future[R] = portal.start_task_soon(work)
    try:
        return future.result()
    finally:
        future.cancel()  # after Ctrl+C, the work would go on in the other thread


def _waited(
    method: Callable[Concatenate[Any, P], Coroutine[Any, Any, R]],
) -> Callable[Concatenate["_SyncBrowser", P], R]:
    @wraps(method)
    def wait(self: "_SyncBrowser", /, *args: P.args, **keywords: P.kwargs) -> R:
        bound = getattr(self._inner, method.__name__)  # by name, since a fake may override it
        result: R = _wait(self._portal, partial(bound, *args, **keywords))
        return result

    return wait


def _entered(
    method: Callable[Concatenate[Any, P], AbstractAsyncContextManager[Session]],
) -> Callable[Concatenate["_SyncBrowser", P], AbstractContextManager["SyncSession"]]:
    @contextmanager
    @wraps(method)
    def enter(self: "_SyncBrowser", /, *args: P.args, **keywords: P.kwargs) -> Iterator[Any]:
        manager = getattr(self._inner, method.__name__)(*args, **keywords)
        session = _wait(self._portal, manager.__aenter__)
        with ExitStack() as stack:
            stack.push(lambda *error: _wait(self._portal, partial(manager.__aexit__, *error)))
            yield SyncSession(self._portal, session)

    return enter


class _SyncBrowser:
    def __init__(self, portal: BlockingPortal, inner: Any) -> None:
        self._portal = portal
        self._inner = inner

    call = _waited(Browser.call)
    run = _waited(Browser.run)
    script = _waited(Browser.script)
    handoff = _waited(Browser.handoff)
    ask = _waited(Browser.ask)
    start_recording = _waited(Browser.start_recording)
    stop_recording = _waited(Browser.stop_recording)
    start_task = _waited(Browser.start_task)
    get_task = _waited(Browser.get_task)
    wait_task = _waited(Browser.wait_task)
    list_tasks = _waited(Browser.list_tasks)
    pause_task = _waited(Browser.pause_task)
    resume_task = _waited(Browser.resume_task)
    cancel_task = _waited(Browser.cancel_task)
    task_interventions = _waited(Browser.task_interventions)
    respond_to_task = _waited(Browser.respond_to_task)


class SyncSession(_SyncBrowser):
    _inner: Session

    @property
    def info(self) -> SessionInfo:
        return self._inner.info

    @property
    def receipt(self) -> dict[str, Any] | None:
        return self._inner.receipt


class SyncClient(_SyncBrowser):
    session = _entered(Client.session)
    recordings = _waited(Client.recordings)
    fetch_recording = _waited(Client.fetch_recording)


@contextmanager
def blocking(client: Client) -> Iterator[SyncClient]:
    if (hook := client._before_execute) and not inspect.iscoroutinefunction(hook):
        # Off the loop's thread, so that it may block, and call this client.
        client._before_execute = lambda each: run_sync(hook, each, abandon_on_cancel=True)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield SyncClient(portal, client)
