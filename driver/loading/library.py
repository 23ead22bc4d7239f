"""Gathers what writing one script as source must know of the others."""

from functools import partial

from .. import deferred
from ..backend.psc.library import Head, Library, head_of
from ..files.inputs import Inputs, Source
from ..files.read import read_script
from ..frontend.pex import read_pex_head
from ..options import Options
from ..workers import run_all


def read_library(inputs: Inputs, options: Options) -> Library:
    """A file that cannot be read is reported when its own turn comes."""
    deferred.write_sources  # noqa: B018 (imported once, before there are workers)
    read = run_all(partial(_heads, options), inputs.scripts, options, [])
    read += run_all(_packed_heads, inputs.sidecars, options, [])
    return Library(head for _, heads in read for head in heads)


def _heads(options: Options, source: Source) -> list[Head]:
    if source.suffix == ".pex" and b"customevent" not in (data := source.read()).lower():  # only code names those
        item = read_pex_head(data, source.file, options.encoding)
        return [head_of(item)] if item else []
    return [*map(head_of, read_script(source, options).script.objects)]


def _packed_heads(source: Source) -> list[Head]:
    return [*map(head_of, deferred.read_sidecar(source.read(), source.file).script.objects)]
