"""Waits for inputs to be saved.

It looks at them again and again. The system's notices of change are lost when a folder is replaced, as a switch of
branches does, and do not follow links or come from every network folder.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence

from ..options import Options
from .disk import Stamp, stamp_of, walk
from .inputs import possible_inputs
from .media import is_asset

_PAUSE = 0.15  # seconds; a change counts once it has stood that long, since an editor saves in several steps
_IDLE_SHARE = 10  # times as long as a look has taken, so that a huge folder does not keep a core busy


class Watcher:
    def __init__(self, inputs: Sequence[str], options: Options, output: str) -> None:
        self._paths = [
            os.fspath(path) for path in (*inputs, *options.plugins, *options.languages, options.bindings) if path
        ]
        self._output = output
        self._assets = options.assets and os.fspath(options.assets)
        self._written: set[str] = set()

    def ignore(self, written: Iterable[os.PathLike[str]]) -> None:
        """So that output which lands among the inputs does not set off another build."""
        self._written.update(map(os.path.abspath, written))

    def changes(self) -> Iterator[None]:
        """Yields at once, and then after each change, also one that was made meanwhile."""
        built = last = self._stamps()
        yield
        while True:
            began = time.monotonic()
            stamps = self._stamps()
            is_changed = stamps != {path: built[path] for path in built.keys() - self._written}
            if is_changed and stamps == last:
                built = stamps
                yield
            else:
                time.sleep(_PAUSE if is_changed else max(_PAUSE, _IDLE_SHARE * (time.monotonic() - began)))
            last = stamps

    def _stamps(self) -> dict[str, Stamp]:
        paths = {os.path.abspath(path) for path in possible_inputs(self._paths, self._output)}
        if self._assets:
            paths.update(os.path.abspath(path) for path in walk(self._assets, None, []) if is_asset(path))
        return {path: stamp_of(path) for path in paths - self._written}
