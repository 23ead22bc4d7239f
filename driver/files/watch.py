"""Waits for inputs to be saved."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from threading import Event

from watchdog import events
from watchdog.observers import Observer

from ..middle.diagnostics import PexgraphError, unreadable
from ..options import Options
from .inputs import find_inputs

_QUIET = 0.15  # seconds after the last event, since an editor saves in several steps
_CHANGES: list[type[events.FileSystemEvent]] = [  # reading the inputs is an event too
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
]

_Stamps = dict[str, tuple[int, int, int] | None]


class _Alarm(events.FileSystemEventHandler):
    def __init__(self) -> None:
        self.rung = Event()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        self.rung.set()

    def wait(self) -> None:
        while not self.rung.wait(0.5):  # Windows lets no Ctrl-C into a wait
            pass
        while self.rung.wait(_QUIET):
            self.rung.clear()


class Watcher:
    """An event only wakes it. What counts is whether the files that a command would read have changed."""

    def __init__(self, inputs: Sequence[str], options: Options, output: str) -> None:
        self.inputs, self.options, self.output = inputs, options, output
        self._written: set[str] = set()

    def ignore(self, written: Iterable[os.PathLike[str]]) -> None:
        """So that output which lands among the inputs does not set off another build."""
        self._written.update(map(os.path.realpath, written))

    def changes(self) -> Iterator[None]:
        """Yields at once, and then after each change, also one made meanwhile. Raises PexgraphError."""
        alarm, observer, built = _Alarm(), Observer(), None
        observer.start()
        try:
            while True:
                observer.unschedule_all()
                for folder, is_deep in self._folders().items():
                    try:
                        observer.schedule(alarm, folder, recursive=is_deep, event_filter=_CHANGES)
                    except OSError as error:
                        raise PexgraphError(unreadable(folder, error)) from None
                stamps = self._stamps()
                if built is None or stamps != {path: built[path] for path in built.keys() - self._written}:
                    yield
                built = stamps
                alarm.wait()
        finally:
            observer.stop()
            observer.join()

    def _files(self) -> set[str]:
        found = find_inputs(self.inputs, self.options.encoding, excluded=self.output)
        named = [*self.inputs, *self.options.plugins, *filter(None, [self.options.bindings])]
        paths = [*(source.path for source in found.sources()), *(path for path in named if not os.path.isdir(path))]
        return set(map(os.path.realpath, paths)) - self._written

    def _folders(self) -> dict[str, bool]:
        """Each with whether to watch below it. A file is watched by its folder, since saving may replace it."""
        deep = [os.path.realpath(path) for path in self.inputs if os.path.isdir(path)]
        inside = tuple(os.path.join(folder, "") for folder in deep)
        flat = {os.path.dirname(path) for path in self._files() if not path.startswith(inside)}
        return dict.fromkeys(filter(os.path.isdir, flat), False) | dict.fromkeys(deep, True)

    def _stamps(self) -> _Stamps:
        stamps: _Stamps = dict.fromkeys(self._files())
        for path in stamps:
            with suppress(OSError):
                status = os.stat(path)
                stamps[path] = status.st_mtime_ns, status.st_size, status.st_ino
        return stamps
