"""Turns one statement or part of the syntax tree into IR, with its names in full. Raises LineFault."""

import re
from typing import Any

from lark import Token

from ...grammar.story_terms import ASSET_FIELDS, COMMANDS, qualify
from ...middle.diagnostics import did_you_mean
from ...middle.graph import actions, core, expressions, ir
from ...middle.graph.comparisons import BY_SIGN
from ...middle.graph.ir import Json
from ...middle.rich import model
from .assembly import assembly_step
from .syntax import tree
from .syntax.tree import Span
from .syntax.words import LineFault, is_misspelt_value, loose_value, not_a_value, repeated, shown, spelling

_VERBATIM_FIELDS = ("id", "target", "transition")  # strings even where they look like numbers


def graph_fields(heading: tree.GraphHeading, namespace: str) -> Json:
    name = _only_name(heading.keyword, heading, ("entry", "ir"))
    fields = {"id": qualify(name, namespace)}
    for attribute in heading.attributes:
        if attribute.name in fields:
            raise repeated(attribute.name, attribute.span)
        fields[attribute.name] = _name(attribute.value, attribute.span)
    return fields


def declaration(statement: tree.Declaration, namespace: str) -> model.Declaration:
    low, high = (expression(bound, namespace) for bound in statement.bounds) if statement.bounds else (None, None)
    flag, value = qualify(statement.name.text, namespace), expression(statement.value, namespace)
    return model.Declaration(
        flag, value, None if low is None or high is None else (low, high), statement.keyword == "const"
    )


def label_name(label: tree.Command) -> str:
    if label.condition:
        raise LineFault("STORY_ARGUMENT", "a label takes no condition", label.condition.span, "put it on the jump")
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


def step(statement: tree.Step, namespace: str) -> Json:
    """A choice comes without its options."""
    if isinstance(statement, tree.Assembly):
        made: Json = dict(assembly_step(statement, namespace))
    elif isinstance(statement, tree.Command) and statement.name in actions.WORDS:
        made = _action(statement, namespace)
    else:
        op, args = _op_and_args(statement, namespace)
        made = {"op": op}
        for attribute in statement.attributes:
            if attribute.name in (made if attribute.name == "label" else args):
                raise repeated(attribute.name, attribute.span)
            if attribute.name == "label":
                made["label"] = _name(attribute.value, attribute.span)
            elif ":" not in op:
                args[attribute.name] = _id(attribute, op)
            else:
                args[attribute.name] = _argument(op, attribute.name, attribute.value, namespace)
        if args or (isinstance(statement, tree.Command) and statement.arguments):
            made["args"] = args
        if statement.condition and not isinstance(statement, tree.Jump):
            if op in (core.JUMP, core.JUMP_IF):
                raise LineFault(
                    "STORY_ARGUMENT", "a jump has one condition", statement.condition.span, "write jump label if …"
                )
            made["when"] = condition(statement.condition, namespace)
    if statement.is_optional:
        if ":" not in made["op"]:
            raise LineFault("STORY_ARGUMENT", "this cannot be optional", remedy="every engine can play it")
        made["optional"] = True
    return made


def _action(command: tree.Command, namespace: str) -> Json:
    op = actions.PREFIX + command.name
    slots, made = actions.ACTIONS[op][:2], dict[str, Any](op=op, args={}, optional=True)
    words = dict(zip(slots, command.arguments, strict=False))
    if len(command.arguments) > len(slots):
        remedy = f"{actions.usage(op)}, with quotes around a name that has spaces; or put a line of dialogue in quotes"
        raise LineFault("STORY_ARGUMENT", f"'{command.name}' takes only two words", command.name, remedy)
    for attribute in command.attributes:
        if attribute.name in (*words, *made.keys() & {"label"}):
            raise repeated(attribute.name, attribute.span)
        if attribute.name == "label":
            made["label"] = _name(attribute.value, attribute.span)
        else:
            words[attribute.name] = attribute.value
    for key, word in words.items():
        value = (
            word.value if isinstance(word, tree.Literal) else spelling(word) if key == slots[0] else loose_value(word)
        )
        is_flag = key == slots[1] and isinstance(word, Token) and isinstance(value, str) and word.type == "NAME"
        made["args"][key] = {"flag": qualify(value, namespace)} if is_flag else value
    try:
        actions.operands(op, made["args"])
    except actions.ActionFault as fault:
        at = words.get(fault.key)
        raise LineFault(
            "STORY_ARGUMENT", fault.message, at if isinstance(at, Token) else command.name, fault.remedy
        ) from None
    return made | ({"when": condition(command.condition, namespace)} if command.condition else {})


def _id(attribute: tree.Attribute, op: str) -> str:
    """The only argument that a call or a variation takes by name."""
    if attribute.name != "id" or op == model.RETURN:
        raise LineFault("STORY_ARGUMENT", f"this line takes no {shown(attribute.name)}", attribute.span, "leave it out")
    name = _name(attribute.value, attribute.span)
    if not re.fullmatch(ir.ID_PATTERN, name):
        raise LineFault("STORY_ARGUMENT", f"{shown(name)} is not an id", attribute.span, "leave out spaces and #")
    return name


def _op_and_args(statement: tree.Step, namespace: str) -> tuple[str, Json]:
    match statement:
        case tree.Say(speaker=speaker):
            args = {"speaker": text(speaker, namespace)} if speaker else {}
            return core.SAY, {**args, "text": text(statement.text, namespace)}
        case tree.Variation(speaker=speaker, mode=mode, texts=texts):
            args = {"speaker": text(speaker, namespace)} if speaker else {}
            return model.VARY, {**args, "mode": mode, "texts": [text(part, namespace) for part in texts]}
        case tree.Call(target=callee):
            return model.CALL, {"to": _target(callee, namespace)}
        case tree.Return():
            return model.RETURN, {}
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


def _change(change: tree.Assignment | tree.Flip, namespace: str) -> Json | expressions.Assignment:
    flag = qualify(change.flag.text, namespace)
    if isinstance(change, tree.Flip):
        return {"flag": flag, "op": change.action}
    if isinstance(change.value, tree.Condition):
        return expressions.Assignment(flag, expressions.Truth(condition(change.value, namespace)))
    if not isinstance(change.value, tree.Literal):
        return expressions.Assignment(flag, expression(change.value, namespace), change.sign)
    value = -change.value.value if change.sign == "-=" else change.value.value
    return {"flag": flag, "op": "set" if change.sign == "=" else "add", "value": value}


def _command(word: Token, arguments: list[tree.Argument], namespace: str) -> tuple[str, Json]:
    op, slots = (core.PREFIX + word, COMMANDS[word]) if word in COMMANDS else (spelling(word), ())
    if len(arguments) == 1 and isinstance(arguments[0], tree.Literal) and type(arguments[0].value) is dict:
        return op, dict(arguments[0].value)
    if len(arguments) > len(slots):
        extra = arguments[len(slots)]
        remedy = "give it as name=value; a path or name has no spaces"
        if word not in COMMANDS and not word.islower():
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
    if isinstance(part, tree.Filled):
        return expressions.Fill(tuple(p if isinstance(p, str) else expression(p, namespace) for p in part.pieces))
    return [
        {"text": run.text if isinstance(run.text, str) else text(run.text, namespace), **run.style} for run in part.runs
    ]


def _target(name: tree.Name, namespace: str) -> str:
    other, mark, node = name.text.partition("#")
    return f"{qualify(other, namespace)}#{node}" if mark else other


def edge(part: tree.Edge, namespace: str) -> Json:
    """Without its `from`."""
    return {"to": _target(part.target, namespace), **edge_fields(part.clauses, namespace)}


def edge_fields(clauses: list[tree.Clause], namespace: str) -> Json:
    fields: Json = {}
    unmet: Json = {}
    for clause in clauses:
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


def condition(root: tree.Condition, namespace: str) -> Any:
    """Does not recurse, since nothing has checked the depth yet."""
    whole: list[Any] = [None]
    pending: list[tuple[tree.Condition, Any, str | int]] = [(root, whole, 0)]  # each with where it goes
    for part, holder, key in pending:
        match part:
            case tree.Parenthesized(inner=inner):
                pending.append((inner, holder, key))
            case tree.Not(inner=inner):
                holder[key] = {}
                pending.append((inner, holder[key], "not"))
            case tree.Group(kind=kind, members=members):
                holder[key] = {kind: [None] * len(members)}
                pending += ((member, holder[key][kind], at) for at, member in enumerate(members))
            case _:
                holder[key] = _test(part, namespace)
    return whole[0]


def _test(part: tree.Condition, namespace: str) -> expressions.Condition:
    match part:
        case tree.Truth(flag=tree.Name() as flag):
            return {"flag": qualify(flag.text, namespace), "op": "eq", "value": True}
        case tree.Truth(flag=visits):
            return expressions.Comparison("gt", expression(visits, namespace), 0)
        case tree.Presence(flag=flag, is_set=is_set):
            return {"flag": qualify(flag.text, namespace), "op": "set" if is_set else "unset"}
        case tree.Comparison(left=tree.Name() as flag, sign=sign, right=tree.Literal() as literal):
            return {"flag": qualify(flag.text, namespace), "op": BY_SIGN[sign], "value": literal.value}
        case tree.Comparison(left=left, sign=sign, right=right):
            return expressions.Comparison(BY_SIGN[sign], expression(left, namespace), expression(right, namespace))
    raise TypeError(type(part))


def expression(part: tree.Expression, namespace: str) -> expressions.Expression:
    match part:
        case tree.Literal(value=bool() | int() | float() | str() as value):
            return value
        case tree.Name(text=word):
            if is_misspelt_value(word) and part.span.end_column - part.span.column == len(word):  # not in backticks
                raise not_a_value(word, part.span)
            return expressions.Read(qualify(word, namespace))
        case tree.Visits(target=node):
            return expressions.Visits(_target(node, namespace))
        case tree.Negative(operand=operand):
            return expressions.Arithmetic("-", 0, expression(operand, namespace))
        case tree.Arithmetic(left=left, sign=sign, right=right):
            return expressions.Arithmetic(sign, expression(left, namespace), expression(right, namespace))
    raise LineFault("STORY_VALUE", "a flag cannot hold none", part.span, "write a number, true, false or a string")
