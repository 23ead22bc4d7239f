"""Runs Graphviz in child processes, since a call into it cannot be interrupted and may crash."""

import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, cast

from ...middle.diagnostics import refusal

SECONDS = 15.0  # for one diagram
_SOURCES_PER_CHILD = 50  # fewer are not worth starting one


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


def run_graphviz(sources: Iterable[str], output_format: str, jobs: int = 1, engine: str = "dot") -> dict[str, bytes]:
    """What Graphviz makes of each DOT source. One that it fails on, or takes too long over, is left out."""
    if find_spec("pygraphviz") is None:
        remedy = "install it with: pip install pygraphviz; or write .dot or .mmd, which do not need it"
        raise refusal("VIEW_NO_GRAPHVIZ", "pictures and pages are laid out by pygraphviz", remedy=remedy)
    waiting = sorted(set(sources), key=len)  # children that take turns are best given like sizes
    jobs = min(jobs, 1 + len(waiting) // _SOURCES_PER_CHILD)
    children: list[_Child] = []
    idle: list[_Child] = []
    busy: deque[tuple[_Child, str]] = deque()
    drawn = {}
    try:
        while waiting or busy:
            while waiting and len(busy) < jobs:
                if not idle:
                    children.append(_Child())
                    idle.append(children[-1])
                busy.append((child := idle.pop(), source := waiting.pop()))
                child.ask(source, engine, output_format, SECONDS)
            child, source = busy.popleft()
            if answer := child.answer():
                drawn[source] = answer
                idle.append(child)
    finally:
        for child in children:
            child.end()
    return drawn
