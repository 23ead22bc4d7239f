"""Reads the graphs in a .story file."""

import re
from dataclasses import replace
from typing import Any, cast

from lark import Token

from ...grammar.story_terms import ASSET_FIELDS, COMMANDS, least_version, qualify
from ...middle.diagnostics import Diagnostic, PexgraphError, Place, did_you_mean, refusal
from ...middle.graph import core, ir
from ...middle.graph.check import validate
from ...middle.graph.ir import Condition, Document, Edge, Graph, Json, Step
from ...middle.limits import MAX_FAULTS_PER_FILE
from ..json_text import decode_utf8
from .assembly import read_assembly
from .places import Locator
from .syntax import EdgeLine, NodeLine, OptionLine, StepLine, is_blank, parse_line, repeated
from .words import LineFault, loose_value, shown, spelling

_VERBATIM_FIELDS = ("id", "target", "transition")  # strings even where they look like numbers
_DEFINES_A_NAME = re.compile(r"\s*(?:=|label)|.*?\b(?:id|label)\s*=", re.IGNORECASE)


def split_lines(data: bytes, file: str) -> list[str]:
    return decode_utf8(data, file).replace("\r\n", "\n").replace("\r", "\n").split("\n")


def diagnose(fault: LineFault, file: str, index: int, line: str) -> Diagnostic:
    indent = len(line) - len(line.lstrip())
    offset = fault.at if isinstance(fault.at, int) else getattr(fault.at, "start_pos", line.find(fault.at))
    return Diagnostic(fault.code, str(fault), Place(file, index + 1, max(offset, indent) + 1, line), fault.remedy)


def read_story(data: bytes, file: str, namespace: str = ir.DEFAULT_NAMESPACE) -> list[Document]:
    """`namespace` is for a first graph that names none. Raises PexgraphError with every fault found."""
    lines = split_lines(data, file)
    builders: list[_GraphBuilder] = []
    faults: list[Diagnostic] = []

    def start_graph(index: int) -> None:
        builders.append(_GraphBuilder(file, index, builders[-1].namespace if builders else namespace))

    for index, line in enumerate(lines):
        if is_blank(line):
            continue
        statement = None
        try:
            statement = parse_line(line)
            if not builders or (isinstance(statement, StepLine) and statement.op == "graph"):
                start_graph(index)
            builders[-1].add(statement, index)
        except LineFault as fault:
            faults.append(diagnose(fault, file, index, line))
            if not builders or (statement is None and line.split()[0] == "graph"):
                start_graph(index)
            builders[-1].recover(line)
            if len(faults) >= MAX_FAULTS_PER_FILE:
                raise PexgraphError(*faults) from None
    if not builders:
        raise refusal("STORY_STRUCTURE", "the file holds no graph", Place(file), "start with: graph namespace:name")
    ends = [builder.first for builder in builders[1:]] + [len(lines)]
    for builder, end in zip(builders, ends, strict=True):
        if len(faults) < MAX_FAULTS_PER_FILE:
            faults += builder.finish(lines[builder.first : end])
    if faults:
        raise PexgraphError(*sorted(faults, key=lambda fault: fault.place.line or 0)[:MAX_FAULTS_PER_FILE])
    return [Document(builder.graph, file, builder.locator) for builder in builders]


def _misplaced(message: str, remedy: str) -> LineFault:
    return LineFault("STORY_STRUCTURE", message, remedy=remedy)


class _GraphBuilder:
    def __init__(self, file: str, first: int, namespace: str) -> None:
        self.first, self.namespace = first, namespace
        self.graph = Graph(ir="", id="", entry="", nodes={}, edges=[])
        self.locator = Locator(file, self.graph, first + 1)
        self.faults: list[tuple[LineFault, int]] = []
        self.is_whole = False  # no refused line may have defined a name, so the references can be checked
        self.node = ""
        self.body: list[Step] | None = None
        self.step_lines: list[int] = []
        self.has_edges = False
        self.label: tuple[str, int] | None = None
        self.options: list[Json] | None = None  # of the choice on the lines above
        self.option_edges: list[tuple[Json, Json, int]] = []  # the node's options that make an edge
        self.placed_edges: list[tuple[Json, int]] = []

    def _start(self, line: StepLine) -> None:
        graph_id = qualify(self._only_name(line, ("entry", "ir")), self.namespace)
        self.namespace = ir.namespace_of(graph_id)
        fields = {"id": graph_id}
        for name, value, token in line.attributes:
            if name in fields:
                raise repeated(name, token)
            fields[name] = self._name(value, token)
        self.graph.update(cast(Graph, fields))
        self.is_whole = True

    def _only_name(self, line: StepLine, attributes: tuple[str, ...] = ()) -> str:
        if line.optional or line.operands is None or len(line.operands) != 1:
            raise LineFault("STORY_ARGUMENT", f"'{line.op}' takes one name, with no spaces in it", line.op)
        for name, _, token in line.attributes:
            if name not in attributes:
                raise LineFault(
                    "STORY_ARGUMENT", f"a {line.op} has no {shown(name)}", token, did_you_mean(name, attributes)
                )
        return self._name(line.operands[0], line.op)

    def _name(self, value: Any, at: str) -> str:
        if type(value) is not Token or not spelling(value):
            raise LineFault("STORY_ARGUMENT", "this needs a name", at)
        return spelling(value)

    def add(self, statement: NodeLine | EdgeLine | OptionLine | StepLine, index: int) -> None:
        index -= self.first
        if isinstance(statement, StepLine) and statement.op == "graph":
            self._start(statement)
        elif index == 0:
            raise _misplaced("a story starts with a graph line", "write graph namespace:name above this")
        elif isinstance(statement, NodeLine):
            self._start_node(statement.name, index)
        elif self.body is None:
            self.body = []
            if self.is_whole:
                raise _misplaced("this is not inside a node", "write == start above it")
        elif isinstance(statement, OptionLine):
            self._add_option(statement, index)
        elif isinstance(statement, StepLine):
            self.options = None
            self._add_step(statement, self.body, index)
        else:
            self.options, self.has_edges = None, True
            if "from" in statement.fields:
                self.placed_edges.append((self._edge(statement), index))
            else:
                self._add_edge(self._edge(statement), index)

    def recover(self, line: str) -> None:
        """Stands in for a refused line, so that the lines after it are not blamed for it."""
        code = line.lstrip()
        if _DEFINES_A_NAME.match(code) or not self.graph["nodes"]:
            self.is_whole = False
        if code.startswith("="):
            self._end_node()
            self.body = []
        elif code.startswith("*") and self.options is not None:
            self.options.append({"text": "", "edge": ir.CONTINUE})
        elif not code.startswith(("->", "from")):
            self.options = []
            self.is_whole &= self.label is None
            self.label = None

    def _start_node(self, word: str, index: int) -> None:
        self._end_node()
        self.node, self.body, self.step_lines = spelling(word), [], [index]
        if self.node in self.graph["nodes"]:
            earlier = self.locator.first_line + self.locator.nodes[self.node][0]
            message = f"there is already a node {shown(self.node)}, on line {earlier}"
            raise LineFault("STORY_REPEATED", message, word, "rename one of them")
        self.graph["nodes"][self.node] = {"body": self.body}
        self.locator.nodes[self.node] = self.step_lines

    def _end_node(self) -> None:
        """A node's own edges come before its options', so that `continue` takes the edge that the writer sees."""
        if self.label:
            remedy = "a label marks the instruction below it; add one, such as: wait 0"
            self.faults.append((_misplaced("no instruction follows this label", remedy), self.label[1]))
            self.is_whole = False
        if self.option_edges:
            ids = ir.option_edge_ids(self.node, [(option["text"], edge["to"]) for option, edge, _ in self.option_edges])
            for default, (option, edge, index) in zip(ids, self.option_edges, strict=True):
                option["edge"] = edge.get("id", default)
                self._add_edge({"id": default, **edge}, index)
        for edge, index in self.placed_edges:
            self._add_edge(edge, index)
        self.option_edges, self.placed_edges, self.label, self.options, self.has_edges = [], [], None, None, False

    def _edge(self, line: EdgeLine) -> Json:
        edge = {"from": self.node, **line.fields}
        other, mark, node = edge["to"].partition("#")
        if mark:
            edge["to"] = f"{qualify(other, self.namespace)}#{node}"
        if "when" in edge:
            self._qualify_condition(edge["when"])
        self._qualify_text(edge.get("unmetText"))
        return edge

    def _add_edge(self, edge: Json, index: int) -> None:
        self.graph["edges"].append(cast(Edge, edge))
        self.locator.edges.append(index)

    def _add_option(self, line: OptionLine, index: int) -> None:
        if self.options is None:
            self.options = []
            raise _misplaced("this option is not under a choice", "write choice on the line above the options")
        option = {"text": self._qualify_text(line.text), "edge": line.edge}
        if isinstance(line.edge, EdgeLine):
            self.option_edges.append((option, self._edge(line.edge), index))
        if self.body and self.body[-1]["op"] == core.CHOICE:
            path = ("nodes", self.node, "body", len(self.body) - 1, "args", "options", len(self.options))
            self.locator.inner.setdefault(path, index)
        self.options.append(option)

    def _add_step(self, line: StepLine, body: list[Step], index: int) -> None:
        if self.has_edges:
            self.has_edges = False
            remedy = "move it above the node's edges, or start a new node with == name"
            raise _misplaced("this comes after an edge, and edges are taken only at the end of a node", remedy)
        if line.op == "label":
            if self.label:
                raise _misplaced("an instruction can have only one label", "remove one of the two")
            self.label = (self._only_name(line), index)
            return
        is_assembly = type(line.op) is Token and line.op.type == "ASSEMBLY"
        step = read_assembly(line.op, self.namespace) if is_assembly else self._step(line)
        if line.optional:
            step["optional"] = True
        if self.label:
            if "label" in step:
                raise repeated("label", "label")
            step["label"], self.locator.inner["nodes", self.node, "body", len(body), "label"] = self.label
            self.label = None
        body.append(step)
        self.step_lines.append(index)

    def _step(self, line: StepLine) -> Step:
        args, step = line.args, Step(op=line.op)
        if line.operands is None:
            self._qualify_args(line.op, args)
        else:
            step["op"], args = self._command(line.op, line.operands)
        for name, value, token in line.attributes:
            if name in (step if name == "label" else args):
                raise repeated(name, token)
            if name == "label":
                step["label"] = self._name(value, token)
            else:
                args[name] = self._argument(step["op"], name, value)
        if args or line.operands:
            step["args"] = args
        return step

    def _qualify_args(self, op: str, args: Json) -> None:
        for key in ("speaker", "text", "prompt"):
            if type(args.get(key)) is dict:
                self._qualify_text(args[key])
        if op == core.CHOICE:
            self.options = args["options"]
        elif op == core.SET:
            for operation in args["ops"]:
                operation["flag"] = qualify(operation["flag"], self.namespace)
        elif op == core.JUMP_IF:
            self._qualify_condition(args["when"])

    def _command(self, word: str, operands: list[Any]) -> tuple[str, Json]:
        op, slots = (core.PREFIX + word, COMMANDS[word]) if word in COMMANDS else (spelling(word), ())
        if len(operands) == 1 and type(operands[0]) is dict:
            return op, operands[0]
        if len(operands) > len(slots):
            extra = operands[len(slots)]
            remedy = "give it as name=value; a path or name has no spaces"
            if word not in COMMANDS and not word.islower():
                remedy = 'if this is a line of dialogue, put its words in quotes: Name: "text"'
            raise LineFault(
                "STORY_ARGUMENT", f"{shown(word)} does not take this", extra if type(extra) is Token else word, remedy
            )
        if slots and not operands:
            raise LineFault(
                "STORY_ARGUMENT", f"'{word}' needs its {slots[0]}", word, f"write {word} {' '.join(slots).upper()}"
            )
        return op, {slot: self._argument(op, slot, value) for slot, value in zip(slots, operands, strict=False)}

    def _argument(self, op: str, name: str, word: Any) -> Any:
        if type(word) is not Token:
            return word
        if not op.startswith(core.PREFIX):
            return loose_value(word)
        if name in ASSET_FIELDS and word not in ("none", "null"):
            path = spelling(word)
            if "/" not in path:
                remedy = "put its kind first, as in bg/dock.png or voice/hello.ogg"
                raise LineFault("STORY_VALUE", f"{shown(path)} is not an asset path", word, remedy)
            return path if path.startswith("assets/") else f"assets/{self.namespace}/{path}"
        if name == "name":
            return qualify(spelling(word), self.namespace)
        return spelling(word) if name in _VERBATIM_FIELDS else loose_value(word)

    def _qualify_text(self, text: Any) -> Any:
        if type(text) is dict:
            text["key"] = qualify(text["key"], self.namespace)
        return text

    def _qualify_condition(self, condition: Condition) -> None:
        pending = [condition]  # not `ir.comparisons`, which recurses: the depth has not been checked yet
        for part in pending:
            if "flag" in part:
                part["flag"] = qualify(part["flag"], self.namespace)
            else:
                pending += [part["not"]] if "not" in part else part.get("all") or part["any"]

    def finish(self, source: list[str]) -> list[Diagnostic]:
        self._end_node()
        graph, self.locator.source = self.graph, source
        if self.is_whole and not graph["nodes"]:
            self.faults.append((_misplaced("this graph has no node", "write == start below it"), 0))
        faults = [diagnose(fault, self.locator.file, self.first + at, source[at]) for fault, at in self.faults]
        if faults or not self.is_whole:
            return faults
        graph["entry"] = graph["entry"] or next(iter(graph["nodes"]))
        graph["ir"] = graph["ir"] or least_version(graph["nodes"])
        return _in_story_terms(validate(graph, self.locator))


_STORY_REMEDIES = {
    "there is no node 'end'": "to stop the play, write end on a line of its own, in a node that this can lead to",
    "there is no node 'continue'": 'to go on with the lines below, write * "text" continue, with no arrow',
    "'options' must not be empty": 'put options below it, like: * "Pay" -> aboard',
}


def _in_story_terms(faults: list[Diagnostic]) -> list[Diagnostic]:
    """Gives a writer's remedies, and drops repeats: a bad namespace or node name is copied into many ids."""
    if bad_names := [fault for fault in faults if fault.place.path == ("id",) or len(fault.place.path or ()) == 2]:
        faults = bad_names
    kept: dict[tuple[int | None, str], Diagnostic] = {}
    for fault in faults:
        remedy = next(
            (remedy for start, remedy in _STORY_REMEDIES.items() if fault.message.lower().startswith(start)), ""
        )
        kept.setdefault((fault.place.line, fault.message), replace(fault, remedy=remedy or fault.remedy))
    return list(kept.values())
