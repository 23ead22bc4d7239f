"""Parses one line of a .story. Names are left as written: the reader knows their namespace."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken

from ...grammar.parsers import load_parser
from ...grammar.story_terms import COMPARISONS, CONSTANTS, FLAG_KEYWORDS, SPEAKER, WORD
from ...middle.diagnostics import did_you_mean
from ...middle.graph import core
from ...middle.graph.ir import CONTINUE, Condition, Json, Text
from ...middle.limits import MAX_LINE_LENGTH
from .faults import explain, unknown_command
from .words import LineFault, loose_value, shown, spelling, strict_value

Attribute = tuple[str, Any, Token]  # its name, its value (a Token for a word or string), and where it stands

_COLORS = ("accent", "success", "warning", "danger", "neutral")
# Most lines are a plain heading, edge or line of dialogue, which this reads ten times faster than the parser.
_PLAIN_LINE = re.compile(rf'(==|->) ({WORD.pattern})(?: if (.+))?|(?:({SPEAKER.pattern}): )?"([^"\\]*+)"')
_PLAIN_TEST = re.compile(r"(not )?([A-Za-z_]\w*+(?:[.:]\w++)*+)(?: ([=!]=|[<>]=?) (-?[0-9]{1,20}|true|false))?")


@dataclass(slots=True)
class NodeLine:
    name: str  # as written


@dataclass(slots=True)
class EdgeLine:
    fields: Json


@dataclass(slots=True)
class OptionLine:
    text: Text
    edge: EdgeLine | str  # a new edge, or the id of one


@dataclass(slots=True)
class StepLine:
    """`op` is a core instruction with a syntax of its own, or any other line's first word, or a line of assembly."""

    op: str
    args: Json
    attributes: list[Attribute]
    operands: list[Any] | None = None
    optional: bool = False


Statement = NodeLine | EdgeLine | OptionLine | StepLine


def repeated(name: str, at: str) -> LineFault:
    return LineFault("STORY_REPEATED", f"{shown(name)} is given twice", at, "remove one of them")


def _fields(attributes: list[Attribute]) -> Json:
    fields = {}
    for name, value, token in attributes:
        if name in fields:
            raise repeated("if" if token.type == "IF" else name, token)
        fields[name] = value
    return fields


class _Statements(Transformer[Token, Statement]):
    def node(self, parts: list[Token]) -> NodeLine:
        return NodeLine(parts[0])

    def edge(self, parts: list[Any]) -> EdgeLine:
        fields: Json = {"to": spelling(parts[0])}
        if len(parts) > 1:
            clauses = parts[1:]
            for name, _, token in clauses:
                if token.type == "ATTRIBUTE" and name not in ("id", "once", "weight"):
                    remedy = did_you_mean(name, ("id", "once", "weight")) or "an edge can have id=, once= and weight="
                    raise LineFault("STORY_ARGUMENT", f"an edge has no {shown(name)}", token, remedy)
            fields |= _fields(clauses)
            fields |= fields.pop("else", {})
            for name in ("id", "once", "weight"):
                if type(fields.get(name)) is Token:
                    fields[name] = (spelling if name == "id" else loose_value)(fields[name])
        return EdgeLine(fields)

    def placed_edge(self, parts: list[Any]) -> EdgeLine:
        return EdgeLine({"from": spelling(parts[0]), **parts[1].fields})

    def when(self, parts: list[Any]) -> Attribute:
        return "when", parts[1], parts[0]

    def unmet(self, parts: list[Any]) -> Attribute:
        keyword, mode, *text = parts
        if mode not in ("disable", "hide", "default"):
            remedy = did_you_mean(mode, ("disable", "hide")) or 'write else disable "why", or else hide'
            raise LineFault("STORY_SYNTAX", f"{shown(mode)} cannot follow 'else'", mode, remedy)
        fields: Json = {} if mode == "default" else {"unmet": str(mode)}
        return "else", fields | ({"unmetText": text[0]} if text else {}), keyword

    def once(self, parts: list[Token]) -> Attribute:
        return "once", True, parts[0]

    def weight(self, parts: list[Token]) -> Attribute:
        return "weight", parts[1], parts[0]

    def option(self, parts: list[Any]) -> OptionLine:
        edge = parts[1] if len(parts) > 1 else CONTINUE
        return OptionLine(parts[0], spelling(edge) if isinstance(edge, str) else edge)

    def optional_step(self, parts: list[StepLine]) -> StepLine:
        parts[0].optional = True
        return parts[0]

    def narration(self, parts: list[Any]) -> StepLine:
        return StepLine(core.SAY, {"text": parts[0]}, parts[1:])

    def dialogue(self, parts: list[Any]) -> StepLine:
        speaker = parts[0][:-1].rstrip() if type(parts[0]) is Token else parts[0]
        return StepLine(core.SAY, {"speaker": speaker, "text": parts[1]}, parts[2:])

    def choice(self, parts: list[Any]) -> StepLine:
        prompt = {} if parts[0] is None else {"prompt": parts[0]}
        return StepLine(core.CHOICE, {**prompt, "options": []}, parts[1:])

    def changes(self, parts: list[Any]) -> StepLine:
        operations = [part for part in parts if type(part) is dict]
        return StepLine(core.SET, {"ops": operations}, parts[len(operations) :])

    def jump(self, parts: list[Any]) -> StepLine:
        label, _, condition, *attributes = parts
        if condition is None:
            return StepLine(core.JUMP, {"to": spelling(label)}, attributes)
        return StepLine(core.JUMP_IF, {"when": condition, "to": spelling(label)}, attributes)

    def command(self, parts: list[Any]) -> StepLine:
        operands = [part for part in parts[1:] if type(part) is not tuple]
        if fault := unknown_command(parts[0], bool(operands) and getattr(operands[-1], "type", "") == "STRING"):
            raise fault
        return StepLine(parts[0], {}, parts[1 + len(operands) :], operands)

    def assembly(self, parts: list[Token]) -> StepLine:
        return StepLine(parts[0], {}, [])

    def assignment(self, parts: list[Token]) -> Json:
        flag, sign, word = parts
        value = strict_value(word)
        if sign != "=" and type(value) not in (int, float):
            raise LineFault("STORY_VALUE", f"{sign} needs a number", word, "only numbers can be added")
        return {
            "flag": spelling(flag),
            "op": "set" if sign == "=" else "add",
            "value": -value if sign == "-=" else value,
        }

    def flip(self, parts: list[Token]) -> Json:
        return {"flag": spelling(parts[1]), "op": str(parts[0])}

    def any_of(self, parts: list[Condition]) -> Condition:
        return {"any": parts}

    def all_of(self, parts: list[Condition]) -> Condition:
        return {"all": parts}

    def truth(self, parts: list[Token]) -> Condition:
        return {"flag": _flag(parts[0]), "op": "eq", "value": True}

    def comparison(self, parts: list[Token]) -> Condition:
        return {"flag": _flag(parts[0]), "op": COMPARISONS[parts[1]], "value": strict_value(parts[2])}

    def presence(self, parts: list[Any]) -> Condition:
        flag, negated, state = parts
        if state not in ("set", "unset"):
            raise LineFault("STORY_SYNTAX", "'is' goes with 'set' or 'unset'", state, "to compare, write == or !=")
        return {"flag": _flag(flag), "op": "set" if (state == "set") == (negated is None) else "unset"}

    def negation(self, parts: list[Any]) -> Condition:
        return {"not": parts[1]}

    def group_of_one(self, parts: list[Any]) -> Condition:
        return {parts[0][:-1]: [parts[1]]}

    def plain(self, parts: list[Token]) -> str:
        return spelling(parts[0])

    def key_reference(self, parts: list[Token]) -> Json:
        return {"key": spelling(parts[0])}

    def run(self, parts: list[Token]) -> Json:
        styles: list[Attribute] = []
        for word in parts[:-1]:
            if word != "bold" and word not in _COLORS:
                remedy = did_you_mean(word, ("bold", *_COLORS)) or f"use bold, {', '.join(_COLORS)}"
                raise LineFault("STORY_VALUE", f"{shown(word)} is not a style", word, remedy)
            styles.append(("bold", True, word) if word == "bold" else ("color", str(word), word))
        return {"text": spelling(parts[-1]), **_fields(styles)}

    def attribute(self, parts: list[Any]) -> Attribute:
        return parts[0][:-1].rstrip(), parts[1], parts[0]

    def member(self, parts: list[Any]) -> Attribute:
        return spelling(parts[0]), parts[1], parts[0]

    def scalar(self, parts: list[Token]) -> Any:
        return strict_value(parts[0])

    array = runs = staticmethod(list[Any])
    object = staticmethod(_fields)


def _flag(word: Token) -> str:
    if type(loose_value(word)) is not str:
        remedy = f"put the flag first, as in coins >= 3; a flag of this name is written `{word[:40]}`"
        raise LineFault("STORY_SYNTAX", f"a condition tests a flag, and {shown(word)} is a value", word, remedy)
    return spelling(word)


def _parser() -> Lark:
    return load_parser("story", _Statements)


def is_blank(line: str) -> bool:
    """Also true of a comment."""
    code = line.lstrip()
    return not code or code.startswith(("#", "//"))


def _plain_condition(text: str) -> Condition | None:
    """Simple tests, joined all by `and` or all by `or`. Anything else is the parser's."""
    group, joint = ("any", " or ") if " or " in text else ("all", " and ")
    tests: list[Condition] = []
    for part in text.split(joint):
        plain = _PLAIN_TEST.fullmatch(part)
        if not plain or plain[2] in FLAG_KEYWORDS or plain[2] in CONSTANTS:
            return None
        negated, flag, sign, value = plain.groups()
        test = {"flag": flag, "op": COMPARISONS[sign or "=="], "value": loose_value(value or "true")}
        tests.append({"not": test} if negated else test)
    return tests[0] if len(tests) == 1 else {group: tests}


def parse_line(line: str) -> Statement:
    """Raises LineFault."""
    if len(line) > MAX_LINE_LENGTH:
        raise LineFault("STORY_LINE_TOO_LONG", f"this line has more than {MAX_LINE_LENGTH:,} characters")
    if plain := _PLAIN_LINE.fullmatch(line):
        mark, name, condition, speaker, text = plain.groups()
        if not mark:
            return StepLine(core.SAY, {"speaker": speaker, "text": text} if speaker else {"text": text}, [])
        if not condition:
            return NodeLine(name) if mark == "==" else EdgeLine({"to": name})
        if mark == "->" and (when := _plain_condition(condition)):
            return EdgeLine({"to": name, "when": when})
    try:
        return cast(Statement, _parser().parse(line))
    except UnexpectedInput as error:
        at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        raise explain(line, None if at_end else error.pos_in_stream) from None


@lru_cache(maxsize=16)
def tokens(line: str) -> list[Token]:
    """The tokens of a line that parses."""
    return list(_parser().parse_interactive(line).iter_parse())
