"""Reads the files of `--lang`."""

import os
from typing import TYPE_CHECKING

from .. import deferred
from ..files.disk import read_file
from ..middle.diagnostics import Place, refusal
from ..middle.language.catalog import Translation
from ..middle.limits import MAX_TRANSLATION_BYTES
from ..options import Options, StrPath

if TYPE_CHECKING:
    from .translator import Translator


def read_translation(path: StrPath) -> Translation:
    """Raises PexgraphError."""
    file = os.fspath(path)
    if (suffix := os.path.splitext(file)[1].lower()) not in (".po", ".json"):
        remedy = "give a .po file, as pexgraph strings writes, or a .json table of keys"
        raise refusal("LANG_FORMAT", "this is not a kind of file that holds a translation", Place(file), remedy)
    data = read_file(file, MAX_TRANSLATION_BYTES)
    return deferred.read_po(data, file).translation if suffix == ".po" else deferred.read_table(data, file)


def make_translator(options: Options) -> "Translator":
    """Raises PexgraphError."""
    return deferred.Translator([*map(read_translation, options.languages)], options.keyed)
