"""Graphs that never were PEX, as one quest script per namespace.

All graphs become one run of code, which `parts` cuts into functions. The code leaves a written node only by returning
the next one's address, so a play that was saved in an earlier version finishes its node, and goes on in this one.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from ...bytecode import opcodes as ops
from ...bytecode.games import Game
from ...bytecode.script import U16_MAX, Script
from ...bytecode.values import Value, literal
from ...cancellation import checkpoint
from ...diagnostics import Diagnostic, refusal
from ...graph import actions, core, ir
from ...graph.expressions import Assignment, Comparison, Condition, Truth, has_values, pieces_of
from ...graph.ir import Document, Edge, Json, Step, Text
from ...lock.numbers import Addresses
from ...lock.pins import LockUpdate
from ...names import digest
from ...rich import model
from ...rich.link import Linked, link
from ...rich.start import first_graph
from ..builders import call_own
from ..cells import Cell, LoweringError
from ..code import Code, Label
from ..flag_layout import story_layouts
from ..flags import Flag
from ..flow import FlowLowering, Outgoing, compact_json
from ..shape import shape_script
from .actions import FUNCTIONS
from .dispatch import CALL, Dispatch
from .expressions import Expressions
from .host import REQUIRE, Host
from .parts import RETURNED, STOPPED, THE_END, Segment, cut_into_parts
from .script import StoryScript
from .state import StoryState

_MAX_GRAPHS_APART = 1000  # past this, graphs share functions, of which a script may have 2,047

Forms = Mapping[tuple[str, str], actions.Form]  # by an action and the editor id that it names


class CompiledStory(NamedTuple):
    scripts: list[Script]
    warnings: list[Diagnostic]


def lower_story(
    documents: Sequence[Document] | Linked,
    game: Game,
    is_shaped: bool = True,
    pins: LockUpdate | None = None,
    forms: Forms | None = None,
) -> CompiledStory:
    """Shaping takes most of the time, and finds no fault. Without `forms`, editor ids are not looked up."""
    story = link(documents)
    lowering = StoryLowering(story, game, pins or LockUpdate(story.documents), forms, Host())
    scripts = lowering.run()
    for script in scripts if is_shaped else ():
        shape_script(script)
    return CompiledStory(scripts, lowering.warnings)


class StoryLowering(FlowLowering):
    script: StoryScript  # the one being written

    def __init__(self, story: Linked, game: Game, pins: LockUpdate, forms: Forms | None, host: Host) -> None:
        super().__init__(Code(), [])
        self.forms, self.story_host = forms, host
        self.expressions = Expressions(self.code, self.flag, story.strings)
        self.documents = sorted(story.documents, key=lambda document: document.graph["id"].partition(":")[::2])
        layouts = story_layouts(replace(story, documents=self.documents))
        self.state = StoryState(story.documents, game, layouts, pins, host)
        self.main = first_graph([document.graph for document in story.documents])
        self.state.scripts[ir.namespace_of(self.main)].first_graph = self.main
        self.flags: dict[tuple[str, str], Flag] = {}
        everything = [[document.graph for document in self.documents], sorted(story.variables.items())]
        self.edition = 1 + int(digest(json.dumps(everything, sort_keys=True, default=repr), 7), 16)
        self.labels = {(d.graph["id"], node): Label() for d in self.documents for node in d.graph["nodes"]}
        self.addresses = Addresses()
        self.entry_points: dict[int, Label] = {}
        self._node_addresses: dict[tuple[str, str], int] = {}
        for graph_id, node in sorted(self.labels):  # a save may lead to a node that nothing here leads to any more
            if model.written_node(node) == node:
                self.address(graph_id, node)

    def run(self) -> list[Script]:
        self._refuse_lookalikes()
        segments: list[Segment] = []
        for self.document in self.documents:  # noqa: B020
            graph = self.document.graph
            self.script = self.state.scripts[ir.namespace_of(graph["id"])]
            if len(self.documents) <= _MAX_GRAPHS_APART or not segments or segments[-1].script != self.script.name:
                segments.append(Segment(len(self.code.instructions), self.script.name, self.document))
            outgoing, order = ir.edges_by_node(graph), _node_order(graph)
            following = [*(self.labels[graph["id"], node] for node in order[1:]), None]
            for node, self.following in zip(order, following, strict=True):
                checkpoint()
                self.boundary()
                self.node(node, outgoing[node])
        for flag_id in sorted(self.state.layouts):
            self.state.home(flag_id, self.script)  # also one that only unreachable edges test, or none
        self.state.add_upgrades(self.edition)
        self.warnings += self.state.warnings
        entries = {d.graph["id"]: self.address(d.graph["id"], d.graph["entry"]) for d in self.documents}
        parts = cut_into_parts(
            self.code, segments, self.entry_points, lambda at: self.addresses.claim(f"{self.edition} {at}")
        )
        dispatch, main = Dispatch(entries, self.story_host), ir.namespace_of(self.main)
        scripts = self.state.scripts.values()
        return [
            each.finish(parts, dispatch, each.namespace == main, self.state.gone_variables(each)) for each in scripts
        ]

    def address(self, graph_id: str, node: str) -> int:
        if (graph_id, node) not in self._node_addresses:
            address = self._node_addresses[graph_id, node] = self.addresses.claim(f"{graph_id}#{node}")
            self.entry_points[address] = self.labels[graph_id, node]
        return self._node_addresses[graph_id, node]

    def _refuse_lookalikes(self) -> None:
        seen: dict[str, str] = {}
        for document in self.documents:
            graph_id = document.graph["id"]
            if (other := seen.setdefault(graph_id.lower(), graph_id)) != graph_id:
                message = f"{graph_id} and {other} differ only in case, so Play cannot tell them apart"
                raise refusal("PEX_CANNOT_SAY", message, document.place("id"), "rename one")

    def locate(self, *path: str | int) -> None:
        if path == self.path:  # finding a line takes time
            return
        super().locate(*path)
        line = self.document.place(*path).line if self.document.locate else None
        self.code.line = line and min(line, U16_MAX)

    def flag(self, flag_id: str) -> Flag:
        key = (self.script.name, flag_id)
        if key not in self.flags:
            self.flags[key] = self.state.flag(flag_id, self.script, self.code)
        return self.flags[key]

    def step(self, step: Step, labels: dict[str, Label], outgoing: Outgoing) -> bool:
        skipped, when = Label(), cast(Json, step).get("when")
        if when is not None:
            self.jump_if(when, False, skipped)
        goes_on = step["op"] != model.RETURN
        if step["op"] == model.RETURN:
            self.code.emit(ops.RETURN, literal(RETURNED))
        elif step["op"] == model.CALL:
            self.call(self.address(*ir.split_target(self.document.graph["id"], step["args"]["to"])))
        elif step["op"] != model.LABEL:
            goes_on = super().step(step, labels, outgoing)
        self.code.place(skipped)
        return goes_on or when is not None

    def call(self, callee: int) -> None:
        """On Papyrus's own stack. If the play ends inside, each caller passes that on."""
        code, outcome = self.code, self.code.temp("Int")
        self.script.has_calls = True
        call_own(code, CALL, outcome, literal(callee))
        code.compare(ops.CMP_EQ, outcome, literal(RETURNED), True, back := Label())
        code.emit(ops.RETURN, outcome)
        code.place(back)

    def change(self, operation: Json | Assignment) -> None:
        if not isinstance(operation, Assignment):
            super().change(operation)
        elif isinstance(operation.value, Truth):
            self.jump_if(operation.value.condition, False, otherwise := Label())
            super().change({"flag": operation.flag, "op": "set", "value": True})
            self.code.jump(done := Label())
            self.code.place(otherwise)
            super().change({"flag": operation.flag, "op": "set", "value": False})
            self.code.place(done)
        else:
            self.expressions.assign(operation.flag, operation.value, operation.bounds)

    def jump_if(self, condition: Condition, truth: bool, label: Label) -> None:
        if isinstance(condition, Comparison):
            self.boundary()
            self.expressions.jump_if(condition, truth, label)
        else:
            super().jump_if(condition, truth, label)

    def text(self, text: Text | None, purpose: str) -> Value:
        return self.expressions.text([*pieces_of(text)], purpose) if has_values(text) else super().text(text, purpose)

    def hint_fields(self, hint: Text) -> Value:
        if not has_values(hint):
            return super().hint_fields(hint)
        fields = self.expressions.text([*pieces_of(hint)], "text", in_json=True)
        self.code.emit(ops.STRCAT, fields, literal(',"text":"'), fields)
        self.code.emit(ops.STRCAT, fields, fields, literal('"}'))
        return fields

    def spent(self, position: int, edge: Edge) -> Cell:
        return self.state.spent(self.document.graph["id"], position, edge)

    def persistent(self, type_name: str, purpose: str) -> Value:
        return self.script.cell(f"story_{purpose}", type_name).variable

    def target(self, edge: Edge) -> Label | None:
        is_inner = edge["to"] != model.written_node(edge["to"]) == model.written_node(edge["from"])
        return super().target(edge) if is_inner else None

    def leave(self, graph_id: str, node: str) -> None:
        if (graph_id, node) in self.labels:
            self.code.emit(ops.RETURN, literal(self.address(graph_id, node)))
            return
        message = f"{self.here} leads to {graph_id}#{node}, which is not in the files given"
        self.warn("PEX_DEAD_LINK", f"{message}: the story will stop there", "compile all of a story's files together")
        self.fail(message, "PLAY_DEAD_LINK")

    def fail(self, message: str, code: str = "PLAY_FLAG_TYPE") -> None:
        self.story_host.report(self.code, code, message)
        self.stop()

    def end(self) -> None:
        self.code.emit(ops.RETURN, literal(THE_END))

    def stop(self) -> None:
        self.code.emit(ops.RETURN, literal(STOPPED))

    def extension(self, step: Step) -> None:
        if step["op"].startswith(ops.PEX_PREFIX):
            remedy = "take it out; or, if this is a script's graph, give the whole pack with its pex folder"
            raise LoweringError(f"{step['op']} belongs in a script's graph, and this graph has no sidecar", remedy)
        if step["op"] in actions.ACTIONS:
            self._act(step["op"], step.get("args", {}))
        elif step["op"] in core.STAGE_OPS or step.get("optional"):
            super().extension(step)
        else:
            self.require(step["op"], step.get("args", {}))

    def require(self, op: str, args: Json) -> None:
        call_own(self.code, REQUIRE, self.code.temp("None"), literal(op), literal(compact_json(args)))

    def _act(self, op: str, args: Json) -> None:
        try:
            record, value = actions.operands(op, args)
        except actions.ActionFault as fault:
            raise LoweringError(fault.message, fault.remedy) from None
        if isinstance(record, str):
            record = actions.Form(record, 0) if self.forms is None else self.forms[op, record]
        if isinstance(value, str) and self.state.layouts[value].types != ["Int"]:
            raise LoweringError(f"{value} must hold only whole numbers to stand here", "use a flag of its own")
        code, result = self.code, self.code.local("Int", "result")
        given = self.flag(value).cells["Int"].load(code) if isinstance(value, str) else literal(value)
        dest = result if op == actions.READ else code.temp("Int")
        self.script.actions.add(op)
        call_own(code, FUNCTIONS[op], dest, literal(record.plugin), literal(record.local_id), given)
        if op == actions.READ and isinstance(value, str):
            self.expressions.store(value, result, self.state.layouts[value].range)


def _node_order(graph: ir.Graph) -> list[str]:
    """The entry first, and each node's parts after it."""
    entry = model.written_node(graph["entry"])
    return sorted(graph["nodes"], key=lambda node: (model.written_node(node) != entry, model.written_node(node), node))
