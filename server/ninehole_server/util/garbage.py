"""Tuning of the garbage collector."""

import atexit
import gc


def collect_garbage_rarely() -> None:
    """Imports and play make many objects and few cycles, so frequent collections waste time."""
    gc.set_threshold(50_000, 5, 5)
    atexit.register(gc.freeze)  # Otherwise the collection at exit would visit every module.
