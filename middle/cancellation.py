"""Lets an editor stop a check whose text has changed since. Long passes call `checkpoint` as they go."""

from collections.abc import Callable
from contextvars import ContextVar
from threading import Event
from typing import TypeVar

T = TypeVar("T")

_cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)


class Cancelled(Exception):
    pass


def checkpoint() -> None:
    if (event := _cancelled.get()) and event.is_set():
        raise Cancelled


def run_unless(cancelled: Event, task: Callable[[], T]) -> T:
    """Raises Cancelled at the task's first checkpoint after another thread has set the event."""
    token = _cancelled.set(cancelled)
    try:
        return task()
    finally:
        _cancelled.reset(token)
