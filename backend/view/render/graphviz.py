"""Runs Graphviz in child processes, since a call into it cannot be interrupted and may crash."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import IO, TypeVar, cast

from ....middle.diagnostics import refusal

T = TypeVar("T")

SECONDS = 15.0  # for one diagram


class _Child:
    def __init__(self) -> None:
        # Not multiprocessing, whose spawn would run the caller's main module again.
        command = [sys.executable, "-P", str(Path(__file__).with_name("graphviz_child.py"))]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.requests, self.answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)

    def ask(self, *request: object) -> None:
        with suppress(OSError):  # it has died, and `answer` will say so
            pickle.dump(request, self.requests)
            self.requests.flush()

    def answer(self) -> bytes | None:
        try:
            return cast(bytes | None, pickle.load(self.answers))
        except (EOFError, pickle.UnpicklingError):
            return None

    def end(self) -> None:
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
        try:
            child = self._idle.pop()
        except IndexError:
            self._children.append(child := _Child())
        child.ask(source, engine, output_format, SECONDS)
        if (answer := child.answer()) is not None:
            self._idle.append(child)
        return answer or None

    def start(self, source: str, output_format: str, read: Callable[[bytes], T]) -> Future[T | None]:
        """As `draw`, while the caller makes the next source. The result is what `read` makes of the drawing."""
        return self._threads.submit(lambda: read(drawn) if (drawn := self.draw(source, output_format)) else None)

    def close(self) -> None:
        """A worker process need not call this, since the children end when it does."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        for child in self._children:  # so that no thread is left waiting for one
            child.process.kill()
        self._threads.shutdown()
        for child in self._children:
            child.end()
