"""A graph's `pex:*` instructions as Papyrus statements."""

import re
from collections import ChainMap
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from ....middle.bytecode import opcodes as ops
from ....middle.bytecode.script import Instruction, TypedName
from ....middle.bytecode.values import FLAG, NAME, Value
from ....middle.decompile import expressions
from ....middle.decompile.scope import Scope
from ....middle.decompile.tree import Assign, Operation, Simple
from ....middle.graph import ir
from ....middle.graph.ir import Step
from ....middle.graph.pex_steps import StepError, read_step
from ...psc.expressions import ExpressionPrinter
from ...psc.library import Library
from ...psc.words import constant
from ..annotated import AnnotatedGraph

_MEMBER = re.compile(r"::(state|flag_.*|.*_var)")  # of the names that start as a temporary's do


class Statement(NamedTuple):
    spell: Callable[[], str]  # put off, since a long node shows few of its statements
    at: int  # the position of its last instruction in the run


class _Spellings(dict[Value, str]):
    def __init__(self, flag: Callable[[str], str]) -> None:
        self.flag = flag

    def __missing__(self, value: Value) -> str:
        if value.kind == NAME:
            return value.data[2:].removesuffix("_var") if value.data.startswith("::") else value.data or "?"
        return self.flag(value.data) if value.kind == FLAG else constant(value, _unheard)


class Statements:
    """`flag` spells a flag."""

    def __init__(self, item: AnnotatedGraph, flag: Callable[[str], str]) -> None:
        self._read: dict[int, Instruction] = {}
        declared = [*item.function.locals, *item.function.params] if item.function else []
        for _, _, step in ir.steps(item.graph):
            if read := _instruction(step):
                self._read[id(step)] = read
                if isinstance(dest := step.get("args", {}).get("dest"), str):
                    declared.append(TypedName(dest, step["args"].get("type", "")))
        members = item.printer.members.types if item.printer else {}
        keys = {name.lower() for name, _ in declared}
        temporaries = {
            key for key in keys if key.startswith("::") and key not in members and not _MEMBER.fullmatch(key)
        }
        own = [local for local in declared if local.name.lower() not in members]
        self.scope = Scope(own, ChainMap(item.flag_types, members), temporaries)
        library = item.printer.members.library if item.printer else Library()
        self.printer = ExpressionPrinter(item.script, self.scope, library, _Spellings(flag), (), _unheard)
        runs = (run for node in item.graph["nodes"].values() for is_code, run in self.runs(node["body"]) if is_code)
        self._crossing = {key for run in runs for key in expressions.exposed(self._steps(run))}

    def runs(self, body: Sequence[Step]) -> Iterator[tuple[bool, list[Step]]]:
        """The body cut where one statement cannot go on, each part with whether it is sound `pex:*` code."""
        labels = 0

        def kind(step: Step) -> tuple[bool, bool, int]:
            nonlocal labels
            labels += "label" in step
            return id(step) in self._read, "optional" in step, labels

        return ((is_code, [*run]) for (is_code, _, _), run in groupby(body, kind))

    def of(self, run: list[Step]) -> Iterator[Statement]:
        for statement in expressions.rebuild(self._steps(run), self.scope, self._crossing.__contains__):
            yield Statement(partial(self._text, statement, run[statement.at]), statement.at)

    def _text(self, statement: Simple, step: Step) -> str:
        value = statement.value
        if self._read[id(step)][0].is_jump:
            return f"test {self.printer.condition(value)}"
        if isinstance(statement, Assign) and statement.target.kind == FLAG and value[0] in ops.CALLS:
            # A query's flag is named after the call, which says it better, so the call comes first.
            return f"{self.printer.value(value)} → {self.printer.value(statement.target)}"
        text = self.printer.statement(statement)
        if isinstance(statement, Assign) and isinstance(value, Operation) and value.type.lower() == "bool":
            # That a flag stands for whether an object is there would not show without its cast.
            return text + " as Bool" * (value.op is ops.CAST and isinstance(value.args[0], Value))
        return text

    def _steps(self, run: list[Step]) -> list[expressions.Step]:
        return expressions.steps_of((self._read[id(step)] for step in run), 0, self.scope.temporaries)


def _instruction(step: Step) -> Instruction | None:
    if not step["op"].startswith(ops.PEX_PREFIX) or "when" in step:
        return None
    try:
        return read_step(step)
    except StepError:
        return None


def _unheard(message: str) -> None:
    """A diagram is not compiled, so what source cannot say does no harm in it."""
