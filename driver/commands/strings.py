"""`strings`: a story's texts, for translators or for voice actors."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from ..backend.language.po import write_po
from ..backend.language.sheet import has_a_row, is_unedited, word_count, write_sheet
from ..files.disk import read_file
from ..files.inputs import find_inputs
from ..files.output import write_file
from ..frontend.language.po import read_po
from ..languages.translator import texts_of
from ..loading.compiled import load_source
from ..loading.load import script_names
from ..middle.diagnostics import PexgraphError, Place, count, refusal
from ..middle.language.messages import Message, Use
from ..middle.limits import MAX_TRANSLATION_BYTES
from ..middle.rich.link import Linked
from ..middle.saved_text import saved_like
from ..options import STRINGS_SUFFIXES, Options, Paths, Result, StrPath
from ..workers import rare_collections


def strings(inputs: Paths, output: StrPath, options: Options | None = None) -> Result:
    """The suffix of `output` names the format: `.po`, which is merged with the file that is there, or `.csv`."""
    options, path = options or Options(), Path(output)
    found = find_inputs(inputs, options.encoding)
    result = Result(diagnostics=found.diagnostics)
    try:
        if (suffix := "." + path.name.rpartition(".")[2].lower()) not in STRINGS_SUFFIXES:
            remedy = "end the name in .po or .csv"
            raise refusal("LANG_FORMAT", "this name does not say which format to write", Place(str(path)), remedy)
        with rare_collections():
            loaded, story = load_source(found, options, result.diagnostics)
            if not (uses := texts_of(story, scripts := script_names(loaded))):
                remedy = "a mod's dialogue is in its plugin: run pexgraph adapt, and give the story"
                raise refusal("LANG_NO_TEXT", "these inputs show no text", remedy=remedy if scripts else "")
            earlier = read_file(str(path), MAX_TRANSLATION_BYTES) if path.is_file() else b""
            is_edited_sheet = suffix == ".csv" and not is_unedited(earlier)
            if suffix == ".po":
                data, summary = _po(story, uses, path, earlier)
            elif options.force or not is_edited_sheet:
                data, summary = _sheet(uses, path, set(scripts))
            else:
                remedy = "choose another -o, or give --force to replace it"
                raise refusal("LANG_SHEET_EDITED", "this is not as pexgraph wrote it", Place(str(path)), remedy)
        if data != earlier:  # an editor that has it open would ask what to do
            protected = [source.path for source in found.sources()]
            result.diagnostics += write_file(path, data, protected, back_up=is_edited_sheet)
        result.summary, result.written = summary, [path]
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
    return result


def _po(story: Linked, uses: Sequence[Use], path: Path, earlier: bytes) -> tuple[bytes, str]:
    messages: dict[Message, list[Use]] = {}
    for use in uses:
        messages.setdefault(use.message, []).append(use)
    read, relative = read_po(earlier, str(path)), cache(partial(_relative, path))
    data, tally = write_po(story, messages, relative, read.catalog, read.translation.entries, read.last_comment)
    states = ", ".join(f"{number:,} {state}" for state, number in tally._asdict().items() if number)
    words = count(sum(word_count(uses[0]) for uses in messages.values()), "word")
    return saved_like(earlier, data), f"wrote {count(len(messages), 'text')} of {words} to {path}: {states}"


def _sheet(uses: Sequence[Use], path: Path, of_scripts: set[str]) -> tuple[bytes, str]:
    rows: dict[object, Use] = {}
    for at, use in enumerate(filter(has_a_row, uses)):  # porting copies a function's lines into its callers
        rows.setdefault(use.message if use.document.graph["id"] in of_scripts else at, use)
    uses, relative = [*rows.values()], cache(partial(_relative, path))
    places = [str(Place(relative(place.file), place.line)) for place in (use.place for use in uses)]
    words = count(sum(map(word_count, uses)), "word")
    return write_sheet(uses, places), f"wrote {count(len(uses), 'text')} of {words} to {path}"


def _relative(output: Path, file: str) -> str:
    """From the output's folder, where a PO editor looks, so that it does not matter where the command was run."""
    with suppress(ValueError):  # on another drive
        file = os.path.relpath(file, output.parent)
    return file.replace(os.sep, "/")
