"""Python's collector, tuned for a process that runs all day and makes objects in bursts."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def tune_gc() -> None:
    """Call once the imports are done, so that no collection walks them again."""
    gc.freeze()
    # A snapshot or a repaint would otherwise be interrupted by hundreds of collections. The older
    # generations are counted in these longer turns, so they must come round after fewer of them.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 1, 1)
