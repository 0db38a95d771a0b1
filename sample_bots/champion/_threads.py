"""Keeps numpy's matrix products on one thread.

On arrays this small, more threads gain nothing, and they spin on the cores that other bots need.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock
from typing import Any

from threadpoolctl import ThreadpoolController

_LOCK = Lock()
_LIMIT = ExitStack()
_users = 0


@contextmanager
def one_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last of Python's threads to leave lifts it."""
    global _users
    with _LOCK:
        for library in _libraries():  # Several times quicker than `threadpool_limits`.
            if (count := library.num_threads or 1) > 1:
                _LIMIT.callback(library.set_num_threads, count)
                library.set_num_threads(1)
        _users += 1
    try:
        yield
    finally:
        with _LOCK:
            _users -= 1
            if not _users:
                _LIMIT.close()


@cache
def _libraries() -> list[Any]:
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)
