"""Waits for a launched application to show a window."""

from collections.abc import Callable
from typing import Any

import anyio
import httpx

from pilothouse.base.failures import Category, Failure
from pilothouse.base.text import shorten
from pilothouse.features.electron.launch import Launch

_QUOTED_LINES = 5


def port_client() -> httpx.AsyncClient:
    """Make a client for a debugging port: plain HTTP on loopback, with no proxy or TLS."""
    return httpx.AsyncClient(trust_env=False, verify=False)


async def await_targets(
    launch: Launch, kind: str, milliseconds: int, mask: Callable[[str], str]
) -> list[dict[str, Any]]:
    """Return the app's targets of this kind, once it has one and a window to attach to.

    If the app exits or the time is up, the failure quotes the end of its output, through `mask`.
    """
    targets = None
    async with port_client() as client:
        with anyio.move_on_after(milliseconds / 1000):
            while not launch.ended:
                targets = await launch.targets(client)
                wanted = [each for each in targets or [] if kind in ("any", each["type"])]
                if wanted and any(each["type"] == "page" for each in targets or []):
                    return wanted
                await anyio.sleep(0.05)
    name, category = launch.app.name, Category.TIMEOUT
    if launch.ended:
        category = Category.UPSTREAM_ERROR
        cause = f"{name} exited with status {launch.exit_status} before it showed a window."
        if launch.exit_status == 0:
            cause += " It may be running already."
    elif targets is None:
        cause = f"{name} opened no debugging port in {milliseconds} ms."
    else:
        cause = (
            f"{name} showed no {'webview' if kind == 'webview' else 'window'} in {milliseconds} ms."
        )
    printed = [line for line in launch.output().splitlines() if line.strip()][-_QUOTED_LINES:]
    quoted = [
        f"  {shorten(mask(line), 300)}" for line in printed if "DevTools listening" not in line
    ]
    raise Failure(category, "\n".join([cause, "It printed:", *quoted]) if quoted else cause)
