"""Checks a script before anyone is asked to approve it."""

import anyio

from pilothouse.base.failures import Category, Failure, invalid
from pilothouse.features.scripts import limits
from pilothouse.features.scripts.engine import start_engine

_COMPILE_SECONDS = 10


async def check_source(source: str) -> None:
    """Raise a `Failure` unless `source` is a function body within the limit. None of it runs."""
    check_size(source)
    with anyio.move_on_after(_COMPILE_SECONDS):
        async with start_engine(source, run=False, seconds=_COMPILE_SECONDS) as engine:
            await engine.receive()
            return
    raise Failure(Category.TIMEOUT, f"The script did not compile in {_COMPILE_SECONDS} s.")


def check_size(source: str) -> None:
    """Raise a `Failure` if `source` is blank or over the limit."""
    size = len(source.encode(errors="surrogatepass"))
    if size > limits.SOURCE_BYTES:
        raise invalid(
            f"The script is {size} bytes; the limit is {limits.SOURCE_BYTES} "
            f"({limits.SOURCE_BYTES // limits.KIB} KiB). Split it into several scripts."
        )
    if not source.removeprefix("\ufeff").strip():
        raise invalid("The script is blank.")
