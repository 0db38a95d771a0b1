"""Keeps numpy's matrix products on one thread.

On arrays this small, more threads gain nothing, and they spin on the cores that other bots need.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController


@contextmanager
def one_thread() -> Iterator[None]:
    """Unlike `threadpool_limits`, it cannot leave the limit in force when two threads overlap."""
    counts = [(library, library.get_num_threads() or 1) for library in _libraries()]
    limited = [(library, count) for library, count in counts if count > 1]
    try:
        for library, _ in limited:
            library.set_num_threads(1)
        yield
    finally:
        for library, count in limited:
            library.set_num_threads(count)


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
