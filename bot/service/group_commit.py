"""Many small writes in one transaction, so that each does not wait for the disk by itself."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class GroupCommit(Generic[_Item, _Result]):
    def __init__(self, write: Callable[[Sequence[_Item]], _Result], wait_seconds: float) -> None:
        self._write, self._wait_seconds = write, wait_seconds
        self._open: tuple[list[_Item], asyncio.Task[_Result]] | None = None
        self._writing = asyncio.Lock()

    async def add(self, item: _Item) -> _Result:
        """Returns what the write did with the item's whole group."""
        if self._open is None:
            items: list[_Item] = []
            self._open = (items, asyncio.create_task(self._commit(items)))
        items, task = self._open
        items.append(item)
        return await asyncio.shield(task)

    async def _commit(self, items: list[_Item]) -> _Result:
        await asyncio.sleep(self._wait_seconds)
        async with self._writing:
            self._open = None
            return await asyncio.to_thread(self._write, items)
