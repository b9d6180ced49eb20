"""Sends a notice to one service, and puts any failure into our own words.

Apprise runs in a child process, since it is slow to import and a service can make it hang.
"""

import json
import subprocess
import sys
from dataclasses import asdict, dataclass

import anyio

from pilothouse.base.failures import Failure
from pilothouse.config.api_keys import read_key
from pilothouse.features.notify.notice_text import NoticeText

_SECONDS = 30
_CHILD = (sys.executable, "-P", "-m", "pilothouse.features.notify.apprise_child")
_PROBLEMS = {
    "url": "Apprise does not understand the URL. Compare it with Apprise's page on that service.",
    "several": "The entry holds several URLs. Put each in quotes of its own.",
    "host": "Its host was not found. Check the URL's host, and the network.",
    "connection": "Could not connect. Check the URL's host and port, and the network.",
    "tls": "The TLS connection failed. Check the URL's scheme, and the service's certificate.",
    "timeout": "It timed out. Check that the service is up.",
    "mail": "The mail server refused it. Check the URL's user, password and addresses.",
    "unknown": "Apprise could not send it. Check the URL's token and recipients.",
}
_HTTP_ADVICE = {
    401: "Check the URL's token or password.",
    403: "Check the URL's token or password.",
    429: "It has had too many messages; try later.",
}


@dataclass(frozen=True)
class DeliveryReport:
    """Says how a check or a notice has fared, with nothing of the URL in it."""

    service: str = ""  # such as "ntfy"; empty if that is not known
    problem: str | None = None


async def deliver(source: str, notice: NoticeText | None) -> DeliveryReport:
    """Sends a notice to an entry of `urls`. Without one, it only checks the URL."""
    try:
        url = await read_key(source, "urls") if source.startswith(("$", "!")) else source
    except (Failure, OSError, ValueError):
        return DeliveryReport(
            problem="Its variable holds no URL. Set it, and start the hub from there."
            if source.startswith("$")
            else "Its command failed or printed no URL. Try it in a shell."
        )
    job = {"url": url, "notice": asdict(notice) if notice else None, "seconds": _SECONDS + 5}
    try:
        with anyio.fail_after(_SECONDS):
            child = await anyio.run_process(
                _CHILD,
                input=json.dumps(job).encode(),  # any user can read a process's arguments
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        report = json.loads(child.stdout.rstrip().rpartition(b"\n")[2])
    except TimeoutError:
        return DeliveryReport(problem=_PROBLEMS["timeout"])
    except (OSError, ValueError, subprocess.CalledProcessError, anyio.BrokenResourceError):
        return DeliveryReport(problem="Apprise could not be run, or it crashed on this URL.")
    cause = report.get("cause")
    problem = _http_problem(report["status"]) if cause == "http" else _PROBLEMS.get(cause)
    return DeliveryReport(report.get("service", ""), problem)


def _http_problem(status: int) -> str:
    usual = "Check that the service is up." if status >= 500 else "Check the URL."
    return f"It answered with HTTP {status}. {_HTTP_ADVICE.get(status, usual)}"
