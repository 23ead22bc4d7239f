"""`compile`: from any form to any other."""

import os
from pathlib import Path
from typing import get_args

from ..files.inputs import find_inputs
from ..files.output import open_output
from ..loading.library import read_library
from ..middle.diagnostics import PexgraphError
from ..options import Options, Paths, Result, StrPath
from ..packs.reader import PackReader
from ..runs.job import Form, Job
from ..runs.pack import PackRun
from ..runs.scripts import ModRun, ScriptRun


def compile(inputs: Paths, to: Form, output: StrPath, options: Options | None = None) -> Result:
    """Compiles files, folders, packs and archives into the folder `output`."""
    if to not in get_args(Form):
        raise ValueError(f"'{to}' is not one of {', '.join(get_args(Form))}")
    options, root = options or Options(), os.fspath(output) or os.curdir
    if options.keyed and to != "ir":
        raise ValueError("only 'ir' can be keyed")
    found = find_inputs(inputs, options.encoding, excluded=root)
    result = Result("compiled nothing", found.diagnostics)
    protected = [*(source.path for source in found.sources()), *options.plugins, options.bindings or ""]
    protected += options.languages
    try:
        with open_output(root, protected, exclusive=True) as opened:
            job = Job("pex" if to == "mod" else to, options, opened.staging, PackReader(found, options))
            job.library = read_library(found, options) if to == "psc" else None
            try:
                run = ModRun if to == "mod" else PackRun if job.makes_graphs else ScriptRun
                run(job, found, opened, result).compile()
            finally:
                result.written = [*map(Path, opened.written)]
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
    return result
