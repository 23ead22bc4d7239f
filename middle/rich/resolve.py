"""Checks one graph's statements against the story's scope, and copies them with every name resolved.

Each step, branch and edge of the copy has an `origin`: the path of the one that was written.
"""

from typing import Any, cast

from ..cancellation import checkpoint
from ..diagnostics import JsonPath
from ..graph import actions, core
from ..graph.expressions import Arithmetic, Assignment, Expression, Read, Truth, flag_changed
from ..graph.flags import clamped
from ..graph.ir import Document, FlagValue, Json
from . import model
from .faults import KINDS, Findings, LinkFault, short
from .model import Variable
from .scope import Scope
from .values import Values, is_constant, type_of

_TEXT_KEYS = {core.SAY: ("speaker", "text"), core.CHOICE: ("prompt",), model.VARY: ("speaker",)}


class Resolver:
    def __init__(self, scope: Scope, document: Document, findings: Findings) -> None:
        self.scope, self.document, self.findings = scope, document, findings
        self.values = Values(scope, document, findings)

    def graph(self) -> Json:
        graph = self.document.graph
        nodes = {
            name: {"body": self._body(node["body"], ("nodes", name, "body"))} for name, node in graph["nodes"].items()
        }
        edges = [self._edge(dict(edge), ("edges", at)) for at, edge in enumerate(graph["edges"])]
        return {"ir": graph["ir"], "id": graph["id"], "entry": graph["entry"], "nodes": nodes, "edges": edges}

    def _body(self, body: list[Any], path: JsonPath) -> list[Json]:
        checkpoint()
        return [self._step(step, (*path, at)) for at, step in enumerate(body)]

    def _step(self, step: Json, path: JsonPath) -> Json:
        made = step | {"origin": path}
        with self.findings.noting(self.document):
            if "args" in step:
                made["args"] = self._args(step["op"], dict(step["args"]), (*path, "args"))
            if "when" in step:
                made["when"] = self.values.condition(step["when"], (*path, "when"))
        return made

    def _args(self, op: str, args: Json, path: JsonPath) -> Json:
        for key in args.keys() & _TEXT_KEYS.get(op, ()):
            args[key] = self.values.text(args[key], (*path, key))
        if op in core.STAGE_OPS:
            for key in (key for key, value in args.items() if isinstance(value, str) and key not in ("id", "target")):
                self.values.hint_at_argument(args[key], (*path, key))
        elif flag := actions.flag_of({"op": op, "args": args}):
            key = actions.ACTIONS[op].operand
            args[key] = self._action_operand(op, flag, (*path, key, "flag"))
        elif op == core.SET:
            args["ops"] = [self._operation(each, (*path, "ops", at)) for at, each in enumerate(args["ops"])]
        elif op == core.JUMP_IF:
            args["when"] = self.values.condition(args["when"], (*path, "when"))
        elif op == model.CALL:
            args["to"] = "#".join(
                self.scope.node(args["to"], self.document.graph["id"], (*path, "to"), prefers_graph=True)
            )
        elif op == model.VARY:
            args["texts"] = [self.values.text(text, (*path, "texts", at)) for at, text in enumerate(args["texts"])]
        elif key := {core.CHOICE: "options", model.IF: "branches", model.GO: "edges"}.get(op, ""):
            args[key] = [self._edge(each, (*path, key, at)) for at, each in enumerate(args[key])]
        return args

    def _action_operand(self, op: str, flag: str, path: JsonPath) -> Any:
        if op == actions.READ:
            self._refuse_constant(flag, path)
        elif flag not in self.scope.names:
            self.values.variable(flag, path, None)  # says what may have been meant
        number = self.values.number(Read(flag), path)
        return {"flag": flag} if isinstance(number, Read) else number

    def _refuse_constant(self, flag: str, path: JsonPath) -> None:
        if flag in self.scope.constants:
            raise LinkFault("STORY_CONSTANT", path, f"{short(flag)} is a constant", "to change it, declare it with var")

    def _edge(self, edge: Json, path: JsonPath) -> Json:
        """Or an option or a branch, which have some of an edge's fields."""
        made = edge | {"origin": path}
        with self.findings.noting(self.document):
            for key in ("text", "unmetText"):
                if key in edge:
                    made[key] = self.values.text(edge[key], (*path, key))
            if "when" in edge:
                made["when"] = self.values.condition(edge["when"], (*path, "when"))
            if edge.get("to", "").endswith("#"):
                made["to"] = "#".join(self.scope.node(edge["to"], self.document.graph["id"], (*path, "to")))
        if "body" in edge:
            made["body"] = model.Block(self._body(edge["body"], (*path, "body")))
        return made

    def _operation(self, operation: Json | Assignment, path: JsonPath) -> Json | Assignment:
        flag, place = flag_changed(operation), (*path, "flag")
        self._refuse_constant(flag, place)
        if isinstance(operation, Assignment):
            return self._assignment(operation, path)
        self.values.mention(flag, place)
        variable = self.scope.declared(flag)
        return self._change(operation, variable, path) if variable else operation

    def _change(self, operation: Json, variable: Variable, path: JsonPath) -> Json | Assignment:
        """One that the IR has, of a declared flag."""
        flag, op, value = operation["flag"], operation["op"], operation.get("value", False)
        if op == "unset":
            message = f"{short(flag)} is declared, so it always has a value"
            raise LinkFault("STORY_TYPE", (*path, "flag"), message, "set it to its starting value")
        if type(variable.start) is int and type(value) in (int, float):
            value = cast(int, self.values.whole(value, value, (*path, "value")))
            if op == "add":
                return Assignment(flag, Arithmetic("+", Read(flag, variable.start), value), bounds=variable.bounds)
            return operation | {"value": clamped(value, variable.bounds)}
        _check_fit(
            flag, variable.start, float if type(value) is int and type(variable.start) is float else type(value), path
        )
        return operation

    def _assignment(self, written: Assignment, path: JsonPath) -> Json | Assignment:
        flag, sign, inner = written.flag, written.sign, (*path, "value")
        declared = self.scope.declared(flag)
        value: Expression | Truth
        if isinstance(written.value, Truth):
            value = Truth(self.values.condition(written.value.condition, (*inner, "condition")))
        else:
            wanted = int if sign != "=" else type(declared.start) if declared else None
            value = self.values.expression(written.value, inner, wanted)
            if is_constant(value) and (sign == "=" or type(value) in (int, float)):
                constant: Any = value
                op = {
                    "flag": flag,
                    "op": "set" if sign == "=" else "add",
                    "value": -constant if sign == "-=" else constant,
                }
                return self._operation(op, path)
            if sign != "=":
                own = self.values.number(Read(flag), (*path, "flag"))
                value = Arithmetic(sign[0], own, self.values.whole(value, written.value, inner))
            elif isinstance(value, Read) and type_of(value) is bool:
                value = Truth({"flag": value.flag, "op": "eq", "value": True})
        kind = bool if isinstance(value, Truth) else type_of(value)
        variable = self.values.variable(flag, (*path, "flag"), kind)
        _check_fit(flag, variable.start, kind, path)
        return Assignment(flag, value, bounds=variable.bounds)


def _check_fit(flag: str, start: FlagValue, kind: type, path: JsonPath) -> None:
    if kind is not type(start):
        message = f"{short(flag)} is {KINDS[type(start)]}, and is given {KINDS[kind]}"
        raise LinkFault("STORY_TYPE", (*path, "flag"), message, "a flag keeps the type of its starting value")
