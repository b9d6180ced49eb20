"""Tunes the garbage collector for a process that runs all day and makes objects in bursts."""

import asyncio
import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def tune_gc() -> None:
    """Make collections rarer, and exempt the objects that exist now from them.

    Call it once the imports are done, so that no collection walks the modules again.
    """
    gc.freeze()
    gc.enable()  # a command that starts a server turns it off for the imports
    # A snapshot or a repaint would otherwise be interrupted by hundreds of collections. The older
    # generations' thresholds count these rarer collections, so they are lowered to match.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 1, 1)


def postpone_gc(seconds: float) -> None:
    """Holds collections back for a while, so that they come after a reply that makes many objects.

    A second call does not lengthen the wait.
    """
    if gc.isenabled():
        gc.disable()
        asyncio.get_running_loop().call_later(seconds, gc.enable)
