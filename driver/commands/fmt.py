"""`fmt`: lays out .story and .pas files in place."""

from functools import partial
from pathlib import Path

from .. import deferred
from ..files.inputs import Source, find_inputs
from ..files.output import write_file
from ..files.read import passing_over_pascal
from ..middle.diagnostics import Diagnostic, PexgraphError, Place, count, refusal
from ..options import Options, Paths, Result
from ..workers import run_all


def fmt(inputs: Paths, options: Options | None = None, check: bool = False) -> Result:
    """With `check`, nothing is written, and each file that would change is an error."""
    options, found = options or Options(), find_inputs(inputs)
    result = Result(diagnostics=found.diagnostics)
    sources = [source for source in found.sources() if source.suffix in (".story", ".pas") or source.is_named]
    sources = list({source.path: source._replace(file=source.path) for source in sources}.values())  # an archive once
    try:
        outcomes = run_all(partial(_format, options, check), sources, options, result.diagnostics)
    except PexgraphError as error:
        return Result("formatted nothing", list(error.diagnostics))
    changed = [source for source, is_changed in outcomes if is_changed]
    if check:
        message, remedy = "this is not laid out as fmt would", "run fmt without --check"
        result.diagnostics += (Diagnostic("FMT_DIFFERS", message, Place(source.file), remedy) for source in changed)
    else:
        result.written = [Path(source.path) for source in changed]
    verb = "would reformat" if check else "reformatted"
    result.summary = f"{verb} {len(changed):,} of {count(len(outcomes), 'file')}"
    return result


def _format(options: Options, check: bool, source: Source) -> bool:
    data = source.read()
    if source.suffix == ".story":
        formatted = deferred.format_story(data, source.file)
    elif source.suffix == ".pas":
        with passing_over_pascal(source):
            formatted = deferred.format_pas(data, source.file, options.encoding)
    else:
        raise refusal("INPUT_UNKNOWN", "fmt lays out only .story and .pas files", Place(source.file))
    if formatted != data and not check:
        write_file(Path(source.path), formatted)
    return formatted != data
