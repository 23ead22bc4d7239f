"""Which calls are worth a copy of their callee, and how much may be copied."""

from ....bytecode.script import Function, Site
from ....bytecode.values import Value
from ...calls.classify import call_parts
from ...form.operations import Compute, Op, OwnCall, flag_change
from ...unit import Unit

MAX_INLINED = 4000  # instructions copied into one graph
MAX_SILENT = 1000  # those of them in functions that show nothing
MAX_IF_BLOCKED = 400  # where the graph will need a provider anyway, only lines and menus are worth copying
MAX_DEPTH = 5  # of calls within inlined calls; their names all go into a node's id
MAX_CHAIN = 30  # of those and tail calls together
MAX_SPECIALISED = 8  # copies of one function, for different arguments, in one inlined call
_COST_OF_A_COPY = 10


class Policy:
    """For one graph."""

    def __init__(self, unit: Unit) -> None:
        self._versions, self._summaries = unit.scope.versions, unit.summaries
        is_blocked = any(map(self._needs_provider, unit.call_sites.required))
        self._budget, self._silent_budget = (MAX_IF_BLOCKED, 0) if is_blocked else (MAX_INLINED, MAX_SILENT)

    def is_worth_copying(self, call: OwnCall, is_required: bool) -> bool:
        """A copy is of no use if skipping the call loses nothing, or if it would need a provider all the same."""
        name, kind, args = call_parts(call)
        summaries = [self._summaries[site] for site, _ in self._versions[name.lower(), kind].values()]
        if call.is_helper and not is_required:
            return any(summary.has_steps for summary in summaries)
        known = {at for at, arg in enumerate(args) if isinstance(arg, Value) or arg.is_fixed or arg.storage == "query"}
        would_play = all(summary.is_clean or (summary.blocking and summary.blocking <= known) for summary in summaries)
        return would_play or any(summary.shows for summary in summaries)

    def pay_for(self, site: Site, function: Function) -> bool:
        """Takes a copy out of the budgets, if there is room for it."""
        cost = len(function.code) + _COST_OF_A_COPY
        is_silent = not (self._summaries[site].shows or site.name.lower() == "gotostate")
        if cost > (self._silent_budget if is_silent else self._budget):
            return False
        self._budget -= cost
        self._silent_budget -= cost if is_silent else 0
        return True

    def _needs_provider(self, required: Op) -> bool:
        if type(required) is OwnCall:
            return not self.is_worth_copying(required, is_required=True)
        return not (flag_change(required) or (type(required) is Compute and required.test))
