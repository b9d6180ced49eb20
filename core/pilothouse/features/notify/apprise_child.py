"""Checks one Apprise URL, and sends it a notice. It runs as a child process of `delivery.py`.

It reads a JSON job from standard input, and prints a JSON report. The report holds none of
Apprise's messages, since they quote topics and tokens.
"""

import json
import logging
import re
import signal
import smtplib
import socket
import ssl
import sys
from typing import Any

import apprise
from apprise.plugins.ntfy import NotifyNtfy

# How Apprise's plugins end a warning about a reply. ntfy adds two digits of its own.
_HTTP_STATUS = re.compile(r"error=([3-5]\d\d)\d*\.?$")
_CAUSES = (  # each is a kind of OSError, so that comes last
    (smtplib.SMTPException, "mail"),
    (ssl.SSLError, "tls"),
    (socket.gaierror, "host"),
    (TimeoutError, "timeout"),
    (OSError, "connection"),
)


class _CauseFinder(logging.Handler):
    """Finds out why sending failed, which Apprise tells only by logging."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.report: dict[str, Any] = {"cause": "unknown"}

    def emit(self, record: logging.LogRecord) -> None:
        errors, error = [], sys.exception()  # plugins log while they handle it
        while error:
            errors.append(error)
            error = error.__context__
        causes = (name for kind, name in _CAUSES if any(isinstance(e, kind) for e in errors))
        if status := _HTTP_STATUS.search(record.getMessage()):
            self.report = {"cause": "http", "status": int(status[1])}
        elif cause := next(causes, None):
            self.report = {"cause": cause}


def _run(url: str, notice: dict[str, Any] | None) -> dict[str, Any]:
    # With no storage path and no plugin paths, Apprise writes no files and loads only its own code.
    asset = apprise.AppriseAsset(
        app_id="Pilothouse",
        app_desc="Pilothouse",
        image_url_mask="",  # or a phone would fetch Apprise's icon from GitHub
        image_url_logo="",
    )
    sender = apprise.Apprise(asset=asset)
    if not sender.add(url):
        return {"cause": "url"}
    if len(sender) > 1:
        return {"cause": "several"}
    service = next(iter(sender))
    report = {"service": str(service.service_name)}
    return report | _send(sender, service, **notice) if notice else report


def _send(
    sender: apprise.Apprise, service: Any, title: str, lines: list[str], link: str | None
) -> dict[str, Any]:
    body_format = apprise.NotifyFormat.TEXT
    body = "\n".join([*lines, link] if link else lines)
    if service.resolve_format(body_format) == apprise.NotifyFormat.MARKDOWN:
        # Apprise's own conversion would put backslashes into the link. The lines hold no markup.
        body_format = apprise.NotifyFormat.MARKDOWN
        body = "\n\n".join([*lines, f"[Open in Pilothouse]({link})"] if link else lines)
    if isinstance(service, NotifyNtfy):
        service.click = service.click or link  # so that a tap on the notice opens it
    logging.getLogger("apprise").addHandler(finder := _CauseFinder())
    service.optional = False  # or `?optional=yes` would make a failure pass for a success
    return {} if sender.notify(body, title, body_format=body_format) else finder.report


if __name__ == "__main__":
    job = json.load(sys.stdin)
    signal.alarm(job["seconds"])  # ends it even if the hub has been killed
    print(f"\n{json.dumps(_run(job['url'], job['notice']))}")
