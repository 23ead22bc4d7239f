"""Core instructions, conditions and edges as bytecode. A written story and a script's function both build on this."""

import json
from abc import ABC, abstractmethod
from collections.abc import Container

from ..bytecode import opcodes as ops
from ..bytecode.values import FALSE, TRUE, Value, float32, literal, shortest
from ..diagnostics import Diagnostic, JsonPath, refusal, warning
from ..graph import core, ir
from ..graph.ir import Condition, Document, Edge, Json, Step, Text
from ..rich.model import written_node
from .cells import Cell, LoweringError
from .code import Code, Label
from .flags import Flag

HOST = "PexGraphHost"
# What `Perform` is told besides stage and extension instructions.
VOICE_OP, HINT_OP, ERROR_OP = "pexgraph:voice", "pexgraph:hint", "pexgraph:error"
CANNOT_ASK = -1000  # what `Choose` returns to end the play

Outgoing = list[tuple[int, Edge]]

_LIGHTEST = 1000.0  # weights are scaled up to this, far above the VM's float tolerance
_ROLL_RESOLUTION = 2**24


def compact_json(data: Json) -> str:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


class FlowLowering(ABC):
    document: Document  # the graph being lowered
    here: str  # and its node, as `graph#node`

    def __init__(self, code: Code, warnings: list[Diagnostic]) -> None:
        self.code, self.warnings = code, warnings
        self.labels: dict[tuple[str, str], Label] = {}
        self.path: JsonPath = ()
        self.following: Label | None = None  # the node that comes next in the code
        self.uses_host = False
        self.in_choice = False
        self.routes: dict[str, tuple[int, Edge]] = {}  # the node's edges, by the ids that options name

    @abstractmethod
    def flag(self, flag_id: str) -> Flag: ...

    @abstractmethod
    def spent(self, position: int, edge: Edge) -> Cell:
        """Whether a `once` edge has been taken."""

    @abstractmethod
    def persistent(self, type_name: str, purpose: str) -> Value:
        """A variable that lives across boundaries."""

    @abstractmethod
    def leave(self, graph_id: str, node: str) -> None:
        """Follows an edge to a node that has no label here."""

    @abstractmethod
    def end(self) -> None: ...

    def locate(self, *path: str | int) -> None:
        self.path = path

    def warn(self, code: str, message: str, remedy: str) -> None:
        self.warnings.append(warning(code, message, self.document.place(*self.path), remedy))

    def boundary(self) -> None:
        if not self.in_choice:
            self.code.boundary()

    def node(self, node_id: str, outgoing: Outgoing) -> None:
        self.code.place(self.labels[self.document.graph["id"], node_id])
        self.here = f"{self.document.graph['id']}#{written_node(node_id)}"
        self.locate("nodes", node_id)
        self.routes = {edge["id"]: (position, edge) for position, edge in outgoing if "id" in edge}
        try:
            self.body(node_id, self.document.graph["nodes"][node_id]["body"], outgoing)
        except LoweringError as error:
            raise refusal("PEX_CANNOT_SAY", error.args[0], self.document.place(*self.path), error.args[1]) from None

    def body(self, node_id: str, body: list[Step], outgoing: Outgoing) -> None:
        if self.steps(node_id, body, outgoing):
            self.edges(outgoing)

    def steps(self, node_id: str, body: list[Step], outgoing: Outgoing) -> bool:
        """Returns whether control can reach the end of the steps."""
        labels = {step["label"]: Label() for step in body if "label" in step}
        goes_on, implied = True, self.implied_steps(body)
        for position, step in enumerate(body):
            self.locate("nodes", node_id, "body", position)
            self.boundary()
            if "label" in step:
                self.code.place(labels[step["label"]])
            goes_on = position in implied or self.step(step, labels, outgoing)
        return goes_on

    def implied_steps(self, body: list[Step]) -> Container[int]:
        """The positions of those that need no code."""
        return ()

    def step(self, step: Step, labels: dict[str, Label], outgoing: Outgoing) -> bool:
        op, args = step["op"], step.get("args", {})
        if op == core.SAY:
            self.say(args)
        elif op == core.SET:
            for operation in args["ops"]:
                self.boundary()
                self.change(operation)
        elif op == core.CHOICE:
            return self.choice(args)
        elif op == core.JUMP:
            self.code.jump(labels[args["to"]])
        elif op == core.JUMP_IF:
            self.jump_if(args["when"], True, labels[args["to"]])
        elif op == core.WAIT:
            self.wait(seconds(args["ms"]))
        elif op == core.END:
            self.end()
        else:
            self.extension(step)
        return op not in (core.JUMP, core.END)

    def say(self, args: Json) -> None:
        if "voice" in args:
            self.perform(VOICE_OP, {"voice": args["voice"]})
        self.host("Say", self.text(args.get("speaker"), "speaker"), self.text(args["text"], "text"))

    def wait(self, time: Value) -> None:
        self.code.call("Utility", "Wait", time)

    def change(self, operation: Json) -> None:
        self.flag(operation["flag"]).apply(self.code, operation, self.fail)

    def text(self, text: Text | None, purpose: str) -> Value:
        """`purpose` keeps apart those that are needed at the same time."""
        return literal(ir.plain_text(text))

    def hint_fields(self, hint: Text) -> Value:
        """What follows the option's number in the JSON of a hint."""
        return literal("," + compact_json({"text": ir.plain_text(hint)})[1:])

    def extension(self, step: Step) -> None:
        if step["op"] in (VOICE_OP, HINT_OP, ERROR_OP):
            raise LoweringError(f"{HOST} has a use of its own for {step['op']}", "rename the instruction")
        self.perform(step["op"], step.get("args", {}))

    def host(self, function: str, *args: Value | str, dest: Value | None = None) -> None:
        self.uses_host = True
        self.code.call(HOST, function, *args, dest=dest)

    def perform(self, op: str, args: Json) -> None:
        self.host("Perform", op, compact_json(args))

    def fail(self, message: str, code: str = "PLAY_FLAG_TYPE") -> None:
        """Stops the story where a stock engine would."""
        self.perform(ERROR_OP, {"code": code, "message": message})
        self.stop()

    def stop(self) -> None:
        """Ends the play after a fault."""
        self.end()

    def jump_if(self, condition: Condition, truth: bool, label: Label) -> None:
        if "flag" in condition:
            self.boundary()
            self.flag(condition["flag"]).jump_if(self.code, condition, truth, label)
        elif "not" in condition:
            self.jump_if(condition["not"], not truth, label)
        else:
            *first, last = condition.get("all") or condition["any"]
            settles, settled = "any" in condition, Label()  # the outcome of one part that settles the whole
            for part in first:
                self.jump_if(part, settles, label if settles == truth else settled)
            self.jump_if(last, truth, label)
            self.code.place(settled)

    def unless_open(self, position: int, edge: Edge, spent: Label, unmet: Label) -> None:
        if edge.get("once"):
            self.code.jump_if(self.spent(position, edge).load(self.code), True, spent)
        if "when" in edge:
            self.jump_if(edge["when"], False, unmet)

    def target(self, edge: Edge) -> Label | None:
        return self.labels.get(ir.split_target(self.document.graph["id"], edge["to"]))

    def take(self, position: int, edge: Edge, is_last: bool = False) -> None:
        self.locate("edges", position)
        if edge.get("once"):
            self.spent(position, edge).store(self.code, TRUE)
        label = self.target(edge)
        if label is None:
            self.leave(*ir.split_target(self.document.graph["id"], edge["to"]))
        elif not (is_last and label is self.following):
            self.code.jump(label)

    def edges(self, outgoing: Outgoing) -> None:
        if any("weight" in edge for _, edge in outgoing) and self.weighted_branch(outgoing):
            return
        for position, edge in outgoing:
            self.locate("edges", position)
            self.boundary()
            if ir.is_always_open(edge):
                self.take(position, edge, is_last=True)
                return
            if not edge.get("once") and (label := self.target(edge)):
                self.jump_if(edge["when"], True, label)
            else:
                self.unless_open(position, edge, closed := Label(), closed)
                self.take(position, edge)
                self.code.place(closed)
        self.end()

    def weighted_branch(self, outgoing: Outgoing) -> bool:
        """Draws among the open edges. Returns False if it may turn out that none of them has a weight."""
        code, weights = self.code, self._scaled_weights(outgoing)
        rest, no_draw = self.persistent("Float", "roll"), Label()
        is_fixed = all(ir.is_always_open(edge) for _, edge in outgoing)
        if is_fixed:
            code.call("Utility", "RandomFloat", literal(0.0), literal(sum(weights)), dest=rest)
        else:
            is_drawn = self.persistent("Bool", "drawn")
            code.emit(ops.ASSIGN, rest, literal(0.0))
            code.emit(ops.ASSIGN, is_drawn, FALSE)
            for (position, edge), weight in zip(outgoing, weights, strict=True):
                self.locate("edges", position)
                self.boundary()
                self.unless_open(position, edge, closed := Label(), closed)
                code.emit(ops.FADD, rest, rest, literal(weight))
                if "weight" in edge:
                    code.emit(ops.ASSIGN, is_drawn, TRUE)
                code.place(closed)
            code.jump_if(is_drawn, False, no_draw)
            code.call("Utility", "RandomFloat", literal(0.0), rest, dest=rest)
        for (position, edge), weight in zip(outgoing[: -1 if is_fixed else None], weights, strict=False):
            self.locate("edges", position)
            self.boundary()
            self.unless_open(position, edge, closed := Label(), closed)
            code.emit(ops.FSUB, rest, rest, literal(weight))
            code.compare(ops.CMP_LE, rest, literal(0.0), False, closed)
            self.take(position, edge)
            code.place(closed)
        if is_fixed:
            self.take(*outgoing[-1], is_last=True)
        code.place(no_draw)
        return is_fixed

    def _scaled_weights(self, outgoing: Outgoing) -> list[float]:
        given = [edge.get("weight", 1) for _, edge in outgoing]
        heaviest = max(given)
        shares = [weight / heaviest for weight in given]
        if min(shares) < 1 / _ROLL_RESOLUTION:
            message = f"the weight {min(given)} is too small beside {heaviest} for a 32-bit roll to draw it fairly"
            self.warn("PEX_WEIGHT", message, "bring the weights closer together")
        return [share * _LIGHTEST / max(min(shares), 1 / _ROLL_RESOLUTION) for share in shares]

    def choice(self, args: Json) -> bool:
        code, routes = self.code, [self.routes.get(option["edge"]) for option in args["options"]]
        self.in_choice = True
        slots, enabled, count = self._show_options(routes)
        texts, flags = code.local("String[]", "options"), code.local("Bool[]", "enabled")
        self._make_arrays(texts, flags, count, len(routes))
        for option, slot, is_enabled in zip(args["options"], slots, enabled, strict=True):
            hidden = Label()
            if is_enabled != TRUE:
                code.compare(ops.CMP_LT, slot, literal(0), True, hidden)
            code.emit(ops.ARRAY_SET, texts, slot, self.text(option["text"], "text"))
            code.emit(ops.ARRAY_SET, flags, slot, is_enabled)
            code.place(hidden)
        picked, onward = self._ask(args.get("prompt"), texts, flags, count, any(map(can_be_disabled, routes))), Label()
        for number, (route, slot) in enumerate(zip(routes, slots, strict=True), 1):
            other = Label()
            if number < len(routes):
                code.compare(ops.CMP_EQ, picked, slot, False, other)
            if route:
                self.take(*route)
            else:
                code.jump(onward)
            code.place(other)
        code.place(onward)
        self.in_choice = False
        return None in routes

    def _ask(self, prompt: Text | None, texts: Value, flags: Value, count: Value, has_disabled: bool) -> Value:
        """Again and again, until the host answers with an option that can be picked."""
        code, picked, test, ask, done = self.code, self.code.local("Int", "picked"), Label(), Label(), Label()
        code.emit(ops.ASSIGN, picked, literal(-1))
        code.place(test)
        code.compare(ops.CMP_LT, picked, literal(0), True, ask)
        code.compare(ops.CMP_GE, picked, count, has_disabled, ask if has_disabled else done)
        if has_disabled:
            code.emit(ops.ARRAY_GET, is_enabled := code.temp("Bool"), flags, picked)
            code.jump_if(is_enabled, True, done)
        code.place(ask)
        self.host("Choose", self.text(prompt, "text"), texts, flags, dest=picked)
        code.compare(ops.CMP_EQ, picked, literal(CANNOT_ASK), False, test)
        self.stop()
        code.place(done)
        return picked

    def _show_options(self, routes: list[tuple[int, Edge] | None]) -> tuple[list[Value], list[Value], Value]:
        """Each option's position among those shown (-1 if hidden) and whether it is enabled; and how many show."""
        code = self.code
        tested = [route if route and not ir.is_always_open(route[1]) else None for route in routes]
        if not any(tested):
            return [literal(at) for at in range(len(routes))], [TRUE] * len(routes), literal(len(routes))
        slots = [code.local("Int", f"place{at + 1}") for at in range(len(routes))]
        enabled = [code.local("Bool", f"canPick{at + 1}") if route else TRUE for at, route in enumerate(tested)]
        code.emit(ops.ASSIGN, count := code.local("Int", "shown"), literal(0))
        for route, slot, is_enabled in zip(tested, slots, enabled, strict=True):
            shown, hidden = Label(), Label()
            if route:
                code.emit(ops.ASSIGN, slot, literal(-1))
                code.emit(ops.ASSIGN, is_enabled, FALSE)
                self.unless_open(*route, hidden, shown if can_be_disabled(route) else hidden)
                code.emit(ops.ASSIGN, is_enabled, TRUE)
            code.place(shown)
            code.emit(ops.ASSIGN, slot, count)
            code.emit(ops.IADD, count, count, literal(1))
            code.place(hidden)
        self.require_an_option(enabled)
        for route, slot, is_enabled in zip(tested, slots, enabled, strict=True):
            if route and can_be_disabled(route):
                self._hint(route[1], slot, is_enabled)
        return slots, enabled, count

    def require_an_option(self, enabled: list[Value]) -> None:
        """Stops the story if none can be picked."""
        if TRUE not in enabled:
            can_pick = Label()
            for is_enabled in enabled:
                self.code.jump_if(is_enabled, True, can_pick)
            self.fail(f"the choice at {self.here} has no option to pick", "PLAY_NO_OPTION")
            self.code.place(can_pick)

    def _hint(self, edge: Edge, slot: Value, is_enabled: Value) -> None:
        code, args = self.code, self.code.temp("String")
        code.jump_if(is_enabled, True, done := Label())
        code.compare(ops.CMP_LT, slot, literal(0), True, done)
        code.emit(ops.CAST, args, slot)
        code.emit(ops.STRCAT, args, literal('{"option":'), args)
        code.emit(ops.STRCAT, args, args, self.hint_fields(edge.get("unmetText", ir.DEFAULT_UNMET_TEXT)))
        self.host("Perform", HINT_OP, args)
        code.place(done)

    def _make_arrays(self, texts: Value, flags: Value, count: Value, most: int) -> None:
        """Skyrim's `new` takes only a constant, so each possible length has its own."""
        code, made = self.code, Label()
        for size in range(most if count == literal(most) else 1, most + 1):
            other = Label()
            if size < most:
                code.compare(ops.CMP_EQ, count, literal(size), False, other)
            code.emit(ops.ARRAY_CREATE, texts, literal(size))
            code.emit(ops.ARRAY_CREATE, flags, literal(size))
            if size < most:
                code.jump(made)
            code.place(other)
        code.place(made)


def seconds(ms: int) -> Value:
    if ms > 1e30 or shortest(float32(ms / 1000)) != ms / 1000:
        raise LoweringError(f"a wait of {ms} ms would change as a 32-bit float of seconds", "round it")
    return literal(ms / 1000)


def can_be_disabled(route: tuple[int, Edge] | None) -> bool:
    return route is not None and "when" in route[1] and route[1].get("unmet") == "disable"
