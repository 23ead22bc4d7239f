"""What calls mean in a story: an instruction, a flag, a roll, a message, or nothing."""

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar

from ..graph import core

Scalar = Literal["bool", "int", "float", "string"]

_T = TypeVar("_T")

PLACEHOLDER = re.compile(r"\{(object|[1-9][0-9]{0,2})(?:\*([1-9][0-9]{0,8}))?\}")


@dataclass(frozen=True, slots=True)
class Binding:
    """One table of a bindings file. Exactly one of `MEANINGS` is given."""

    op: str = ""
    args: dict[str, Any] = field(default_factory=dict)
    optional: bool = False
    reads: str = ""
    writes: str = ""
    adds: str = ""
    property: str = ""
    type: Scalar | None = None  # of the flag
    returns: Scalar | None = None  # of a call that writes or adds
    roll: Literal["int", "float"] | None = None
    message: bool = False
    skip: bool = False
    nothing: bool = False
    raises: str = ""
    require: bool = False
    # What a script that is not given does on an event, for adapting. Each names one of its properties.
    sets_stage: str = ""
    starts_scene: str = ""
    quest: str = ""
    after: str = ""
    at: str = ""
    before: str = ""
    only_if: dict[str, int] = field(default_factory=dict)

    def is_event(self) -> bool:
        return bool(self.sets_stage or self.starts_scene)

    def flag(self) -> str:
        return self.reads or self.writes or self.adds or self.raises or self.property

    def flag_prefix(self) -> str:
        """What the names of all the flags that it may reach start with, up to a dot. Empty if there is only one."""
        start, is_template, _ = self.flag().lower().partition("{")
        return start[: start.rfind(".") + 1] if is_template else ""

    def shows_text(self) -> bool:
        return self.message or self.op in core.TEXT_OPS


_OF_CALLS = ("op", "reads", "writes", "adds", "raises", "property", "roll", "message", "skip", "require", "nothing")
MEANINGS = (*_OF_CALLS, "sets_stage", "starts_scene")

Bindings = dict[tuple[str, str], tuple[str, Binding]]  # by lower-case script and function: its spelling, its meaning


@cache
def default_bindings() -> Bindings:
    return bindings_in(Path(__file__).with_name("default_bindings.toml"))


def bindings_in(path: Path) -> Bindings:
    """One of our own files, which needs no checking."""
    tables = tomllib.loads(path.read_text(encoding="utf-8"))
    return {
        (script.lower(), function.lower()): (function, Binding(**table))
        for script, functions in tables.items()
        for function, table in functions.items()
    }


class NotConstant(Exception):
    """A call cannot have its binding's meaning, mostly for what is known only when the script runs: (the cause)."""


def argument(args: Sequence[_T], placeholder: str) -> _T:
    if int(placeholder) > len(args):
        raise NotConstant(f"it has no argument {placeholder}")
    return args[int(placeholder) - 1]


def fill(template: Any, lookup: Callable[[str], Any]) -> Any:
    """Replaces the placeholders. A string that is only a placeholder keeps the value's type."""

    def value_of(match: re.Match[str]) -> Any:
        value = lookup(match[1])
        if match[2] and type(value) in (int, float):
            value = round(value * int(match[2]), 6)
            return int(value) if value == int(value) else value
        return value

    if isinstance(template, dict):
        return {key: fill(item, lookup) for key, item in template.items()}
    if isinstance(template, list):
        return [fill(item, lookup) for item in template]
    if not isinstance(template, str):
        return template
    whole = PLACEHOLDER.fullmatch(template)
    return value_of(whole) if whole else PLACEHOLDER.sub(lambda match: str(value_of(match)), template)


def slots_of(binding: Binding) -> Iterator[tuple[str, tuple[int, int]]]:
    """The instruction's arguments that are simply one of the call's, so that an edit to them can carry over."""
    for key, template in binding.args.items():
        if isinstance(template, str) and (match := PLACEHOLDER.fullmatch(template)) and match[1] != "object":
            yield key, (int(match[1]) - 1, int(match[2] or 1))
