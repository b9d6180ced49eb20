"""The hub's life: its lock, its sockets, its housekeeping and its end."""

import fcntl
import logging
import os
import secrets
import signal
import socket
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anyio
import anyio.abc
import uvicorn
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from pilothouse.base.atomic_write import register_drafts, write_private
from pilothouse.base.failures import Category, Failure, upstream_error
from pilothouse.base.gc_tuning import tune_gc
from pilothouse.base.home import Home
from pilothouse.features import catalog  # noqa: F401
from pilothouse.features.links.web_app import web_app
from pilothouse.features.notify.request_command import RequestCommand
from pilothouse.features.tasks.worker import serve_tasks
from pilothouse.hub.agent_api import agent_app
from pilothouse.hub.console_api import console_app
from pilothouse.hub.frames import TabViews
from pilothouse.hub.maintenance import run_maintenance
from pilothouse.hub.stop_request import answer_stop
from pilothouse.pipeline.core import Core
from pilothouse.pipeline.dispatcher import Dispatcher
from pilothouse.redaction.link_keys import mask_link_keys

_LOCK_SECONDS = 15
_PING_SECONDS = 10
_LARGEST_MESSAGE = 256 * 1024 * 1024  # a CDP client sends whole files


class AlreadyRunning(Exception):
    pass


class _LogFormat(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return mask_link_keys(super().format(record))


class _Server(uvicorn.Server):
    def __init__(self, app: ASGIApp, **options: Any) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                lifespan="off",
                log_config=None,
                access_log=False,
                ws="websockets-sansio",
                ws_per_message_deflate=False,
                timeout_graceful_shutdown=3,
                **options,
            )
        )

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # `_stop_on_signal` has them


def serve(home: Home, say: Callable[[str], None]) -> None:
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
    """The lock's file names this process, and is never closed: its release means the end."""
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
    core = Core(home)
    dispatcher = Dispatcher(core)
    token = secrets.token_urlsafe(32)
    write_private(Path(home.operator_token), token.encode())

    async def on_stop(request: Request) -> Response:
        return await answer_stop(core, token, lambda: _stop(core, server, sockets), request)

    agents = agent_app(core, dispatcher, lambda: server.should_exit, on_stop)
    tab_views = TabViews()
    operators = console_app(core, tab_views, token)

    async def by_role(scope: Scope, receive: Receive, send: Send) -> None:
        door = operators if scope["server"][0] == home.operator_socket else agents
        await door(scope, receive, send)

    server = _Server(by_role, ws_ping_interval=None)
    sockets = [home.operator_socket, home.agent_socket]
    with core.config.watching():
        async with anyio.create_task_group() as group:
            await group.start(_stop_on_signal, core, server, sockets)
            group.start_soon(run_maintenance, core, dispatcher)
            group.start_soon(serve_tasks, core, dispatcher)
            group.start_soon(RequestCommand(core).run)
            listeners = [_listen(path) for path in sockets]
            say(f"The hub is running (pid {os.getpid()}). Agents connect at {home.agent_socket}")
            try:
                async with anyio.create_task_group() as serving:
                    serving.start_soon(_serve_links, core, tab_views, server)
                    serving.start_soon(_watch_others, core, server)
                    await server.serve(listeners)
            finally:
                with anyio.CancelScope(shield=True):
                    await core.close()
                group.cancel_scope.cancel()


async def _watch_others(core: Core, main: _Server) -> None:
    async with anyio.create_task_group() as group:
        group.start_soon(core.watched.run)
        await core.changes.wait_until(lambda: main.should_exit)
        group.cancel_scope.cancel()


async def _serve_links(core: Core, tab_views: TabViews, main: _Server) -> None:
    """The TCP port is open from the first link that is asked for until the hub stops."""
    address = core.links.address
    await core.changes.wait_until(lambda: address.listener or main.should_exit)
    if not address.listener:
        return
    web = _Server(
        web_app(core, tab_views),
        # Pings notice a phone that has lost its network, which closes nothing.
        ws_ping_interval=_PING_SECONDS,
        ws_ping_timeout=2 * _PING_SECONDS,
        ws_max_size=_LARGEST_MESSAGE,
        proxy_headers=False,
        server_header=False,
    )
    async with anyio.create_task_group() as group:
        group.start_soon(web.serve, [address.listener])
        await core.changes.wait_until(lambda: main.should_exit)
        web.should_exit = True


async def _stop_on_signal(
    core: Core, server: _Server, sockets: list[str], task_status: anyio.abc.TaskStatus[None]
) -> None:
    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        task_status.started()
        async for number in signals:
            if not server.should_exit:
                summary = f"Stopped the hub by the signal {signal.Signals(number).name}"
                core.journal.add("control", "", "", summary, "ok")
            _stop(core, server, sockets)


def _stop(core: Core, server: _Server, sockets: list[str]) -> None:
    for path in sockets:
        Path(path).unlink(missing_ok=True)
    server.should_exit = True
    core.tasks.stop_all()
    for session in core.sessions.all.values():
        for call in session.calls:
            call.interrupt(Failure(Category.ABORTED, "The hub was stopped."))
    core.changes.notify()
