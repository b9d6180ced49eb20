"""Finds agent-browser's daemons, from their files and the process table.

It never connects to a daemon. Any command resets a daemon's idle timer, even `get cdp-url` starts a
browser if it has none, and its stream carries passwords in clear.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path

import psutil

from pilothouse.base.origins import is_loopback
from pilothouse.base.text import encodable
from pilothouse.features.watching.folders import NAMESPACES


@dataclass(frozen=True)
class Chromium:
    """Identifies the browser that a daemon drives."""

    pid: int
    port: int  # for debugging
    borrowed: bool  # the daemon attached to it, so its other tabs are someone else's


@dataclass(frozen=True)
class Daemon:
    """Describes one running daemon, which serves one session."""

    pid: int
    name: str  # its session's name, prefixed with its namespace if it has one
    ports: frozenset[int]  # its own, such as its stream's
    browser: Chromium | None
    target: str  # the id of its active tab


def find_daemons(folders: list[Path]) -> list[Daemon]:
    """List the daemons that are running, oldest first.

    Their files outlast a crash, so each is checked against its process.
    """
    found = {}
    for name, pid_file in _pid_files(folders):
        with suppress(OSError, ValueError, OverflowError, psutil.Error):
            if daemon := _read_daemon(name, pid_file):
                found[daemon] = pid_file.stat().st_mtime
    return sorted(found, key=found.__getitem__)


def _pid_files(folders: list[Path]) -> Iterator[tuple[str, Path]]:
    for folder in folders:
        with suppress(OSError):
            for file in folder.glob("*.pid"):
                yield file.stem, file
            for file in folder.glob(f"{NAMESPACES}/*/run/*.pid"):
                yield f"{file.parent.parent.name}/{file.stem}", file


def _read_daemon(name: str, pid_file: Path) -> Daemon | None:
    process = psutil.Process(int(_read(pid_file)))
    # After a crash, the id may have gone to another process.
    served = {Path(str(each.laddr)).name for each in process.net_connections("unix")}
    if pid_file.with_suffix(".sock").name not in served:
        return None
    ports = _listening_ports(process)
    connections = frozenset(
        (each.laddr[1], each.raddr[1])
        for each in process.net_connections("tcp")
        if each.status == psutil.CONN_ESTABLISHED and each.laddr and each.raddr
        if is_loopback(each.raddr[0]) and each.laddr[1] not in ports
    )
    browser = _find_browser(process, connections) if connections else None
    return Daemon(process.pid, encodable(name), ports, browser, _target(pid_file))


@lru_cache(256)
def _find_browser(
    daemon: psutil.Process, connections: frozenset[tuple[int, int]]
) -> Chromium | None:
    """Find the browser whose debugging port the daemon is connected to.

    Each of `connections` is the daemon's own port and the other end's.
    """
    children, remote_ports = daemon.children(recursive=True), {port for _, port in connections}
    for process in chain(children, psutil.process_iter()):
        with suppress(psutil.Error):
            if "--remote-debugging-port" in " ".join(process.cmdline()):
                for port in remote_ports & _listening_ports(process):
                    return Chromium(process.pid, port, borrowed=process not in children)
    return None


def _listening_ports(process: psutil.Process) -> frozenset[int]:
    sockets = process.net_connections("tcp")
    return frozenset(s.laddr[1] for s in sockets if s.laddr and s.status == psutil.CONN_LISTEN)


def _target(pid_file: Path) -> str:
    with suppress(OSError, ValueError, LookupError, TypeError):
        return str(json.loads(_read(pid_file.with_suffix(".target")))["targetId"])
    return ""


def _read(file: Path) -> str:
    # Anyone can make a folder in /tmp, and a pipe would never be read to its end.
    if not file.is_file() or file.stat().st_uid != os.getuid():
        raise PermissionError(file)
    return file.read_text("utf-8")
