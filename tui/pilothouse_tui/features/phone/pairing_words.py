"""Words each stage of a pairing, as paragraphs that fit beside the code in a small terminal."""

import time

from textual.content import Content

from pilothouse.protocol.phone import PairingInfo
from pilothouse_tui.shell.safe_text import safe_text
from pilothouse_tui.shell.status_text import MUTED, format_duration, one_line

_LONGEST_NAME = 60
_LOCAL_ONLY = "▲ Only this machine can open this address. A phone cannot reach it yet."
_TOO_SMALL = "▲ The QR code does not fit. Enlarge the terminal, or make its font smaller."
_COMPARE = (
    "Pair it only if your own phone shows these same digits. If it does not, someone else has used "
    "the code. A paired device can approve what agents ask."
)


def title(waiting_requests: int) -> Content:
    waiting = f"  ◆ {waiting_requests} waiting" if waiting_requests else ""
    return Content.assemble(("Pair a device", "bold $text-primary"), (waiting, "$text-warning"))


def scan() -> list[Content]:
    return [Content("Scan this with your phone's camera. Then confirm the phone here.")]


def url(address: str, code_fits: bool) -> list[Content]:
    return [
        Content.styled("" if code_fits else _TOO_SMALL, "$text-warning"),
        Content("Open this on your phone. Then confirm the phone here."),
        Content.styled(safe_text(address), "bold $text-accent"),
    ]


def limits(pairing: PairingInfo, local_only: bool) -> list[Content]:
    """Say for how long the code works, and from where."""
    return [
        Content.styled(f"It works once. {_time_left(pairing)}", MUTED),
        Content.styled(_LOCAL_ONLY if local_only else "", "$text-warning"),
    ]


def confirmation(pairing: PairingInfo) -> list[Content]:
    """Ask about the device that has used the code. Its name is its own claim, and is quoted."""
    name = Content.styled(one_line(pairing.device), "italic").truncate(_LONGEST_NAME, ellipsis=True)
    digits = one_line(f"{pairing.check[:3]} {pairing.check[3:]}")  # grouped as on the phone
    return [
        Content.assemble("A device has used the code. It calls itself\n“", name, "”"),
        Content.assemble("Digits  ", (f"  {digits}  ", "bold reverse")),
        Content(_COMPARE),
        Content.styled(_time_left(pairing), MUTED),
    ]


def no_code(why: str) -> list[Content]:
    """Say why there is no code. With no reason, the hub has yet to answer."""
    if not why:
        return [Content.styled("Asking the hub…", MUTED)]
    return [Content.styled(f"✕ {safe_text(why)}", "$text-error")]


def _time_left(pairing: PairingInfo) -> str:
    return f"{format_duration(max(pairing.expires_at - time.time(), 0))} left."
