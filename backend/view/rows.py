"""A node's instructions as the rows of its box."""

import re
from itertools import groupby
from typing import Any, cast

from ...middle.bytecode import opcodes as ops
from ...middle.graph import core, ir
from ...middle.graph.ir import Json, Step
from ...middle.graph.pex_steps import NOTE_KEYS, StepError, read_step
from ...middle.rich import model
from ..story.printer import condition_text, step_text
from .diagram import Row, clip, wrap

_MOST_ROWS = 40
_MOST_OPTIONAL = 6  # in a run
_DIRECTION_CELLS = 36
_CODE_CELLS = 72
_CONDITION_CELLS = 44
_INDENT = "\u2003"  # ordinary spaces would be dropped
_NAME_CELLS = 34
_STRING = r'("(?:\\.|[^"\\])*")'  # matched first, so as to be left alone
_LONG_NAME = re.compile(rf"{_STRING}|[\w./~-]{{{_NAME_CELLS + 1},}}")
_DISCARD = re.compile(r"::(nonevar|unused\d*)", re.IGNORECASE)
# The commonest instructions as Papyrus source has them. `dest = ` goes in front.
_FORMULAS = {
    op.graph_op: formula
    for formula, opcodes in (
        ("{a} + {b}", [ops.IADD, ops.FADD, ops.STRCAT]),
        ("{a} - {b}", [ops.ISUB, ops.FSUB]),
        ("{a} * {b}", [ops.IMUL, ops.FMUL]),
        ("{a} / {b}", [ops.IDIV, ops.FDIV]),
        ("{a} % {b}", [ops.IMOD]),
        ("{a} == {b}", [ops.CMP_EQ]),
        ("{a} < {b}", [ops.CMP_LT]),
        ("{a} <= {b}", [ops.CMP_LE]),
        ("{a} > {b}", [ops.CMP_GT]),
        ("{a} >= {b}", [ops.CMP_GE]),
        ("!{value}", [ops.NOT]),
        ("-{value}", [ops.INEG, ops.FNEG]),
        ("{value}", [ops.ASSIGN]),
        ("{value} as {type}", [ops.CAST]),
        ("return {value}", [ops.RETURN]),
        ("test {value}", [ops.JMPT, ops.JMPF]),
        ("{object}.{function}({args})", [ops.CALLMETHOD]),
        ("parent.{function}({args})", [ops.CALLPARENT]),
        ("{script}.{function}({args})", [ops.CALLSTATIC]),
        ("{object}.{property}", [ops.PROPGET]),
        ("{object}.{property} = {value}", [ops.PROPSET]),
        ("{array}.Length", [ops.ARRAY_LENGTH]),
        ("{array}[{index}]", [ops.ARRAY_GET]),
        ("{array}[{index}] = {value}", [ops.ARRAY_SET]),
        ("{struct}.{member}", [ops.STRUCT_GET]),
        ("{struct}.{member} = {value}", [ops.STRUCT_SET]),
    )
    for op in opcodes
}
_NAME_SLOTS = ("dest", "function", "script", "property", "member", "type")


class Wording:
    """Spells a graph's instructions and conditions briefly."""

    def __init__(self, graph_id: str, script_prefixes: list[str]) -> None:
        self.namespace = ir.namespace_of(graph_id)
        either = "|".join(map(re.escape, script_prefixes)) or "(?!)"
        self._own = re.compile(rf"{_STRING}|(?<![\w./:])(?:{either})")

    def shorten(self, text: str) -> str:
        """Drops the script's and the function's name from their own flags, and the start of a long name."""
        text = self._own.sub(lambda found: found[1] or "", text)
        return _LONG_NAME.sub(lambda found: found[1] or f"…{found[0][1 - _NAME_CELLS :]}", text)

    def rows(self, body: list[Step], is_exact: bool) -> list[Row]:
        rows: list[Row] = []
        shown = body[: _MOST_ROWS * 10]
        targets = {step["args"]["to"] for step in shown if step["op"] in (core.JUMP, core.JUMP_IF)}
        for is_optional, group in groupby(shown, lambda step: "optional" in step):
            run = list(group)
            hidden = len(run) - _MOST_OPTIONAL + 1 if is_optional and len(run) > _MOST_OPTIONAL else 0
            for step in run[: len(run) - hidden]:
                if step.get("label") in targets:
                    rows.append(Row("note", clip(f"label {step['label']}")))
                if when := cast(Json, step).get("when"):
                    rows += wrap("condition", f"if {condition_text(when, self.namespace)}:", _CONDITION_CELLS)
                own = self._step_rows(step, is_exact, step is body[-1] and not when)
                rows += (row._replace(text=_INDENT + row.text) for row in own) if when else own
            if hidden:
                rows.append(Row("note", f"… {hidden:,} more optional"))
        if len(rows) > _MOST_ROWS or len(shown) < len(body):
            rows[_MOST_ROWS - 1 :] = [Row("note", f"… {len(body):,} instructions in all")]
        return rows

    def _step_rows(self, step: Step, is_exact: bool, is_last: bool) -> list[Row]:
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
        if is_exact:
            return [Row("code", clip(self._text(step).removeprefix(ops.PEX_PREFIX), _CODE_CELLS), clip(line, 6))]
        text = self._formula(step) or self._text(step)
        return [Row("optional", clip(f"~ {text}")) if "optional" in step else Row("required", clip(f"! {text}"))]

    def _text(self, step: Step) -> str:
        bare = Step(op=step["op"])
        if "args" in step:
            notes = NOTE_KEYS if step["op"].startswith(ops.PEX_PREFIX) else ()
            bare["args"] = {key: value for key, value in step["args"].items() if key not in notes}
        return self.shorten(step_text(bare, self.namespace))

    def _formula(self, step: Step) -> str | None:
        if step["op"] not in _FORMULAS:
            return None
        try:
            read_step(step)
        except StepError:
            return None
        args: Json = {"args": [], "type": "?", **step["args"]}
        words = {key: self._operand(value, key in _NAME_SLOTS) for key, value in args.items()}
        text = _FORMULAS[step["op"]].format_map(words).removeprefix("self.").removesuffix(" as ?")
        dest = args.get("dest")
        if dest is None or _DISCARD.fullmatch(str(dest)):
            return text
        # A query's flag is named after the call, which says it better, so the call comes first.
        return f"{text} → {words['dest']}" if "function" in args and type(dest) is dict else f"{words['dest']} = {text}"

    def _operand(self, operand: Any, is_name: bool = False) -> str:
        if isinstance(operand, list):
            return ", ".join(map(self._operand, operand))
        if isinstance(operand, dict):
            ((tag, inner),) = operand.items()
            if tag == "flag":
                return self.shorten(inner.removeprefix(f"{self.namespace}:"))
            return self._operand(inner, tag != "string")
        if isinstance(operand, str) and is_name:
            return operand[2:].removesuffix("_var") if operand.startswith("::") else operand
        return f'"{operand}"' if isinstance(operand, str) else str(operand).lower()
