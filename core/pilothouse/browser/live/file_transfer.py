"""Receives the files that a person has picked on their own device, and keeps them in memory only.

They come in parts, so that pings and keys need not wait behind them on a slow connection.
"""

import re

from playwright.async_api import FilePayload

from pilothouse.browser.live.helm_chooser import HelmChooser
from pilothouse.protocol import orders

_LONGEST_NAME = 255


class FileTransfer:
    """Collects the bytes of the latest offer of files."""

    def __init__(self) -> None:
        self._offer: orders.OfferFiles | None = None
        self._received = bytearray()

    def receive(
        self, chooser: HelmChooser, order: orders.OfferFiles | orders.FilePart
    ) -> tuple[str, list[FilePayload]] | None:
        """Takes an offer or its next part. Returns the chooser's id and the files, once whole."""
        offer, received = self._offer, self._received
        self._offer, self._received = None, bytearray()  # so that a refusal ends the transfer
        if isinstance(order, orders.OfferFiles):
            _check_limits(order.files)
            chooser.check(order.chooser, [(each.name, each.type) for each in order.files])
            offer, received = order, bytearray()
        elif offer:
            chooser.require(offer.chooser)
            received += order.data
        else:
            raise ValueError("No files are being sent.")
        missing = sum(each.size for each in offer.files) - len(received)
        if missing < 0:
            raise ValueError("The files were larger than they were said to be.")
        if missing:
            self._offer, self._received = offer, received
            return None
        return offer.chooser, _split(offer.files, received)


def _check_limits(files: list[orders.OfferedFile]) -> None:
    if not 1 <= len(files) <= orders.MAX_FILES:
        raise ValueError(f"Choose from 1 to {orders.MAX_FILES} files.")
    if sum(each.size for each in files) > orders.MAX_FILE_MEGABYTES * 1_000_000:
        raise ValueError(f"Nothing was sent: the limit is {orders.MAX_FILE_MEGABYTES} MB in all.")
    # A name is only a label here, but the page's own server may take it for a path.
    if any(not re.fullmatch(rf"[^/\\\x00]{{1,{_LONGEST_NAME}}}", each.name) for each in files):
        raise ValueError(
            f"A file's name must have 1 to {_LONGEST_NAME} characters, and no slash or backslash."
        )


def _split(files: list[orders.OfferedFile], received: bytearray) -> list[FilePayload]:
    payloads, start = [], 0
    for each in files:
        content = bytes(received[start : start + each.size])
        payloads.append(FilePayload(name=each.name, mimeType=each.type, buffer=content))
        start += each.size
    return payloads
