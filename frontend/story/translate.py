"""Turns one statement or part of the syntax tree into IR, with its names in full. Raises LineFault."""

from typing import Any

from lark import Token

from ...grammar.story_terms import ASSET_FIELDS, COMMANDS, COMPARISONS, qualify
from ...middle.diagnostics import did_you_mean
from ...middle.graph import core, ir
from ...middle.graph.ir import Json
from . import tree
from .assembly import assembly_step
from .faults import NO_CONDITION_HERE
from .tree import Span
from .words import LineFault, loose_value, repeated, shown, spelling

_VERBATIM_FIELDS = ("id", "target", "transition")  # strings even where they look like numbers


def graph_fields(heading: tree.GraphHeading, namespace: str) -> Json:
    name = _only_name(heading.keyword, heading, ("entry", "ir"))
    fields = {"id": qualify(name, namespace)}
    for attribute in heading.attributes:
        if attribute.name in fields:
            raise repeated(attribute.name, attribute.span)
        fields[attribute.name] = _name(attribute.value, attribute.span)
    return fields


def label_name(label: tree.Command) -> str:
    return _only_name(label.name, label)


def _only_name(keyword: Token, statement: tree.GraphHeading | tree.Command, attributes: tuple[str, ...] = ()) -> str:
    if len(statement.arguments) != 1 or (isinstance(statement, tree.Command) and statement.is_optional):
        raise LineFault("STORY_ARGUMENT", f"'{keyword}' takes one name, with no spaces in it", keyword)
    for attribute in statement.attributes:
        if attribute.name not in attributes:
            remedy = did_you_mean(attribute.name, attributes)
            raise LineFault("STORY_ARGUMENT", f"a {keyword} has no {shown(attribute.name)}", attribute.span, remedy)
    return _name(statement.arguments[0], keyword)


def _name(value: tree.Argument, at: Token | Span) -> str:
    if not isinstance(value, Token) or not spelling(value):
        raise LineFault("STORY_ARGUMENT", "this needs a name", at)
    return spelling(value)


def step(statement: tree.Step, namespace: str) -> ir.Step:
    """A choice comes without its options."""
    if isinstance(statement, tree.Assembly):
        made = assembly_step(statement, namespace)
    else:
        op, args = _op_and_args(statement, namespace)
        made = {"op": op}
        for attribute in statement.attributes:
            if attribute.name in (made if attribute.name == "label" else args):
                raise repeated(attribute.name, attribute.span)
            if attribute.name == "label":
                made["label"] = _name(attribute.value, attribute.span)
            else:
                args[attribute.name] = _argument(op, attribute.name, attribute.value, namespace)
        if args or (isinstance(statement, tree.Command) and statement.arguments):
            made["args"] = args
    if statement.is_optional:
        made["optional"] = True
    return made


def _op_and_args(statement: tree.Step, namespace: str) -> tuple[str, Json]:
    match statement:
        case tree.Say(speaker=speaker):
            args = {"speaker": text(speaker, namespace)} if speaker else {}
            return core.SAY, {**args, "text": text(statement.text, namespace)}
        case tree.Choice(prompt=prompt):
            args = {"prompt": text(prompt, namespace)} if prompt else {}
            return core.CHOICE, {**args, "options": []}
        case tree.Changes(changes=changes):
            return core.SET, {"ops": [_change(change, namespace) for change in changes]}
        case tree.Jump(label=label, condition=tree.Condition() as when):
            return core.JUMP_IF, {"when": condition(when, namespace), "to": label.text}
        case tree.Jump(label=label):
            return core.JUMP, {"to": label.text}
        case tree.Command(name=name, arguments=arguments):
            return _command(name, arguments, namespace)
    raise TypeError(type(statement))


def _change(change: tree.Assignment | tree.Flip, namespace: str) -> Json:
    flag = qualify(change.flag.text, namespace)
    if isinstance(change, tree.Flip):
        return {"flag": flag, "op": change.action}
    value = -change.value.value if change.sign == "-=" else change.value.value
    return {"flag": flag, "op": "set" if change.sign == "=" else "add", "value": value}


def _command(word: Token, arguments: list[tree.Argument], namespace: str) -> tuple[str, Json]:
    op, slots = (core.PREFIX + word, COMMANDS[word]) if word in COMMANDS else (spelling(word), ())
    if len(arguments) == 1 and isinstance(arguments[0], tree.Literal) and type(arguments[0].value) is dict:
        return op, dict(arguments[0].value)
    if len(arguments) > len(slots):
        extra = arguments[len(slots)]
        remedy = "give it as name=value; a path or name has no spaces"
        if extra == "if":
            remedy = NO_CONDITION_HERE
        elif word not in COMMANDS and not word.islower():
            remedy = 'if this is a line of dialogue, put its words in quotes: Name: "text"'
        elif all(isinstance(part, Token) and part.strip(".").isalpha() for part in arguments) and word in COMMANDS:
            remedy = f"if these are words to show, put the line in quotes; or else {remedy}"
        at = extra if isinstance(extra, Token) else word
        raise LineFault("STORY_ARGUMENT", f"{shown(word)} does not take this", at, remedy)
    if slots and not arguments:
        remedy = f"write {word} {' '.join(slots).upper()}"
        raise LineFault("STORY_ARGUMENT", f"'{word}' needs its {slots[0]}", word, remedy)
    return op, {slot: _argument(op, slot, value, namespace) for slot, value in zip(slots, arguments, strict=False)}


def _argument(op: str, name: str, word: tree.Argument, namespace: str) -> Any:
    if isinstance(word, tree.Literal):
        return word.value
    if not op.startswith(core.PREFIX):
        return loose_value(word)
    if name in ASSET_FIELDS and word not in ("none", "null"):
        path = spelling(word)
        if "/" not in path:
            remedy = "put its kind first, as in bg/dock.png or voice/hello.ogg"
            raise LineFault("STORY_VALUE", f"{shown(path)} is not an asset path", word, remedy)
        return path if path.startswith("assets/") else f"assets/{namespace}/{path}"
    if name == "name":
        return qualify(spelling(word), namespace)
    return spelling(word) if name in _VERBATIM_FIELDS else loose_value(word)


def text(part: tree.Text, namespace: str) -> Any:
    if isinstance(part, tree.Literal):
        return part.value
    if isinstance(part, tree.Key):
        return {"key": qualify(part.name, namespace)}
    return [{"text": run.text, **run.style} for run in part.runs]


def edge(part: tree.Edge, source: str, namespace: str) -> Json:
    other, mark, node = part.target.text.partition("#")
    fields: Json = {"from": source, "to": f"{qualify(other, namespace)}#{node}" if mark else other}
    unmet: Json = {}
    for clause in part.clauses:
        if isinstance(clause, tree.When):
            fields["when"] = condition(clause.condition, namespace)
        elif isinstance(clause, tree.Setting):
            fields[clause.name] = clause.value
        else:
            if clause.mode != "default":
                unmet["unmet"] = clause.mode
            if clause.hint:
                unmet["unmetText"] = text(clause.hint, namespace)
    return fields | unmet


def condition(root: tree.Condition, namespace: str) -> Json:
    """Does not recurse, since nothing has checked the depth yet."""
    whole: Json = {}
    pending = [(root, whole)]
    for part, made in pending:
        match part:
            case tree.Truth(flag=flag):
                made.update(flag=qualify(flag.text, namespace), op="eq", value=True)
            case tree.Comparison(flag=flag, sign=sign, value=literal):
                made.update(flag=qualify(flag.text, namespace), op=COMPARISONS[sign], value=literal.value)
            case tree.Presence(flag=flag, is_set=is_set):
                made.update(flag=qualify(flag.text, namespace), op="set" if is_set else "unset")
            case tree.Parenthesized(inner=inner):
                pending.append((inner, made))
            case tree.Not(inner=inner):
                made["not"] = {}
                pending.append((inner, made["not"]))
            case tree.Group(kind=kind, members=members):
                made[kind] = [{} for _ in members]
                pending += zip(members, made[kind], strict=True)
    return whole
