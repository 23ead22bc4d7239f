"""A function on its way through the passes: its control-flow graph, and what has been found out about it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ..bytecode.script import Function, Site
from .analysis.call_sites import CallSites, find_call_sites
from .analysis.liveness import Liveness
from .analysis.needs import Slice
from .build import build
from .calls.classify import Classifier
from .form.locals import Locals
from .form.operations import OwnCall
from .form.variables import Operand, Var


class Arguments(NamedTuple):
    """What is known of how a function is called."""

    known: tuple[Operand | None, ...]  # for each parameter: its constant, or a variable that stands in for it
    opaque: tuple[bool, ...]  # for each parameter: whether it is an object that the game chooses
    result: Var | None  # what a return assigns to
    live_queries: frozenset[str] = frozenset()  # the flags whose answers a caller still needs


@dataclass
class ScriptContext:
    """What the units of one script share."""

    classifier: Classifier
    simplify: "Callable[[Unit], None]"  # runs the first stage of passes, which the inliner needs for its callees
    callees: "dict[Hashable, list[Unit]]" = field(default_factory=dict)  # those that have been through it


class Unit:
    def __init__(
        self,
        site: Site,
        function: Function,
        declared: Mapping[str, Var],
        arguments: Arguments,
        locals_: Locals,
        script: ScriptContext,
    ) -> None:
        """`declared` are the function's parameters and locals, by lower-case name."""
        self.site, self.function, self.arguments, self.locals, self.script = site, function, arguments, locals_, script
        self.scope, self.summaries = script.classifier.scope, script.classifier.summaries
        names = [param.name.lower() for param in function.params]
        stand_ins = {name: arg for name, arg in zip(names, arguments.known, strict=True) if type(arg) is Var}
        self.variables = {**declared, **stand_ins}
        self.params = [self.variables[name] for name in names]
        self.cfg = build(function, self.variables, arguments.result, locals_, self.scope)
        self.needs = Slice()  # nothing, until the pass that finds them
        self._liveness: Liveness | None = None
        self._call_sites: CallSites | None = None
        self.idle: set[Var] = set()  # the script's variables that only feed the game; set for the script stage

    @property
    def is_callee(self) -> bool:
        """Whether it is being simplified for the inliner, and not for a graph of its own."""
        return any(self in alike for alike in self.script.callees.values())

    @property
    def liveness(self) -> Liveness:
        self._liveness = self._liveness or Liveness(self.cfg)
        return self._liveness

    @liveness.setter
    def liveness(self, liveness: Liveness) -> None:
        self._liveness = liveness

    @property
    def call_sites(self) -> CallSites:
        if self._call_sites is None:
            self._call_sites = (
                find_call_sites(self.cfg, self.liveness) if self.has_own_calls() else CallSites({}, set())
            )
        return self._call_sites

    def has_own_calls(self) -> bool:
        return OwnCall in map(type, self.cfg.operations())

    def forget_analyses(self) -> None:
        self._liveness = self._call_sites = None
