"""A node's instructions as the rows of its box."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import cast

from ...middle.bytecode import opcodes as ops
from ...middle.graph import core, ir
from ...middle.graph.ir import Json, Step
from ...middle.graph.pex_steps import NOTE_KEYS
from ...middle.rich import model
from ..story.printer import condition_text, step_text
from .annotated import AnnotatedGraph
from .diagram import CODE_CELLS, Row, clip, wrap
from .statements import Statements

_MOST_ROWS = 40
_MOST_OPTIONAL = 6  # in a run
_DIRECTION_CELLS = 36
_CONDITION_CELLS = 44
_INDENT = "\u2003"  # ordinary spaces would be dropped
_NAME_CELLS = 34
_STRING = r'("(?:\\.|[^"\\])*")'  # matched first, so as to be left alone
_LONG_NAME = re.compile(rf"{_STRING}|[\w./~-]{{{_NAME_CELLS + 1},}}")


class Wording:
    """Spells a graph's instructions and conditions briefly."""

    def __init__(self, item: AnnotatedGraph, script_prefixes: list[str]) -> None:
        self.namespace = ir.namespace_of(item.graph["id"])
        either = "|".join(map(re.escape, script_prefixes)) or "(?!)"
        self._own = re.compile(rf"{_STRING}|(?<![\w./:])(?:{either})")
        self.statements = Statements(item, lambda flag: self.shorten(flag.removeprefix(f"{self.namespace}:")))

    def shorten(self, text: str) -> str:
        """Drops the script's and the function's name from their own flags, and the start of a long name."""
        text = self._own.sub(lambda found: found[1] or "", text)
        return _LONG_NAME.sub(lambda found: found[1] or f"…{found[0][1 - _NAME_CELLS :]}", text)

    def rows(self, body: list[Step], is_exact: bool) -> list[Row]:
        rows: list[Row] = []
        shown = body[: _MOST_ROWS * 10]
        targets = {step["args"]["to"] for step in shown if step["op"] in (core.JUMP, core.JUMP_IF)}
        for is_optional, group in groupby(self._entries(shown), lambda entry: "optional" in entry[1]):
            run = list(group)
            hidden = len(run) - _MOST_OPTIONAL + 1 if is_optional and len(run) > _MOST_OPTIONAL else 0
            for label, step, statement in run[: len(run) - hidden]:
                if label in targets:
                    rows.append(Row("note", clip(f"label {label}")))
                if when := cast(Json, step).get("when"):
                    rows += wrap("condition", f"if {condition_text(when, self.namespace)}:", _CONDITION_CELLS)
                own = self._step_rows(step, statement, is_exact, step is body[-1] and not when)
                rows += (row._replace(text=_INDENT + row.text) for row in own) if when else own
            if hidden:
                rows.append(Row("note", f"… {hidden:,} more optional"))
        if len(rows) > _MOST_ROWS or len(shown) < len(body):
            rows[_MOST_ROWS - 1 :] = [Row("note", f"… {len(body):,} instructions in all")]
        return rows

    def _entries(self, body: list[Step]) -> Iterator[tuple[str | None, Step, str]]:
        """Each with its label. Of the instructions of a Papyrus statement there is only the last, with its text."""
        for is_code, run in self.statements.runs(body):
            entries = (
                [(step, text) for text, step in self.statements.of(run)] if is_code else [(step, "") for step in run]
            )
            for at, (step, text) in enumerate(entries):
                yield None if at else run[0].get("label"), step, text

    def _step_rows(self, step: Step, statement: str, is_exact: bool, is_last: bool) -> list[Row]:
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
            staying = [ir.plain_text(option["text"]) for option in args["options"] if option["edge"] == ir.CONTINUE]
            options = [row for text in staying for row in wrap("option", f"• {text} (continue)")]
            heading, _, rest = ir.plain_text(args.get("prompt")).partition("\n")
            return wrap("prompt", heading) + wrap("say", rest) + options
        if op == core.SET:
            changes = (self._text(Step(op=op, args={"ops": [change]})) for change in args["ops"][: _MOST_ROWS + 1])
            return [Row("core", clip(text.removeprefix("set "))) for text in changes]
        if op == core.END and is_last:
            return []  # the box is marked as an end
        if op in core.STAGE_OPS:
            return [Row("direction", clip(self._text(step), _DIRECTION_CELLS))]
        if op.startswith(core.PREFIX) or ":" not in op:
            return [Row("core", clip(self._text(step)))]
        line = str(args["line"]) if op.startswith(ops.PEX_PREFIX) and type(args.get("line")) is int else ""
        text = statement or self._text(step)
        if is_exact:
            return [Row("code", clip(text, CODE_CELLS), clip(line, 6))]
        if "optional" in step:
            return [Row("optional", clip(f"~ {text}", CODE_CELLS))]
        return [Row("required", clip(f"! {text}", CODE_CELLS))]

    def _text(self, step: Step) -> str:
        bare = Step(op=step["op"])
        if "args" in step:
            notes = NOTE_KEYS if step["op"].startswith(ops.PEX_PREFIX) else ()
            bare["args"] = {key: value for key, value in step["args"].items() if key not in notes}
        return self.shorten(step_text(bare, self.namespace))
