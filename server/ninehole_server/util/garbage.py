"""Tuning of the garbage collector, for a process that is Ninehole's own."""

import atexit
import gc


def delay_garbage_collection() -> None:
    """Imports make some 200,000 objects and next to no garbage, so collecting is wasted time."""
    gc.set_threshold(300_000, 5, 5)
    atexit.register(gc.freeze)  # Otherwise the collection at exit would visit every module.


def collect_garbage_rarely() -> None:
    """Call this once the imports are done. Play makes many objects and few cycles."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)
