"""Keeps numpy's matrix products on one thread.

On arrays this small, more threads gain nothing, and they spin on the cores that other bots need.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import RLock
from typing import Any

from threadpoolctl import ThreadpoolController

_LOCK = RLock()


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so Python's threads take turns to set it."""
    with _LOCK:
        blas = _blas()
        if any(library.num_threads != 1 for library in blas.lib_controllers):
            with blas.limit(limits=1):
                yield
            return
    yield


@cache
def _blas() -> Any:
    return ThreadpoolController().select(user_api="blas")
