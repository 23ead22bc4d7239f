"""`--watch`."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import NoReturn

import click

from ..files.watch import Watcher
from ..options import Options, Result
from .shared import show


def build_on_each_save(build: Callable[[], Result], inputs: Sequence[str], options: Options, output: str) -> NoReturn:
    watcher = Watcher(inputs, options, output)
    try:
        for _ in watcher.changes():
            show(result := build())
            watcher.ignore(result.written)
            kept = "" if result.ok else "the last good output stays; "
            click.secho(f"{time.strftime('%X')} {kept}waiting for changes (Ctrl-C stops)", dim=True)
    except KeyboardInterrupt:
        pass
    sys.exit(0)
