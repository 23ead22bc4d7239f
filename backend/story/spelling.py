"""The .story spelling of each part of a graph."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from ...grammar import story_terms as terms
from ...grammar.story_terms import quote, unqualify
from ...middle.bytecode.opcodes import BY_GRAPH_OP, PEX_PREFIX
from ...middle.graph import actions, core
from ...middle.graph.comparisons import SIGNS
from ...middle.graph.expressions import (
    Arithmetic,
    Assignment,
    Comparison,
    Condition,
    Expression,
    Fill,
    Read,
    Truth,
    Visits,
)
from ...middle.graph.ir import Json, Text
from ...middle.graph.pex_steps import GRAPH_SLOTS
from ...middle.rich import model

_PRECEDENCES = {"+": 1, "-": 1, "*": 2, "/": 2, "%": 2}
_TIGHTEST = 3


def name_text(name: str) -> str:
    return name if terms.WORD.fullmatch(name) else quote(name, "`")


def _is_plain_word(text: str) -> bool:
    """Whether the reader takes it for a word, and not for a number or constant."""
    return bool(terms.WORD.fullmatch(text)) and text[0] not in "0123456789" and text not in terms.CONSTANTS


def flag_text(flag: str, namespace: str) -> str:
    name = unqualify(flag, namespace)
    return name if _is_plain_word(name) and name not in terms.FLAG_KEYWORDS else quote(name, "`")


def _json_text(value: Any) -> str:
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_json_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{quote(key)}: {_json_text(part)}" for key, part in value.items()) + "}"
    return "null" if value is None else str(value).lower()


def _value_text(value: Any) -> str:
    return value if isinstance(value, str) and _is_plain_word(value) else _json_text(value)


def _target_text(target: str, namespace: str) -> str:
    other, mark, node = target.rpartition("#")
    return name_text(f"{unqualify(other, namespace)}{mark}{node}")


def expression_text(expression: Expression, namespace: str, around: int = 0) -> str:
    """In brackets, if it binds less tightly than the precedence `around` it."""
    match expression:
        case Read(flag):
            return flag_text(flag, namespace)
        case Visits(target):
            return f"visits({_target_text(target, namespace)})"
        case Arithmetic("-", 0, Read() | Visits() | Arithmetic() as operand) if type(expression.left) is int:
            return f"-{expression_text(operand, namespace, _TIGHTEST)}"
        case Arithmetic(sign, left, right):
            own = _PRECEDENCES[sign]
            text = f"{expression_text(left, namespace, own)} {sign} {expression_text(right, namespace, own + 1)}"
            return f"({text})" if own < around else text
    return _json_text(expression)


def declaration_text(declaration: model.Declaration, namespace: str) -> str:
    keyword, name = "const" if declaration.is_constant else "var", flag_text(declaration.flag, namespace)
    bounds = "..".join(expression_text(bound, namespace) for bound in declaration.bounds or ())
    return f"{keyword} {name} = {expression_text(declaration.value, namespace)}{bounds and ' in '}{bounds}"


def template_text(fill: Fill, namespace: str) -> str:
    """What stands between its quotes, but for escapes."""
    return "".join(
        piece.replace("{", "{{").replace("}", "}}")
        if isinstance(piece, str)
        else f"{{{expression_text(piece, namespace)}}}"
        for piece in fill.pieces
    )


def text_text(text: Text | Fill, namespace: str) -> str:
    if isinstance(text, str):
        return quote(text)
    if isinstance(text, Fill):
        return f"${quote(template_text(text, namespace))}"
    if isinstance(text, dict):
        return f"@{name_text(unqualify(text['key'], namespace))}"
    runs = (["bold" if "bold" in run else "", run.get("color"), text_text(run["text"], namespace)] for run in text)
    return f"[{', '.join(' '.join(filter(None, words)) for words in runs)}]"


def condition_text(condition: Condition, namespace: str) -> str:
    if isinstance(condition, Comparison):
        left, right = (expression_text(side, namespace) for side in (condition.left, condition.right))
        return f"{left} {SIGNS[condition.op]} {right}"
    if "flag" in condition:
        flag, op = flag_text(condition["flag"], namespace), condition["op"]
        if op in ("set", "unset"):
            return f"{flag} is {op}"
        return (
            flag
            if op == "eq" and condition["value"] is True
            else f"{flag} {SIGNS[op]} {_json_text(condition['value'])}"
        )
    if "not" in condition:
        return f"not {_part_text(condition['not'], namespace)}"
    ((kind, parts),) = condition.items()
    if len(parts) == 1:
        return f"{kind}({condition_text(parts[0], namespace)})"
    return (" and " if kind == "all" else " or ").join(_part_text(part, namespace) for part in parts)


def _part_text(condition: Condition, namespace: str) -> str:
    text = condition_text(condition, namespace)
    is_group = isinstance(condition, dict) and len(condition.get("all") or condition.get("any") or ()) > 1
    return f"({text})" if is_group else text


def edge_text(edge: Mapping[str, Any], namespace: str, default_id: str | None = None) -> str:
    """For an option with a body, its clauses alone."""
    words = ["->", _target_text(edge["to"], namespace)] if "to" in edge else []
    if "when" in edge:
        words += ["if", condition_text(edge["when"], namespace)]
    if "unmet" in edge or "unmetText" in edge:
        words += ["else", edge.get("unmet", "default")]
    if "unmetText" in edge:
        words.append(text_text(edge["unmetText"], namespace))
    if "weight" in edge:
        words += ["weight", _json_text(edge["weight"])]
    if "once" in edge:
        words.append("once" if edge["once"] else "once=false")
    if edge.get("id") != default_id:
        words.append(f"id={name_text(edge['id'])}")
    return " ".join(words)


def step_text(step: Mapping[str, Any], namespace: str) -> str:
    """One line. A choice's options are not part of it, and an `if` or a `go` has no such line."""
    op = step["op"]
    action = _action_text(step, namespace)
    if op.startswith(core.PREFIX) and step.get("args") != {}:
        text = _core_text(op.removeprefix(core.PREFIX), dict(step.get("args", {})), namespace)
    elif action:
        text = action
    elif ":" not in op:
        text = _rich_text(op, step.get("args", {}), namespace)
    else:
        text = ("when" not in step and _assembly_text(step, namespace)) or _extension_text(step)
    if "when" in step:
        text += f" if {condition_text(step['when'], namespace)}"
    if "label" in step:
        text += f" label={name_text(step['label'])}"
    return f"optional {text}" if "optional" in step and not action else text


def _action_text(step: Mapping[str, Any], namespace: str) -> str:
    """Empty for any other instruction, and for one that the short form would not give back."""
    if "optional" not in step or actions.record_of(step) is None:
        return ""
    record, operand = (step["args"].get(slot) for slot in actions.ACTIONS[step["op"]][:2])
    words = [step["op"].removeprefix(actions.PREFIX), _value_text(record)]
    if operand is not None:
        words.append(flag_text(operand["flag"], namespace) if isinstance(operand, dict) else _json_text(operand))
    return " ".join(words)


def _speaker_text(speaker: Text, namespace: str) -> str:
    is_bare = isinstance(speaker, str) and terms.SPEAKER.fullmatch(speaker)
    return f"{speaker if is_bare else text_text(speaker, namespace)}:"


def _rich_text(op: str, args: Json, namespace: str) -> str:
    words = [_speaker_text(args["speaker"], namespace)] if "speaker" in args else []
    if op == model.VARY:
        words += [args["mode"], " | ".join(text_text(text, namespace) for text in args["texts"])]
    else:
        words += [op, _target_text(args["to"], namespace)] if op == model.CALL else [op]
    return " ".join([*words, f"id={name_text(args['id'])}"] if "id" in args else words)


def _core_text(name: str, args: Json, namespace: str) -> str:
    """Takes from `args` what has a place in the syntax, and prints the rest as name=value."""
    if name == "say":
        words = [text_text(args.pop("text"), namespace)]
        if args.get("speaker") is not None:
            words.insert(0, _speaker_text(args.pop("speaker"), namespace))
    elif name == "choice":
        return f"choice {text_text(args['prompt'], namespace)}" if "prompt" in args else "choice"
    elif name == "set":
        return _changes_text(args["ops"], namespace)
    elif name in ("jump", "jump-if"):
        condition = f" if {condition_text(args['when'], namespace)}" if "when" in args else ""
        return f"jump {name_text(args['to'])}{condition}"
    else:
        words = [
            name,
            *(_argument_text(slot, args.pop(slot), namespace) for slot in terms.COMMANDS[name] if slot in args),
        ]
    return " ".join([*words, *(f"{key}={_argument_text(key, value, namespace)}" for key, value in args.items())])


def _argument_text(key: str, value: Any, namespace: str) -> str:
    if value is None:
        return "none"
    if key in terms.ASSET_FIELDS:
        short = value.removeprefix(f"assets/{namespace}/")
        return name_text(value if short.startswith("assets/") else short)
    return name_text(unqualify(value, namespace)) if key == "name" else _value_text(value)


def _changes_text(operations: list[Json | Assignment], namespace: str) -> str:
    parts, is_after_set = [], False
    for operation in operations:
        if isinstance(operation, Assignment):
            flag, sign, value = operation.flag, operation.sign, operation.value
        elif operation["op"] in ("toggle", "unset"):
            parts.append(f"{operation['op']} {flag_text(operation['flag'], namespace)}")
            is_after_set = False
            continue
        else:
            flag, constant = operation["flag"], operation["value"]
            sign, value = (
                ("=", constant) if operation["op"] == "set" else ("-=", -constant) if constant < 0 else ("+=", constant)
            )
        text = _truth_text(value, namespace) if isinstance(value, Truth) else expression_text(value, namespace)
        parts.append(f"{'' if is_after_set else 'set '}{flag_text(flag, namespace)} {sign} {text}")
        is_after_set = True
    return ", ".join(parts)


def _truth_text(truth: Truth, namespace: str) -> str:
    """A flag on its own would read back as a copy."""
    condition, text = truth.condition, condition_text(truth.condition, namespace)
    return (
        f"{text} == true"
        if isinstance(condition, dict) and condition.get("op") == "eq" and condition["value"] is True
        else text
    )


def _extension_text(step: Mapping[str, Any]) -> str:
    op, is_pex = step["op"], step["op"].startswith(PEX_PREFIX)
    if "args" not in step:
        return quote(op, "`") if is_pex else op  # bare, it would be read as assembly
    args = step["args"]
    if args and not is_pex and all(key.isascii() and key.isidentifier() and key != "label" for key in args):
        return " ".join([op, *(f"{key}={_value_text(value)}" for key, value in args.items())])
    return f"{op} {_json_text(args)}"


def _assembly_text(step: Mapping[str, Any], namespace: str) -> str | None:
    """None where the line would not read back as the same JSON."""
    op, args = BY_GRAPH_OP.get(step["op"]), step.get("args")
    if op is None or args is None:
        return None
    words: list[Any] = [step["op"]]
    words += [_operand_text(args.get(slot, ()), is_name, namespace) for slot, is_name in GRAPH_SLOTS[op]]
    if type(args.get("type")) is str:
        words.append(f"type={_type_name(args['type'])}")
    if type(args.get("flag")) is str:
        words.append((flag := _assembly_flag(args["flag"], namespace)) and f"flag={flag}")
    if type(args.get("line")) is int:
        words.append(f"line={args['line']}")
    if len(words) - 1 + bool(op.rest) != len(args):
        return None
    if op.rest:
        if type(args.get(op.rest)) is not list:
            return None
        end = 1 + len(GRAPH_SLOTS[op])
        words[end:end] = [_operand_text(operand, False, namespace) for operand in args[op.rest]]
    return None if None in words else " ".join(words)


def _type_name(name: str) -> str:
    return name if terms.ASSEMBLY_NAME.fullmatch(name) else quote(name, "`")


@lru_cache(maxsize=4096)
def _assembly_name(name: str) -> str:
    return quote(name, "`") if name.lower() in terms.CONSTANTS else _type_name(name)


def _assembly_flag(flag: str, namespace: str) -> str | None:
    return name_text(unqualify(flag, namespace)) if ":" in flag else None


def _operand_text(operand: Any, is_name: bool, namespace: str) -> str | None:
    if type(operand) is str:
        return _assembly_name(operand) if is_name else quote(operand)
    if type(operand) is dict and len(operand) == 1:
        ((tag, inner),) = operand.items()
        if type(inner) is str and tag == ("string" if is_name else "var"):
            return quote(inner) if is_name else _assembly_name(inner)
        if type(inner) is str and tag == "flag":
            return (flag := _assembly_flag(inner, namespace)) and f"${flag}"
        return repr(inner) if tag == "float" and type(inner) is float else None
    return str(operand).lower() if operand is None or type(operand) in (bool, int) else None
