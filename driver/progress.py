"""Progress bars."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def file_bar(total: int) -> Iterator[Callable[[int], object]]:
    """It is told how many more files are done."""
    tqdm.monitor_interval = 0  # its thread would not survive a fork
    with tqdm(total=total, unit="file", leave=False, delay=0.2) as bar:
        yield bar.update


@contextmanager
def time_bar(seconds: float) -> Iterator[Callable[[float, str], None]]:
    """For a search that may use up its time. It is told the seconds so far, and a note."""
    tqdm.monitor_interval = 0
    shape = "{bar} {n:.0f} of at most {total:.0f} s{postfix}"
    with tqdm(total=seconds, bar_format=shape, leave=False, delay=0.5) as bar:

        def show(spent: float, note: str) -> None:
            bar.set_postfix_str(note, refresh=False)
            bar.update(min(spent, seconds) - bar.n)

        yield show
