"""Waiting, in async code."""

import contextlib
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream

T = TypeVar("T")


class Wakeup:
    """An event that can be set again after each wait."""

    def __init__(self) -> None:
        self._event = anyio.Event()

    def set(self) -> None:
        self._event.set()

    async def wait(self) -> None:
        await self._event.wait()
        self._event = anyio.Event()


async def first_of(*waits: Callable[[], Awaitable[object]]) -> None:
    async def then_stop(wait: Callable[[], Awaitable[object]]) -> None:
        await wait()
        tasks.cancel_scope.cancel()

    async with anyio.create_task_group() as tasks:
        for wait in waits:
            tasks.start_soon(then_stop, wait)


async def receive_all(stream: MemoryObjectReceiveStream[T], timeout: float) -> list[T]:
    """Wait up to `timeout` seconds for an item, and then take all that are there."""
    items = []
    with anyio.move_on_after(timeout):
        items.append(await stream.receive())
    with contextlib.suppress(anyio.WouldBlock):
        while True:
            items.append(stream.receive_nowait())
    return items
