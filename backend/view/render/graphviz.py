"""Runs Graphviz in child processes, since a call into it cannot be interrupted and may crash."""

import pickle
import subprocess
import sys
import threading
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, cast

from ....middle.diagnostics import refusal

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


def run_graphviz(sources: Iterable[str], output_format: str, jobs: int = 1, engine: str = "dot") -> dict[str, bytes]:
    """What Graphviz makes of each DOT source. One that it fails on, or takes too long over, is left out.

    It works on each source while the next ones are being made.
    """
    if find_spec("pygraphviz") is None:
        remedy = "install it with: pip install pygraphviz; or write .dot or .mmd, which do not need it"
        raise refusal("VIEW_NO_GRAPHVIZ", "pictures and pages are laid out by pygraphviz", remedy=remedy)
    children: list[_Child] = []
    own = threading.local()

    def draw(source: str) -> bytes | None:
        if not getattr(own, "child", None):
            own.child = _Child()
            children.append(own.child)
        child: _Child = own.child
        child.ask(source, engine, output_format, SECONDS)
        if (answer := child.answer()) is None:
            own.child = None
        return answer

    pool, answers = ThreadPoolExecutor(jobs), dict[str, Future[bytes | None]]()
    try:
        for source in sources:
            if source not in answers:
                answers[source] = pool.submit(draw, source)
        return {source: drawn for source, answer in answers.items() if (drawn := answer.result())}
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for child in children:  # so that no thread is left waiting for one
            child.process.kill()
        pool.shutdown()
        for child in children:
            child.end()
