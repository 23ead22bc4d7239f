"""Papyrus source that only declares a script, so that the Creation Kit can compile other scripts against it."""

import re

from ...middle.bytecode.script import GLOBAL, Function, Property, Script

# Braces would end a doc comment, and a backslash joins lines. The compilers read their input in a code page.
_UNSAFE = re.compile(r"[^ -~]|[{}\\]")
_DEFAULTS = {"Bool": "False", "Int": "0", "Float": "0.0", "String": '""'}


def write_header(script: Script, functions: list[Function], properties: list[Property]) -> bytes:
    item = script.objects[0]
    lines = [
        f"ScriptName {item.name}" + (f" extends {item.parent}" if item.parent else ""),
        _doc(item.doc),
        "",
        f"; Declarations only. Compiling this file would replace {item.name}.pex with a script that does nothing.",
    ]
    for function in functions:
        params = ", ".join(f"{param.type} {param.name}" for param in function.params)
        head = f"{function.return_type} Function {function.name}({params})".removeprefix("None ")
        body = [f"  Return {_DEFAULTS[function.return_type]}"] if function.return_type in _DEFAULTS else []
        lines += ["", head + " Global" * (function.flags & GLOBAL), _doc(function.doc), *body, "EndFunction"]
    for prop in properties:
        # Not Auto: a child script would then reach for a variable that is not there.
        lines += ["", f"{prop.type} Property {prop.name} Hidden", _doc(prop.doc)]
        lines += [f"  {prop.type} Function Get()", f"    Return {_DEFAULTS[prop.type]}", "  EndFunction"]
        lines += [f"  Function Set({prop.type} value)", "  EndFunction", "EndProperty"]
    return "\r\n".join([*lines, ""]).encode()


def _doc(text: str) -> str:
    return "{" + _UNSAFE.sub(lambda match: f"<U+{ord(match[0]):04X}>", text) + "}"
