"""Tuning of the garbage collector."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Imports and play make many objects and few cycles, so frequent searches only cost time."""
    gc.set_threshold(50_000, 5, 5)
    atexit.register(gc.freeze)  # Or the last search would walk every module.
