"""Starts and stops the hub: its lock, its sockets, its background tasks and its signals."""

import fcntl
import logging
import os
import secrets
import signal
import socket
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

import anyio
import anyio.abc
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from pilothouse.base.atomic_write import register_drafts, write_private
from pilothouse.base.failures import Category, Failure, upstream_error
from pilothouse.base.gc_tuning import tune_gc
from pilothouse.base.home import Home
from pilothouse.base.http_server import HttpServer
from pilothouse.features.catalog import create_core
from pilothouse.hub.agent_api import agent_app
from pilothouse.hub.console_api import console_app
from pilothouse.hub.maintenance import run_maintenance
from pilothouse.hub.stop_request import answer_stop
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.dispatcher import Dispatcher
from pilothouse.redaction.link_keys import mask_link_keys

_LOCK_SECONDS = 15


class AlreadyRunning(Exception):
    """Says that another hub holds this home folder's lock."""


class _LogFormat(logging.Formatter):
    """Masks the keys of links in every log line."""

    def format(self, record: logging.LogRecord) -> str:
        return mask_link_keys(super().format(record))


def serve(home: Home, say: Callable[[str], None]) -> None:
    """Runs the hub until it is stopped. `say` is given the line that announces its start."""
    log = logging.StreamHandler()
    log.setFormatter(_LogFormat("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[log])
    home.prepare()
    try:
        _become_only_hub(home)
        register_drafts(Path(home.state_folder, "drafts"))
        tune_gc()
        anyio.run(_run, home, say)
    except (OSError, sqlite3.OperationalError) as error:
        raise upstream_error(
            f"The hub cannot use {home.state_folder}: {error}. "
            "If the disk is full, free some space."
        ) from None


def _become_only_hub(home: Home) -> None:
    """Takes the hub's lock and writes this process's id in it, or raises `AlreadyRunning`.

    The file is never closed, so the lock's release tells clients that the process has ended.
    """
    lock = os.open(home.hub_lock, os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + _LOCK_SECONDS
    while True:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            # A hub with no socket is starting or stopping; wait to see which.
            if os.path.exists(home.agent_socket) or time.monotonic() > deadline:
                pid = Path(home.hub_lock).read_text()
                raise AlreadyRunning(f"A hub is already running (pid {pid}).") from None
            time.sleep(0.05)
    os.ftruncate(lock, 0)
    os.write(lock, str(os.getpid()).encode())


def _listen(path: str) -> socket.socket:
    Path(path).unlink(missing_ok=True)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o600)
    listener.listen(256)
    return listener


async def _run(home: Home, say: Callable[[str], None]) -> None:
    core = create_core(home)
    dispatcher = Dispatcher(core)
    token = secrets.token_urlsafe(32)
    write_private(Path(home.operator_token), token.encode())

    async def on_stop(request: Request) -> Response:
        return await answer_stop(core, token, lambda: _stop(core, server, sockets), request)

    agents = agent_app(core, dispatcher, on_stop)
    operators = console_app(core, token)

    async def by_role(scope: Scope, receive: Receive, send: Send) -> None:
        app = operators if scope["server"][0] == home.operator_socket else agents
        await app(scope, receive, send)

    server = HttpServer(by_role, ws_ping_interval=None)
    sockets = [home.operator_socket, home.agent_socket]
    with core.config.watching():
        async with anyio.create_task_group() as group:
            await group.start(_stop_on_signal, core, server, sockets)
            group.start_soon(run_maintenance, core, dispatcher)
            for feature in core.features:
                group.start_soon(feature.run, dispatcher.dispatch)
            listeners = [_listen(path) for path in sockets]
            say(f"The hub is running (pid {os.getpid()}). Agents connect at {home.agent_socket}")
            try:
                await server.serve(listeners)
            finally:
                with anyio.CancelScope(shield=True):
                    await core.close()
                group.cancel_scope.cancel()


async def _stop_on_signal(
    core: Core, server: HttpServer, sockets: list[str], task_status: anyio.abc.TaskStatus[None]
) -> None:
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        task_status.started()
        async for number in signals:
            if not server.should_exit:
                summary = f"Stopped the hub by the signal {signal.Signals(number).name}"
                core.journal.add("control", "", "", summary, "ok")
            _stop(core, server, sockets)


def _stop(core: Core, server: HttpServer, sockets: list[str]) -> None:
    """Begins the shutdown: removes the sockets, stops the features and aborts running calls."""
    for path in sockets:
        Path(path).unlink(missing_ok=True)
    server.stop()
    core.stop()
    for session in core.sessions.all.values():
        for call in session.calls:
            call.interrupt(Failure(Category.ABORTED, "The hub was stopped."))
