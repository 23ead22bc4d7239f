"""Prints the files of an adapted story, and notes what stands on which line."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from ...grammar.story_terms import INDENT
from ...middle.adapt.files import File
from ...middle.adapt.form import statements as form
from ...middle.adapt.form.queries import lines_of
from ...middle.adapt.form.statements import Arm, Block, Line, Note, NoteKind, Routine, Statement
from ...middle.adapt.form.terms import BinaryOp, Flag, Group, Shown, Test, Text
from ...middle.diagnostics import printable
from ...middle.graph import core
from ...middle.graph.expressions import Arithmetic, Assignment, Comparison, Fill, Read, Truth
from ...middle.rich import model
from ..story.spelling import condition_text, declaration_text, edge_text, name_text, step_text, text_text
from .papyrus import Quoter

_MAX_EFFECTS = 8  # comments in a row
_MAX_CHANGES, _WIDTH = 4, 110  # on one line


@dataclass
class Printed:
    path: str
    lines: list[str] = field(default_factory=list)
    shown: dict[int, list[Line]] = field(default_factory=dict)  # by the number of the line, from 1
    notes: list[tuple[int, Note]] = field(default_factory=list)  # the gaps and assumed steps
    flags: list[tuple[int, Flag]] = field(default_factory=list)

    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)


def print_file(file: File, namespace: str, quoter: Quoter) -> Printed:
    return _Printer(file, namespace, quoter).run()


class _Printer:
    def __init__(self, file: File, namespace: str, quoter: Quoter) -> None:
        self.file, self.namespace, self.quoter, self.out = file, namespace, quoter, Printed(file.path)

    def run(self) -> Printed:
        self.add(_comment(self.file.about))
        self.add(f"graph {name_text(f'{self.namespace}:{self.file.graph}')}")
        for flag in self.file.flags:
            line = declaration_text(model.Declaration(self.id(flag), flag.start, flag.bounds), self.namespace)
            self.add(line + (f"  {_comment(flag.remark)}" if flag.remark else ""))
            self.out.flags.append((len(self.out.lines), flag))
        for routine in self.file.routines:
            self.add("")
            self.add(f"== {name_text(routine.name)}")
            self.block(routine.body, "")
        return self.out

    def add(self, line: str, shown: tuple[Line, ...] | list[Line] = ()) -> None:
        self.out.lines.append(line)
        if shown:
            self.out.shown[len(self.out.lines)] = [*shown]

    def block(self, block: Block, indent: str) -> None:
        for kind, run in groupby(block, key=lambda own: own.kind if isinstance(own, Note) else type(own)):
            statements = list(run)
            if kind is NoteKind.EFFECT:
                self.effects(statements, indent)  # type: ignore[arg-type]
            elif kind is form.Set:
                for line in self.changes(statements):  # type: ignore[arg-type]
                    self.add(indent + line)
            else:
                for statement in statements:
                    self.statement(statement, indent)

    def effects(self, notes: list[Note], indent: str) -> None:
        shown = notes if len(notes) <= _MAX_EFFECTS + 1 else notes[:_MAX_EFFECTS]
        while shown is not notes and shown[1:] and shown[-1].text:  # not a condition without its statement
            shown = shown[:-1]
        for note in shown:
            words = f"{note.text} {self.quoter.quote(note.source) if note.source else ''}".strip()
            self.add(indent + _comment(INDENT * note.depth + words))
        if rest := [note.source for note in notes[len(shown) :] if note.source and not note.text]:
            self.add(indent + _comment(f"… and {len(rest)} more, from {rest[0]}"))

    def changes(self, sets: list[form.Set]) -> Iterator[str]:
        line, count = "", 0
        for own in sets:
            text = step_text(self.step(own), self.namespace)
            if line and (
                count == _MAX_CHANGES or len(line) + len(text) > _WIDTH or isinstance(own.value, Test | Group)
            ):
                yield line
                line, count = "", 0
            line, count = f"{line}, {text.removeprefix('set ')}" if line else text, count + 1
        yield line

    def statement(self, statement: Statement, indent: str) -> None:
        if isinstance(statement, Note):
            self.note(statement, indent)
        elif isinstance(statement, form.If):
            self.branches(statement.arms, indent)
        elif isinstance(statement, form.Choice):
            prompt = f" {text_text(self.text(statement.prompt), self.namespace)}" if statement.prompt else ""
            self.add(f"{indent}choice{prompt}", statement.lines)
            for arm in statement.arms:
                self.option(arm, indent + INDENT)
        elif isinstance(statement, form.Draw):
            for arm in statement.arms:
                self.add(indent + self.edge(arm, weight=arm.weight))
        elif isinstance(statement, form.Goto):
            self.add(indent + edge_text({"to": self.target(statement.routine)}, self.namespace))
        else:
            self.add(indent + step_text(self.step(statement), self.namespace), lines_of(statement))

    def note(self, note: Note, indent: str) -> None:
        mark = {NoteKind.GAP: "TODO: ", NoteKind.ASSUMED: "ASSUMED: "}.get(note.kind, "")
        code = f": {self.quoter.quote(note.source)}" if note.source else ""
        self.add(indent + _comment(f"{mark}{note.text}{code}"))
        if mark:
            self.out.notes.append((len(self.out.lines), note))

    def branches(self, arms: tuple[Arm, ...], indent: str) -> None:
        if len(arms) == len(arms[0].body) == 1 and _takes_a_condition(first := arms[0].body[0]):
            step = self.step(first) | {"when": self.condition(arms[0].condition)}
            self.add(indent + step_text(step, self.namespace), lines_of(first))
            return
        for at, arm in enumerate(arms):
            test = "" if arm.condition is True else condition_text(self.condition(arm.condition), self.namespace)
            self.add(f"{indent}{'elif' if at else 'if'} {test}" if test else f"{indent}else")
            self.block(arm.body, indent + INDENT)

    def option(self, arm: Arm, indent: str) -> None:
        clauses = self.edge(arm)
        self.add(f"{indent}* {text_text(self.text(arm.label), self.namespace)} {clauses}".rstrip(), arm.lines)
        self.block(() if _target_of(arm) else arm.body, indent + INDENT)

    def edge(self, arm: Arm, **more: int) -> str:
        """For an arm with a body, only its clauses."""
        edge: dict[str, Any] = {"to": self.target(to)} if (to := _target_of(arm)) else {}
        if arm.condition is not True:
            edge["when"] = self.condition(arm.condition)
        return edge_text(edge | more, self.namespace)

    def target(self, routine: Routine, is_call: bool = False) -> str:
        """A call of a bare name would go to the graph of that name, if there is one."""
        is_near = routine.home == self.file.graph and not (is_call and routine.name in self.file.neighbours)
        return routine.name if is_near else f"{self.namespace}:{routine.home}#{routine.name}"

    def step(self, statement: Statement) -> dict[str, Any]:
        match statement:
            case form.Say(text, speaker, voice):
                args = {"text": self.text(text)} | ({"speaker": self.text(speaker)} if speaker else {})
                return {"op": core.SAY, "args": args | ({"voice": f"assets/{self.namespace}/{voice}"} if voice else {})}
            case form.Shuffle(says):
                voiced = {"speaker": self.text(says[0].speaker)} if says[0].speaker else {}
                return {
                    "op": model.VARY,
                    "args": {"mode": "shuffle", "texts": [self.text(s.text) for s in says]} | voiced,
                }
            case form.Set(flag, BinaryOp("+" | "-" as sign, left, right)) if left is flag:
                return {"op": core.SET, "args": {"ops": [Assignment(self.id(flag), self.term(right), f"{sign}=")]}}
            case form.Set(flag, value):
                given = Truth(self.condition(value)) if isinstance(value, Test | Group) else self.term(value)
                return {"op": core.SET, "args": {"ops": [Assignment(self.id(flag), given)]}}
            case form.Call(routine):
                return {"op": model.CALL, "args": {"to": self.target(routine, is_call=True)}}
            case form.Wait(ms):
                return {"op": core.WAIT, "args": {"ms": ms}}
            case form.Step(op, args, is_optional):
                return {"op": op, "args": args} | ({"optional": True} if is_optional else {})
        return {"op": model.RETURN if isinstance(statement, form.Return) else core.END}

    def id(self, flag: Flag) -> str:
        return f"{self.namespace}:{flag.name}"

    def term(self, term: Any) -> Any:
        if isinstance(term, BinaryOp):
            return Arithmetic(term.sign, self.term(term.left), self.term(term.right))
        return Read(self.id(term)) if isinstance(term, Flag) else term

    def condition(self, condition: Any) -> Any:
        if isinstance(condition, Group):
            return {"all" if condition.is_all else "any": [*map(self.condition, condition.parts)]}
        op, left, right = condition
        if not isinstance(right, bool):
            return Comparison(op, self.term(left), self.term(right))
        test = {"flag": self.id(left), "op": "eq", "value": True}
        return test if right else {"not": test}

    def text(self, text: Text) -> Any:
        pieces = tuple(self.term(piece.value) if isinstance(piece, Shown) else piece for piece in text)
        return Fill(pieces) if any(isinstance(piece, Shown) for piece in text) else "".join(pieces)


def _takes_a_condition(statement: Statement) -> bool:
    if isinstance(statement, form.Set):
        return not isinstance(statement.value, Test | Group)
    return isinstance(statement, form.Say | form.Call | form.Return)


def _target_of(arm: Arm) -> Routine | None:
    return arm.body[0].routine if len(arm.body) == 1 and isinstance(arm.body[0], form.Goto) else None


def _comment(text: str) -> str:
    return f"# {printable(text)}".rstrip().replace("\u2028", " ").replace("\u2029", " ")
