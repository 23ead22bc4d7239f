"""Runs Graphviz in child processes, since a call into it cannot be interrupted and may crash."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from multiprocessing.util import Finalize
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar, cast

from ....middle.diagnostics import refusal

T = TypeVar("T")

SECONDS = 15.0  # for one diagram


class Places(NamedTuple):
    """A layout, in Graphviz's attributes. One that is not set is ""."""

    bounds: str
    nodes: dict[str, str]  # `pos`, by name
    edges: dict[str, tuple[str, str, str, str]]  # the tail, the head, `pos` and `lp`, by `id`


class _Child:
    def __init__(self) -> None:
        # Not multiprocessing, whose spawn would run the caller's main module again.
        command = [sys.executable, "-P", str(Path(__file__).with_name("graphviz_child.py"))]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.requests, self.answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        # Unlike atexit, this also runs when a worker process ends, which has no other time to wait for its child.
        self.end = Finalize(None, self._end, exitpriority=0)

    def ask(self, *request: object) -> None:
        with suppress(OSError):  # it has died, and `answer` will say so
            pickle.dump(request, self.requests)
            self.requests.flush()

    def answer(self) -> Any:
        try:
            return pickle.load(self.answers)
        except (EOFError, pickle.UnpicklingError):
            return None

    def _end(self) -> None:
        self.process.kill()
        with suppress(OSError):
            self.requests.close()
        self.answers.close()
        self.process.wait()


class Graphviz:
    """Draws up to `jobs` sources at once. Until it is first used, it can be sent to another process."""

    def __init__(self, jobs: int = 1) -> None:
        """Raises PexgraphError."""
        if find_spec("pygraphviz") is None:
            remedy = "install it with: pip install pygraphviz; or write .dot or .mmd, which do not need it"
            raise refusal("VIEW_NO_GRAPHVIZ", "pictures and pages are laid out by pygraphviz", remedy=remedy)
        self._jobs, self._children, self._idle = jobs, list[_Child](), list[_Child]()

    @cached_property
    def _threads(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(self._jobs)

    def draw(self, source: str, output_format: str, engine: str = "dot") -> bytes | None:
        """None if it fails on the source, or takes too long over it."""
        return cast(bytes | None, self._ask(source, output_format, engine))

    def start_layout(self, source: str, read: Callable[[Places], T]) -> Future[T | None]:
        """It goes on while the caller makes the next source. The result is what `read` makes of it, or None."""
        return self._threads.submit(lambda: read(Places(*found)) if (found := self._ask(source, "", "dot")) else None)

    def _ask(self, source: str, output_format: str, engine: str) -> Any:
        try:
            child = self._idle.pop()
        except IndexError:
            self._children.append(child := _Child())
        child.ask(source, engine, output_format, SECONDS)
        if (answer := child.answer()) is not None:
            self._idle.append(child)
        return answer or None

    def close(self) -> None:
        """A worker process need not call this."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for child in self._children:  # so that no thread is left waiting for one
            child.process.kill()
        self._threads.shutdown()
        for child in self._children:
            child.end()
