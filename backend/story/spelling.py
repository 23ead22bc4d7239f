"""The .story spelling of each part of a graph."""

from functools import lru_cache
from typing import Any

from ...grammar import story_terms as terms
from ...grammar.story_terms import quote, unqualify
from ...middle.bytecode.opcodes import BY_GRAPH_OP, PEX_PREFIX
from ...middle.graph import core
from ...middle.graph.ir import Condition, Edge, Json, Step, Text
from ...middle.graph.pex_steps import GRAPH_SLOTS

_SIGNS = {op: sign for sign, op in terms.COMPARISONS.items()}


def name_text(name: str) -> str:
    return name if terms.WORD.fullmatch(name) else quote(name, "`")


def _is_plain_word(text: str) -> bool:
    """Whether the reader takes it for a word, and not for a number or constant."""
    return bool(terms.WORD.fullmatch(text)) and text[0] not in "0123456789" and text not in terms.CONSTANTS


def _flag_text(flag: str, namespace: str) -> str:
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


def text_text(text: Text, namespace: str) -> str:
    if isinstance(text, str):
        return quote(text)
    if isinstance(text, dict):
        return f"@{name_text(unqualify(text['key'], namespace))}"
    runs = (["bold" if "bold" in run else "", run.get("color"), quote(run["text"])] for run in text)
    return f"[{', '.join(' '.join(filter(None, words)) for words in runs)}]"


def condition_text(condition: Condition, namespace: str) -> str:
    if "flag" in condition:
        flag, op = _flag_text(condition["flag"], namespace), condition["op"]
        if op in ("set", "unset"):
            return f"{flag} is {op}"
        return (
            flag
            if op == "eq" and condition["value"] is True
            else f"{flag} {_SIGNS[op]} {_json_text(condition['value'])}"
        )
    if "not" in condition:
        return f"not {_part_text(condition['not'], namespace)}"
    ((kind, parts),) = condition.items()
    if len(parts) == 1:
        return f"{kind}({condition_text(parts[0], namespace)})"
    return (" and " if kind == "all" else " or ").join(_part_text(part, namespace) for part in parts)


def _part_text(condition: Condition, namespace: str) -> str:
    text = condition_text(condition, namespace)
    return f"({text})" if len(condition.get("all") or condition.get("any") or ()) > 1 else text


def edge_text(edge: Edge, namespace: str, default_id: str | None = None) -> str:
    other, mark, node = edge["to"].rpartition("#")
    words = ["->", name_text(f"{unqualify(other, namespace)}{mark}{node}")]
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


def step_text(step: Step, namespace: str) -> str:
    """One line. A choice's options are not part of it."""
    op = step["op"]
    if op.startswith(core.PREFIX) and step.get("args") != {}:
        text = _core_text(op.removeprefix(core.PREFIX), dict(step.get("args", {})), namespace)
    else:
        text = _assembly_text(step, namespace) or _extension_text(step)
    if "label" in step:
        text += f" label={name_text(step['label'])}"
    return f"optional {text}" if "optional" in step else text


def _core_text(name: str, args: Json, namespace: str) -> str:
    """Takes from `args` what has a place in the syntax, and prints the rest as name=value."""
    if name == "say":
        words = [text_text(args.pop("text"), namespace)]
        if args.get("speaker") is not None:
            speaker = args.pop("speaker")
            is_bare = isinstance(speaker, str) and terms.SPEAKER.fullmatch(speaker)
            words.insert(0, f"{speaker if is_bare else text_text(speaker, namespace)}:")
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


def _changes_text(operations: list[Json], namespace: str) -> str:
    parts, previous = [], ""
    for operation in operations:
        flag, op, value = _flag_text(operation["flag"], namespace), operation["op"], operation.get("value", 0)
        if op in ("toggle", "unset"):
            parts.append(f"{op} {flag}")
        else:
            sign, value = ("=", value) if op == "set" else ("-=", -value) if value < 0 else ("+=", value)
            parts.append(f"{'' if previous in ('set', 'add') else 'set '}{flag} {sign} {_json_text(value)}")
        previous = op
    return ", ".join(parts)


def _extension_text(step: Step) -> str:
    op, is_pex = step["op"], step["op"].startswith(PEX_PREFIX)
    if "args" not in step:
        return quote(op, "`") if is_pex else op  # bare, it would be read as assembly
    args = step["args"]
    if args and not is_pex and all(key.isascii() and key.isidentifier() and key != "label" for key in args):
        return " ".join([op, *(f"{key}={_value_text(value)}" for key, value in args.items())])
    return f"{op} {_json_text(args)}"


def _assembly_text(step: Step, namespace: str) -> str | None:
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
