"""Runs one task for each source, on several cores where that pays."""

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, TypeVar

from . import deferred
from .files.inputs import Source
from .middle.diagnostics import Diagnostic, PexgraphError, refusal
from .options import Options

T = TypeVar("T")

_WORTH_PROCESSES = 200_000  # bytes of input
_BATCHES_PER_JOB = 16
_MAX_JOBS = 61  # Windows can wait on no more
# What a terminal sends to every process of a command: Ctrl-C, Ctrl-Break, and its own closing.
INTERRUPTS = [getattr(signal, name) for name in ("SIGINT", "SIGBREAK", "SIGHUP") if hasattr(signal, name)]

# A script is a great many small objects that all live until it is done; looking through them only costs time.
RARE_COLLECTIONS = (500_000, 10, 10)

_task: Callable[[Source], Any]


def run_all(
    task: Callable[[Source], T],
    sources: Sequence[Source],
    options: Options,
    diagnostics: list[Diagnostic],
    weight: int = 1,
) -> list[tuple[Source, T]]:
    """The results in the order of `sources`. A refusal goes to `diagnostics`, and the others go on.

    `task` must pickle. `weight` is how many bytes of work one byte of a source stands for.
    """
    jobs = min(options.jobs, len(sources), _MAX_JOBS)
    outcomes: dict[int, T | PexgraphError] = {}
    bar = deferred.file_bar(len(sources)) if options.progress and len(sources) > 1 else nullcontext(lambda done: None)
    with bar as advance, rare_collections():
        if jobs > 1 and sum(source.size for source in sources) * weight >= _WORTH_PROCESSES:
            _run_in_processes(task, sources, jobs, outcomes, advance)
        else:
            for position, source in enumerate(sources):
                outcomes[position] = _attempt(task, source)
                advance(1)
    results = []
    for position, source in enumerate(sources):
        outcome = outcomes[position]
        if isinstance(outcome, PexgraphError):
            diagnostics += outcome.diagnostics
        else:
            results.append((source, outcome))
    return results


def _attempt(task: Callable[[Source], T], source: Source) -> T | PexgraphError:
    try:
        return task(source)
    except PexgraphError as error:
        return PexgraphError(*error.diagnostics)  # without the traceback, which holds the whole file


@contextmanager
def rare_collections() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*RARE_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


def _batches(sources: Sequence[Source], jobs: int) -> Iterator[list[int]]:
    """Large files first, so that none is left to run alone at the end; small ones together."""
    full = sum(source.size for source in sources) / (jobs * _BATCHES_PER_JOB)
    batch, size = [], 0
    for position in sorted(range(len(sources)), key=lambda position: -sources[position].size):
        batch.append(position)
        size += sources[position].size + 2000  # what any file costs
        if size >= full:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _run_in_processes(
    task: Callable[[Source], T],
    sources: Sequence[Source],
    jobs: int,
    outcomes: dict[int, T | PexgraphError],
    advance: Callable[[int], object],
) -> None:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed
    from multiprocessing import active_children

    others = set(active_children())
    with ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(task,)) as pool:
        try:
            futures = {
                pool.submit(_run_batch, [sources[at] for at in batch]): batch for batch in _batches(sources, jobs)
            }
            for future in as_completed(futures):
                outcomes.update(zip(futures[future], future.result(), strict=True))
                advance(len(futures[future]))
        except BrokenExecutor:
            raise refusal(
                "WORKER_DIED", "a worker process was ended from outside", remedy="try again with -j 1"
            ) from None
        except BaseException:
            for worker in set(active_children()) - others:
                worker.kill()
            raise


def _start_worker(task: Callable[[Source], Any]) -> None:
    global _task
    _task = task
    for number in INTERRUPTS:
        signal.signal(number, signal.SIG_IGN)  # they are the parent's to handle
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()


def _end_with_parent() -> None:
    """One that is killed outright cannot end its workers."""
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_batch(sources: list[Source]) -> list[Any]:
    with rare_collections():
        return [_attempt(_task, source) for source in sources]
