"""Builds the parsers from the grammars in this folder."""

from functools import cache
from importlib.resources import files
from typing import Any

from lark import Lark


@cache
def load_parser(
    name: str, transformer: type | None = None, starts: tuple[str, ...] = ("start",), **options: Any
) -> Lark:
    """The LALR parser for `<name>.lark`, built once a process. `transformer` is a class, and runs while parsing."""
    grammar = files(__package__).joinpath(f"{name}.lark").read_text("utf-8")
    parser = Lark(grammar, parser="lalr", start=[*starts], transformer=transformer and transformer(), **options)
    for rule in parser.rules:  # lark leaves these as Tokens, which are slow to look up, and does so at each reduction
        rule.origin.name = str(rule.origin.name)
    return parser
