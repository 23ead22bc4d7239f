"""Graphs that never were PEX, as one quest script per namespace.

All graphs become one run of code, in which a position is an address. `parts` cuts it into functions.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, cast

from ...bytecode import opcodes as ops
from ...bytecode.games import Game
from ...bytecode.script import U16_MAX, Script
from ...bytecode.values import Value, literal, name
from ...cancellation import checkpoint
from ...diagnostics import Diagnostic, refusal
from ...graph import core, ir
from ...graph.expressions import Assignment, Comparison, Condition, Truth
from ...graph.ir import Document, Edge, Json, Step, Text
from ...names import UniqueNames
from ...rich import model
from ...rich.link import Linked, link
from ...rich.start import first_graph
from ..cells import Cell, Unlowerable
from ..code import Code, Label, identifier
from ..flag_layout import story_layouts
from ..flags import Flag
from ..flow import FlowLowering, Outgoing, compact_json
from ..shape import shape_script
from .expressions import Expressions, pieces_of
from .parts import RETURNED, STOPPED, THE_END, Segment, cut_into_parts
from .script import CALL, REQUIRE, StoryScript

_MAX_GRAPHS_APART = 1000  # past this, graphs share functions, of which a script may have 2,047


class CompiledStory(NamedTuple):
    scripts: list[Script]
    warnings: list[Diagnostic]


def script_name(namespace: str) -> str:
    """The prefix keeps a namespace such as `game` from replacing one of the game's scripts."""
    return f"PexGraph_{identifier(namespace)}"


def lower_story(documents: Sequence[Document] | Linked, game: Game, is_shaped: bool = True) -> CompiledStory:
    """Shaping takes most of the time, and finds no fault."""
    lowering = _StoryLowering(link(documents), game)
    scripts = lowering.run()
    for script in scripts if is_shaped else ():
        shape_script(script)
    return CompiledStory(scripts, lowering.warnings)


class _StoryLowering(FlowLowering):
    script: StoryScript  # the one being written

    def __init__(self, story: Linked, game: Game) -> None:
        super().__init__(Code(), [])
        documents = story.documents
        self.expressions = Expressions(self.code, self.flag, story.strings)
        self.documents = sorted(documents, key=lambda document: document.graph["id"].partition(":")[::2])
        by_namespace: dict[str, list[Document]] = {}
        for document in documents:
            by_namespace.setdefault(ir.namespace_of(document.graph["id"]), []).append(document)
        names = UniqueNames(separator="_")
        self.scripts = {
            namespace: StoryScript(names.claim(script_name(namespace)), game, own, first_graph([d.graph for d in own]))
            for namespace, own in sorted(by_namespace.items())
        }
        self.main = first_graph([document.graph for document in documents])
        self.scripts[ir.namespace_of(self.main)].first_graph = self.main
        self.layouts = story_layouts(replace(story, documents=self.documents))
        self.homes: dict[str, StoryScript] = {}
        self.flags: dict[tuple[str, str], Flag] = {}

    def run(self) -> list[Script]:
        self._refuse_lookalikes()
        self.labels = {(d.graph["id"], node): Label() for d in self.documents for node in d.graph["nodes"]}
        segments: list[Segment] = []
        for self.document in self.documents:  # noqa: B020
            graph = self.document.graph
            self.script = self.scripts[ir.namespace_of(graph["id"])]
            if len(self.documents) <= _MAX_GRAPHS_APART or not segments or segments[-1].script != self.script.name:
                segments.append(Segment(len(self.code.instructions), self.script.name, self.document))
            outgoing = ir.edges_by_node(graph)
            order = sorted(graph["nodes"], key=lambda node: (node != graph["entry"], node))
            following = [*(self.labels[graph["id"], node] for node in order[1:]), None]
            for node, self.following in zip(order, following, strict=True):
                checkpoint()
                self.boundary()
                self.node(node, outgoing[node])
        for flag_id in sorted(self.layouts.keys() - self.homes.keys()):
            self._home(flag_id).flag(flag_id, self.layouts[flag_id])  # one that only unreachable edges test, or none
        entries = {d.graph["id"]: self.labels[d.graph["id"], d.graph["entry"]].at for d in self.documents}
        parts = cut_into_parts(self.code, segments, entries.values())
        return [script.finish(parts, entries, self.main) for script in self.scripts.values()]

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
            home = self._home(flag_id)
            flag = home.flag(flag_id, self.layouts[flag_id])
            self.flags[key] = flag if home is self.script else home.share(flag, self.code)
        return self.flags[key]

    def step(self, step: Step, labels: dict[str, Label], outgoing: Outgoing) -> bool:
        skipped, when = Label(), cast(Json, step).get("when")
        if when is not None:
            self.jump_if(when, False, skipped)
        goes_on = step["op"] != model.RETURN
        if step["op"] == model.RETURN:
            self.code.emit(ops.RETURN, literal(RETURNED))
        elif step["op"] == model.CALL:
            self._call(self.labels[ir.split_target(self.document.graph["id"], step["args"]["to"])])
        elif step["op"] != model.LABEL:
            goes_on = super().step(step, labels, outgoing)
        self.code.place(skipped)
        return goes_on or when is not None

    def _call(self, callee: Label) -> None:
        """On Papyrus's own stack. If the play ends inside, each caller passes that on."""
        code, outcome = self.code, self.code.temp("Int")
        self.script.has_calls = True
        code.addresses[len(code.instructions)] = callee
        code.emit(ops.CALLMETHOD, name(CALL), name("self"), outcome)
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
        pieces = pieces_of(text)
        return self.expressions.text(pieces, purpose) if pieces else super().text(text, purpose)

    def hint_fields(self, hint: Text) -> Value:
        if not (pieces := pieces_of(hint)):
            return super().hint_fields(hint)
        fields = self.expressions.text(pieces, "text", in_json=True)
        self.code.emit(ops.STRCAT, fields, literal(',"text":"'), fields)
        self.code.emit(ops.STRCAT, fields, fields, literal('"}'))
        return fields

    def _home(self, flag_id: str) -> StoryScript:
        return self.homes.setdefault(flag_id, self.scripts.get(ir.namespace_of(flag_id), self.script))

    def spent(self, position: int, edge: Edge) -> Cell:
        graph_id = self.document.graph["id"]
        wanted = f"once_{graph_id.partition(':')[2]}_{edge.get('id') or edge['from'] + '_' + edge['to']}"
        return self.script.cell(f"{graph_id}#{position}", wanted, "Bool")

    def persistent(self, type_name: str, purpose: str) -> Value:
        return self.script.cell(purpose, f"story_{purpose}", type_name).variable

    def leave(self, graph_id: str, node: str) -> None:
        message = f"{self.here} leads to {graph_id}#{node}, which is not in the files given"
        self.warn("PEX_DEAD_LINK", f"{message}: the story will stop there", "compile all of a story's files together")
        self.fail(message, "PLAY_DEAD_LINK")

    def end(self) -> None:
        self.code.emit(ops.RETURN, literal(THE_END))

    def stop(self) -> None:
        self.code.emit(ops.RETURN, literal(STOPPED))

    def extension(self, step: Step) -> None:
        if step["op"].startswith(ops.PEX_PREFIX):
            remedy = "take it out; or, if this is a script's graph, give the whole pack with its pex folder"
            raise Unlowerable(f"{step['op']} belongs in a script's graph, and this graph has no sidecar", remedy)
        if step["op"] in core.STAGE_OPS or step.get("optional"):
            super().extension(step)
        else:
            args = literal(step["op"]), literal(compact_json(step.get("args", {})))
            self.code.emit(ops.CALLMETHOD, name(REQUIRE), name("self"), self.code.temp("None"), *args)
