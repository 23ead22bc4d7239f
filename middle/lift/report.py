"""What porting a script has come to, and what its porter has still to do."""

import re
from dataclasses import dataclass, field

from ..bytecode.games import SKYRIM
from ..bytecode.script import CALL_KINDS, METHOD, STATE_EVENTS, STATE_FUNCTIONS, Script
from ..bytecode.values import FLAG
from ..diagnostics import Diagnostic, Place, warning
from ..graph import core, ir
from ..sidecar import Lifted
from ..text import has_undecoded
from .emit.flags import Flags
from .emit.graphs import Emitter
from .form.operations import GAME_OPS, Call
from .program.program import Program
from .program.scope import ScriptScope
from .status import Status, statuses

_FORMAT_PLACEHOLDER = re.compile(r"%[-+ 0]?[0-9]*(\.[0-9]+)?f|<(Alias|Global)[.=]")


@dataclass
class FunctionReport:
    name: str
    graph: str
    status: Status = field(init=False)
    texts: int = 0  # the lines and menus of its own graphs
    has_branch: bool = False
    is_generated: bool = False  # GetState and GotoState, which the compiler adds to every Skyrim script
    flags_to_set: list[str] = field(default_factory=list)
    required_calls: dict[str, int] = field(default_factory=dict)
    skipped_calls: dict[str, int] = field(default_factory=dict)


@dataclass
class ScriptReport:
    name: str
    source: str
    functions: list[FunctionReport]
    flag_namespaces: set[str]
    missing_keys: set[str]
    differences: list[str]


class Reporter:
    def __init__(self, script: Script, file: str) -> None:
        self.script, self.file = script, file
        self.functions: dict[str, FunctionReport] = {}
        self.answered: set[str] = set()  # flags that an optional instruction writes
        self._text_callers: list[str] = []
        self._declared: dict[str, str | None] = {}

    def add(self, graph_id: str, emitter: Emitter) -> None:
        report = self.functions[graph_id] = FunctionReport("", graph_id)
        needs, scope = emitter.needs, emitter.flags.scope
        to_set = {var for var in emitter.tested if var.storage in ("query", "parameter")}
        for op in emitter.written:
            if (
                (dest := op.dest) is None
                or dest.storage == "sink"
                or dest is emitter.cfg.result
                or op in needs.required
            ):
                continue
            if (operand := emitter.operands[dest]).kind == FLAG:
                self.answered.add(operand.data)
                if isinstance(op, GAME_OPS) and not op.preset and (dest in needs.logical or not dest.is_local):
                    to_set.add(dest)
        report.flags_to_set = sorted(emitter.flags.id(var) for var in to_set if var.storage != "result")
        calls = [op for op in emitter.written if isinstance(op, Call)]
        required = [call for call in calls if call in needs.required]
        report.required_calls = self._unbound(required, scope)
        report.skipped_calls = self._unbound([call for call in calls if call not in needs.required], scope)
        if any(_would_show_text(call, scope.program) for call in {(c.callee, c.code): c for c in required}.values()):
            self._text_callers.append(graph_id)

    def _unbound(self, calls: list[Call], scope: ScriptScope) -> dict[str, int]:
        """How often each is made, by the name that a binding would give it."""
        counts: dict[str, int] = {}
        for call in calls:
            if call.callee not in self._declared:
                self._declared[call.callee] = self._as_declared(call, scope)
            if (name := self._declared[call.callee]) is not None:
                counts[name] = counts.get(name, 0) + 1
        return counts

    def _as_declared(self, call: Call, scope: ScriptScope) -> str | None:
        """None if it is bound. Empty for what no binding can name: a guard, or a call on a variable of unknown type."""
        script, _, name = call.callee.rpartition(".")
        if not call.callee or scope.binding(script, name):
            return None
        owner = call.code in CALL_KINDS and scope.program.declarer(script, name, self.script.game != SKYRIM)
        return f"{owner}.{name}" if owner else ""

    def finish(self, lifted: Lifted, warnings: list[Diagnostic], flags: Flags | None = None) -> ScriptReport:
        """Also tells the sidecar which graphs call for text, since a pack's graphs alone do not show that."""
        if flags:
            lifted.sidecar.text_callers = self._text_callers + _exact_text_callers(lifted, flags.scope.program)
        reports = self._function_reports(lifted)
        bodies = (node["body"] for graph in lifted.graphs for node in graph["nodes"].values())
        steps = [step for body in bodies for step in body if step["op"] in (core.SAY, core.CHOICE, core.SET)]
        texts = [text for step in steps for text in _texts(step)]
        if unreadable := next((text for text in texts if isinstance(text, str) and has_undecoded(text)), None):
            message = f"a line that a reader will see is not valid {self.script.encoding}: {unreadable[:60]}"
            remedy = "give the mod's code page with --encoding, such as cp1252 or cp1251"
            warnings.append(warning("TEXT_UNDECODED", message, Place(self.file), remedy))
        written = {operation["flag"] for step in steps for operation in ir.operations(step)}
        keys = {text["key"] for text in texts if isinstance(text, dict)}
        namespaces = {lifted.sidecar.namespace, *map(ir.namespace_of, written)}
        differences = _differences(flags, texts) if flags else []
        return ScriptReport(self.script.name, self.script.source, reports, namespaces, keys, differences)

    def _function_reports(self, lifted: Lifted) -> list[FunctionReport]:
        graphs = {graph["id"]: graph for graph in lifted.graphs}
        found = statuses(graphs, lifted.sidecar.text_callers or ())
        code = {site: function.code for site, function in self.script.functions()}
        reports = []
        for graph_id, note in lifted.sidecar.graphs.items():
            report = self.functions.get(graph_id) or FunctionReport("", graph_id)
            blockers = [b if b.line else b._replace(line=note.lines.get(b.node)) for b in found[graph_id].blockers]
            report.name, report.status = str(note.site), found[graph_id]._replace(blockers=blockers)
            if report.status.shows_text:
                steps = (step for part in (graph_id, *note.parts) for _, _, step in ir.steps(graphs[part]))
                report.texts = sum(step["op"] in core.TEXT_OPS for step in steps)
            report.has_branch = any(op.is_jump and len(args) > 1 for op, args, _ in code[note.site])
            report.is_generated = note.site.name.lower() in STATE_FUNCTIONS
            reports.append(report)
        return reports


def _would_show_text(call: Call, program: Program) -> bool:
    if call.code not in CALL_KINDS:
        return False
    script, _, name = call.callee.rpartition(".")
    if bound := program.binding(script, name):
        return bound[1].shows_text()
    targets = program.targets(script, name, CALL_KINDS[call.code])
    if name.lower() == "gotostate":
        targets = [*targets, *(key for event in STATE_EVENTS for key in program.targets(script, event, METHOD))]
    return not program.effects.shows_text.isdisjoint(targets)


def _exact_text_callers(lifted: Lifted, program: Program) -> list[str]:
    exact = ((graph_id, note.site) for graph_id, note in lifted.sidecar.graphs.items() if not note.ported)
    showing = program.effects.shows_text
    return [graph_id for graph_id, site in exact if (site.object.lower(), site.name.lower(), site.kind) in showing]


def _texts(step: ir.Step) -> list[ir.Text]:
    if step["op"] not in core.TEXT_OPS:
        return []
    args = step["args"]
    return [
        *(args[key] for key in ("speaker", "text", "prompt") if args.get(key)),
        *(o["text"] for o in args.get("options", ())),
    ]


def _differences(flags: Flags, texts: list[ir.Text]) -> list[str]:
    """Where a stock engine and the game may part ways."""
    scope, differences = flags.scope, []

    def note(text: str, names: list[str]) -> None:
        if names:
            differences.append(
                f"{text}: {', '.join(names[:8])}{f' and {len(names) - 8} more' if len(names) > 8 else ''}"
            )

    tested = sorted(flag_id for flag_id, var in flags.variables.items() if var in flags.tested)
    floats = [
        flag_id
        for flag_id in tested
        if flags.variables[flag_id].type == "Float" and not flags.variables[flag_id].is_whole
    ]
    note("the game has 32-bit floats and compares them within 0.0001", floats)
    strings = [
        flag_id
        for flag_id in tested
        if flags.variables[flag_id].type == "String" and flags.variables[flag_id] is not scope.state
    ]
    note("the game compares strings without case, so set these with the spelling that the graphs test", strings)
    note("strings that differed only in case are now spelt alike", sorted(map(repr, scope.case_clashes)))
    note(
        "globals declared short or long are taken to hold whole numbers",
        [f"{scope.program.namespace}:{flag_name}" for flag_name in sorted(scope.truncated)],
    )
    placeholders = sorted(
        {repr(text[:40]) for text in texts if isinstance(text, str) and _FORMAT_PLACEHOLDER.search(text)}
    )
    note("the game fills in placeholders such as %.0f, and a stock engine shows them as written", placeholders)
    if len(scope.unidentified) > 1:
        note(
            "no plugin says what these properties hold, so each is taken for another record", sorted(scope.unidentified)
        )
    if len(scope.attachments) > 1:
        differences.append(
            f"the script is attached {len(scope.attachments)} times, and its graphs have one set of flags"
        )
    note("properties that differ between attachments are treated as unknown", sorted(scope.varying))
    return differences
