"""The lark grammars of the two text forms."""

from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lark import Lark, Transformer


@cache
def load_parser(name: str, transformer: "type[Transformer[Any, Any]] | None" = None, **options: Any) -> "Lark":
    """The LALR parser for `<name>.lark`, built once a process. `transformer` is a class, and runs while parsing."""
    from lark import Lark

    grammar = files(__name__).joinpath(f"{name}.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", transformer=transformer and transformer(), **options)
