"""A node's instructions as the rows of its box."""

import re
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple, cast

from ....middle.bytecode import opcodes as ops
from ....middle.graph import core, ir
from ....middle.graph.ir import Edge, Json, Step
from ....middle.graph.pex_steps import NOTE_KEYS
from ....middle.rich import model
from ...story.spelling import condition_text, step_text
from ..annotated import AnnotatedGraph
from .diagram import CODE_CELLS, INDENT, Row, clip, wrap
from .statements import Statements

_MAX_ROWS = 40
_MAX_OPTIONAL = 6  # in a run
_DIRECTION_CELLS = 36
_CONDITION_CELLS = 44
_EXPRESSION_CELLS = 64
_HANGING = "\u2005"  # about as wide as a bullet
_NAME_CELLS = 34
_STRING = r'("(?:\\.|[^"\\])*")'  # matched first, so as to be left alone
_NAME = re.compile(rf"{_STRING}|[\w./:~%@-]+")
_LONG_NAME = re.compile(rf"{_STRING}|[\w./~-]{{{_NAME_CELLS + 1},}}")


class _Entry(NamedTuple):
    """An instruction, one change of a `set`, or the several instructions of one Papyrus statement."""

    label: str | None
    step: Step  # the last
    number: int  # of that in the node, counted from 1
    spell: Callable[[], str] | None  # of a statement


class Wording:
    """Spells a graph's instructions and conditions briefly."""

    def __init__(self, item: AnnotatedGraph, script_prefixes: list[str]) -> None:
        self.namespace = ir.namespace_of(item.graph["id"])
        self._prefixes, self._is_script = script_prefixes, bool(item.script)
        self.statements = Statements(item, lambda flag: self.shorten(flag.removeprefix(f"{self.namespace}:")))

    def shorten(self, text: str) -> str:
        """Drops the script's and the function's name from their own flags, and the start of a long name.

        A written story keeps its author's names whole.
        """
        if not self._is_script:
            return text
        if any(prefix in text for prefix in self._prefixes):
            text = _NAME.sub(lambda found: found[1] or self._without_prefix(found[0]), text)
        return _LONG_NAME.sub(lambda found: found[1] or f"…{found[0][1 - _NAME_CELLS :]}", text)

    def _without_prefix(self, name: str) -> str:
        return name.removeprefix(next(filter(name.startswith, self._prefixes), ""))

    def rows(self, body: list[Step], edges: list[tuple[int, Edge]], is_exact: bool) -> list[Row]:
        """`edges` leave the node. A choice is never left out."""
        rows: list[Row] = []
        hidden: list[_Entry] = []
        targets = {step["args"]["to"] for step in body if step["op"] in (core.JUMP, core.JUMP_IF)}
        for is_optional, group in groupby(self._entries(body), lambda entry: "optional" in entry.step):
            run = list(group)
            most = _MAX_OPTIONAL - 1 if is_optional and len(run) > _MAX_OPTIONAL else len(run)
            for at, entry in enumerate(run):
                if (at >= most or len(rows) >= _MAX_ROWS) and entry.step["op"] != core.CHOICE:
                    hidden.append(entry)
                    continue
                rows += _summary(hidden)
                hidden.clear()
                if entry.label in targets:
                    rows.append(Row("note", clip(f"label {entry.label}")))
                own = self._step_rows(entry, is_exact, entry.step is body[-1])
                if entry.step["op"] == core.CHOICE:
                    own += _buttons(entry.step, edges)
                when = cast(Json, entry.step).get("when")
                if when and not (rows and rows[-1].step == entry.number):
                    rows += wrap("condition", f"if {condition_text(when, self.namespace)}:", _CONDITION_CELLS)
                indent = INDENT * bool(when)
                rows += (Row(row.kind, indent + row.text, row.line, 0, entry.number, row.edge) for row in own)
        return rows + _summary(hidden)

    def _entries(self, body: list[Step]) -> Iterator[_Entry]:
        start = 0
        for is_code, run in self.statements.runs(body):
            ends = self.statements.of(run) if is_code else ((None, at) for at in range(len(run)))
            label = run[0].get("label")
            for spell, at in ends:
                for step in _one_change_each(run[at]):
                    yield _Entry(label, step, start + at + 1, spell)
                    label = None
            start += len(run)

    def _step_rows(self, entry: _Entry, is_exact: bool, is_last: bool) -> list[Row]:
        step = entry.step
        op, args = step["op"], step.get("args", {})
        if op == core.SAY:
            speaker, text = ir.plain_text(args.get("speaker")), ir.plain_text(args["text"])
            return [Row("speaker", clip(speaker)), *wrap("say", f"“{text}”")] if speaker else wrap("say", text)
        if op == model.VARY:
            texts = [] if args["mode"] == "shuffle" else [ir.plain_text(text) or "(nothing)" for text in args["texts"]]
            speaker = ir.plain_text(args.get("speaker")) if texts else ""
            first = [Row("core", args["mode"]), *[Row("speaker", clip(speaker))] * bool(speaker)]
            return first + [row for text in texts for row in wrap("say", f"• {text}")]
        if op == model.LABEL:
            return []
        if op == core.CHOICE:
            heading, _, rest = ir.plain_text(args.get("prompt")).partition("\n")
            return wrap("prompt", heading) + wrap("say", rest)
        if op == core.END and is_last and "when" not in step:
            return []  # the box is marked as an end
        if op in core.STAGE_OPS:
            return [Row("direction", clip(self._text(step), _DIRECTION_CELLS))]
        if op.startswith(core.PREFIX) or ":" not in op:
            return self._core_rows(self._text(step).removeprefix("set " * (op == core.SET)))
        line = str(args["line"]) if op.startswith(ops.PEX_PREFIX) and type(args.get("line")) is int else ""
        text = entry.spell() if entry.spell else self._text(step)
        if is_exact:
            return [Row("code", clip(text, CODE_CELLS), clip(line, 6))]
        if "optional" in step:
            return [Row("optional", clip(f"~ {text}", CODE_CELLS))]
        return [Row("required", clip(f"! {text}", CODE_CELLS))]

    def _core_rows(self, text: str) -> list[Row]:
        if self._is_script:
            return [Row("core", clip(text))]
        rows = wrap("core", text, _EXPRESSION_CELLS)
        return rows[:1] + [row._replace(text=INDENT + row.text) for row in rows[1:]]

    def _text(self, step: Step) -> str:
        bare = Step(op=step["op"])
        if "args" in step:
            notes = NOTE_KEYS if step["op"].startswith(ops.PEX_PREFIX) else ()
            bare["args"] = {key: value for key, value in step["args"].items() if key not in notes}
        return self.shorten(step_text(bare, self.namespace))


def _one_change_each(step: Step) -> list[Step]:
    if step["op"] != core.SET:
        return [step]
    return [{**step, "args": {"ops": [change]}} for change in step["args"]["ops"]]


def _buttons(choice: Step, edges: list[tuple[int, Edge]]) -> Iterator[Row]:
    positions = {edge.get("id"): position for position, edge in edges}
    for option in choice["args"]["options"]:
        text = ir.plain_text(option["text"]) + " (continue)" * (option["edge"] == ir.CONTINUE)
        for at, row in enumerate(wrap("option", text)):
            yield Row("option", f"{_HANGING if at else '•'} {row.text}", edge=positions.get(option["edge"]))


def _summary(hidden: list[_Entry]) -> list[Row]:
    kind = " optional" * all("optional" in entry.step for entry in hidden)
    return [Row("note", f"… {len(hidden):,} more{kind}", step=hidden[-1].number)] if hidden else []
