"""Builds the parsers from the grammars in this folder."""

import hashlib
import os
import pickle
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from typing import Any

import lark
from lark import Lark


@cache
def load_parser(
    name: str, transformer: type | None = None, starts: tuple[str, ...] = ("start",), **options: Any
) -> Lark:
    """The LALR parser for `<name>.lark`. `transformer` is a class, and runs while parsing.

    Its tables take longer to build than a story takes to compile, so they are kept where Python keeps its bytecode.
    """
    file = Path(__file__).with_name(f"{name}.lark")
    grammar = file.read_text("utf-8")
    settings = hashlib.sha256(pickle.dumps((transformer, starts, options))).hexdigest()[:8]
    kept = Path(cache_from_source(str(file))).with_suffix(f".{settings}.tables")
    stamp = hashlib.sha256(f"{lark.__version__}\n{grammar}".encode()).digest()
    if not (parser := _load(kept, stamp)):
        parser = Lark(grammar, parser="lalr", start=[*starts], transformer=transformer and transformer(), **options)
        _save(parser, kept, stamp)
    for rule in parser.rules:  # lark leaves these as Tokens, which are slow to look up, and does so at each reduction
        rule.origin.name = str(rule.origin.name)
    return parser


def _load(path: Path, stamp: bytes) -> Lark | None:
    with suppress(Exception), path.open("rb") as file:  # unpickling a damaged file can raise anything
        if file.read(len(stamp)) == stamp:
            return Lark.load(file)
    return None


def _save(parser: Lark, path: Path, stamp: bytes) -> None:
    """Not lark's own `cache`, which writes in place: workers may all come here at once."""
    temporary = path.with_suffix(f".{os.getpid()}")
    with suppress(OSError):  # a folder that cannot be written to only costs time
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with temporary.open("wb") as file:
                file.write(stamp)
                parser.save(file)
            temporary.replace(path)
        finally:
            temporary.unlink(missing_ok=True)
