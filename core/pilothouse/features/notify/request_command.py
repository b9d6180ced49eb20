"""Runs the user's command for each new request, whether or not a console is open."""

import json
import os
import signal
import subprocess
import tempfile
from contextlib import suppress

import anyio

from pilothouse.base.text import iso_time, shorten
from pilothouse.config.settings import NotificationSettings
from pilothouse.features.notify.notice_links import NoticeLinks
from pilothouse.pipeline.core import Core
from pilothouse.sessions.requests import OperatorRequest

FORMAT = 1
_MAX_RUNNING = 4
_MAX_TEXT_LENGTH = 2000


class RequestCommand:
    """Watches for new requests, and runs the command for each, a few at a time."""

    def __init__(self, core: Core, links: NoticeLinks) -> None:
        self._core = core
        self._links = links
        self._running = 0

    async def run(self) -> None:
        pending = self._core.requests.pending
        known: set[str] = set()
        async with anyio.create_task_group() as group:
            while await self._core.changes.wait_until(lambda: pending.keys() != known):
                settings = self._core.config.settings.notifications
                for id, request in pending.items():
                    if settings.command and id not in known:
                        group.start_soon(self._announce, request, settings)
                known.clear()
                known.update(pending)

    async def _announce(self, request: OperatorRequest, settings: NotificationSettings) -> None:
        """Runs the command for one request, and journals any failure."""
        await self._core.changes.wait_until(
            lambda: self._running < _MAX_RUNNING or not request.pending
        )
        if self._running >= _MAX_RUNNING:
            return  # or an agent that asks and withdraws could queue commands without end
        self._running += 1
        argv = _argv(settings.command, self._core.home.config_folder)
        details = _details(request, self._links.link(request.info.id))
        try:
            problem = await _run(argv, details, settings.command_seconds)
        except OSError as error:
            problem = f"{argv[0]} cannot be run: {error.strerror}"
        except UnicodeEncodeError:
            problem = "The command has letters that the hub's locale lacks. Use a UTF-8 one."
        finally:
            self._running -= 1
            self._core.changes.notify()
        if problem:
            info, summary = request.info, "The notification command failed"
            detail = _masked(request, problem)
            self._core.journal.add(
                "control", info.agent, info.session, summary, "failed", detail=detail
            )


def _argv(command: list[str], config_folder: str) -> list[str]:
    """Expands `~/`, and resolves a program's relative path from the config folder."""
    program, *arguments = (os.path.expanduser(w) if w.startswith("~/") else w for w in command)
    return [os.path.join(config_folder, program) if "/" in program else program, *arguments]


def _masked(request: OperatorRequest, text: str) -> str:
    # Cut wide first, so that a huge text costs little and the last cut splits no secret.
    return shorten(request.redactor.text(text[: _MAX_TEXT_LENGTH * 5]), _MAX_TEXT_LENGTH)


def _details(request: OperatorRequest, link: str | None) -> bytes:
    """Returns the masked JSON that the command reads from its standard input."""
    info = request.info
    details = {
        "format": FORMAT,
        "id": info.id,
        "kind": info.kind,
        "agent": info.agent,
        "session": info.session,
        "title": _masked(request, info.title),
        "body": _masked(request, info.body),
        "needs": [_masked(request, permission) for permission in info.needs],
        "choices": [_masked(request, choice) for choice in info.choices],
        "pageTitle": _masked(request, info.page_title),
        "pageUrl": _masked(request, info.page_url),
        "expiresAt": iso_time(info.expires_at),
        "link": link,
    }
    return json.dumps(details).encode() + b"\n"


async def _run(argv: list[str], details: bytes, seconds: float) -> str | None:
    """Runs the command, and says what went wrong, if anything did."""
    # Files and not pipes, since a child that the command leaves behind would keep a pipe open.
    with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stderr:
        stdin.write(details)
        stdin.seek(0)
        async with await anyio.open_process(
            argv,
            stdin=stdin,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            cwd="/",
            start_new_session=True,
        ) as process:
            try:
                with anyio.fail_after(seconds):
                    status = await process.wait()
            except TimeoutError:
                return f"{argv[0]} did not end in {seconds:g} s, and was killed."
            finally:
                if process.returncode is None:
                    with suppress(ProcessLookupError):
                        os.killpg(process.pid, signal.SIGKILL)
        if status == 0:
            return None
        stderr.seek(max(stderr.seek(0, os.SEEK_END) - _MAX_TEXT_LENGTH * 5, 0))
        last_line = stderr.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"{argv[0]} ended with status {status}. {last_line}".strip()
