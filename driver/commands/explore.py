"""`explore`: a story's endings, softlocks and faults, and what it can never show."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from .. import deferred
from ..files.inputs import find_inputs
from ..loading.compiled import load_source
from ..loading.lookup import default_start, find_flag, find_start, flag_ids, given_flags, listed, nearest
from ..middle.diagnostics import Diagnostic, PexgraphError, count, refusal, warning
from ..middle.graph import actions, core, ir
from ..middle.graph.ir import FlagValue
from ..middle.graph.spelling import spelled, typed_value
from ..middle.playthrough import RELATIONS, SIGNS
from ..middle.rich import model
from ..middle.rich.link import Linked
from ..options import EXPLORE_MEGABYTES, EXPLORE_SECONDS, Options, Paths, Result
from ..runtime.explore.budget import Budget
from ..runtime.explore.model.build import build_flow
from ..runtime.explore.model.flow import Goal, Shown
from ..runtime.explore.model.machine import Machine
from ..runtime.explore.outcome import Outcome
from ..runtime.explore.replay import Replayer, Route
from ..runtime.explore.report import Ending, Finding, Reporter
from ..runtime.explore.search import search
from ..runtime.explore.symbolic.sets import MAX_VALUES
from ..runtime.explore.unshown import showable, shown_at
from ..runtime.step.story import Story
from ..workers import rare_collections

_RELATION = re.compile("([=!<>]=|[=<>])")
_QUESTS = "quest.*.completed"  # as `adapt` names them


@dataclass
class ExploreResult(Result):
    """Each finding is among the errors too, where the lines behind one shut way are a single error."""

    complete: bool = False
    endings: list[Ending] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    goals: dict[str, Route | None] = field(default_factory=dict)
    unseen: list[Finding] = field(default_factory=list)  # if it is not complete. These may yet be reachable


def explore(
    inputs: Paths,
    options: Options | None = None,
    *,
    graph: str | None = None,
    flags: Mapping[str, FlagValue] | None = None,
    goals: Sequence[str] = (),
    seconds: float = EXPLORE_SECONDS,
    megabytes: int = EXPLORE_MEGABYTES,
) -> ExploreResult:
    """Starts as `play` does. A goal is `graph#node`, `FLAG=VALUE` or a flag to be true, where `*` fits anything."""
    if isinstance(goals, str) or not seconds > 0 or megabytes < 1:
        raise ValueError("goals must be a list, and the seconds and megabytes more than 0")
    options = options or Options()
    found = find_inputs(inputs, options.encoding)
    result = ExploreResult("explored nothing", found.diagnostics)
    try:
        with rare_collections():
            loaded, linked = load_source(found, options, result.diagnostics)
            story = Story(linked)
            start = find_start(graph, story.graphs) if graph else default_start(loaded)
            known = flag_ids(story.graphs, linked.variables)
            given = given_flags(flags or {}, known, linked.variables, start, result.diagnostics)
            wanted = _goals(goals, known, linked, story, start)
            namespace = None if graph or loaded[start].script else ir.namespace_of(start)
            own = [id_ for id_, item in loaded.items() if not item.script and ir.namespace_of(id_) == namespace]
            _Exploration(result, linked, story, start, given, wanted, own).run(seconds, megabytes, options.progress)
    except PexgraphError as error:
        result.diagnostics += error.diagnostics
    return result


def _goals(asked: Sequence[str], known: Collection[str], linked: Linked, story: Story, start: str) -> list[Goal]:
    goals = [Goal(flag, True) for flag in _fitting(_QUESTS, known) if not asked]
    for text in asked:
        name, *comparison = (piece.strip() for piece in _RELATION.split(text, maxsplit=1))
        if "#" in name and not comparison:
            goals.append(Goal("#".join(story.entry(find_start(name, story.graphs))[:2])))
            continue
        flags = _fitting(name, known) if "*" in name else [*filter(None, [find_flag(name, known, start)])]
        if not flags:
            remedy = nearest(name, known) or "give a flag, FLAG=VALUE or graph#node"
            raise refusal("EXPLORE_BAD_GOAL", f"no graph mentions the flag {name}", remedy=remedy)
        op, value = (RELATIONS[comparison[0]], typed_value(comparison[1])) if comparison else ("eq", True)
        given_flags(dict.fromkeys(flags, value), known, linked.variables, start, [])  # refuses what none can hold
        if op not in ("eq", "ne") and isinstance(value, bool | str):
            raise refusal(
                "EXPLORE_BAD_GOAL", f"only numbers have an order, and {text} has none", remedy="write = or !="
            )
        goals += (Goal(flag, value, op) for flag in flags)
    return list({_name(goal): goal for goal in goals}.values())


def _fitting(pattern: str, flags: Collection[str]) -> list[str]:
    return [flag for flag in flags if fnmatchcase(flag if ":" in pattern else flag.partition(":")[2], pattern)]


def _is_expanded(graph: ir.Graph) -> bool:
    return any(model.MARK in node for node in graph["nodes"])


def _name(goal: Goal) -> str:
    if goal.value is None or (goal.value is True and goal.op == "eq"):
        return goal.name
    return f"{goal.name}{SIGNS[goal.op]}{spelled(goal.value)}"


@dataclass
class _Exploration:
    result: ExploreResult
    linked: Linked
    story: Story
    start: str
    flags: dict[str, FlagValue]
    goals: list[Goal]
    own_graphs: list[str]  # that should be played, whether or not anything leads to them

    def run(self, seconds: float, megabytes: int, shows_progress: bool) -> None:
        result, outcome = self.result, Outcome()
        flow = build_flow(self.story, self.start, self.flags, self.goals)
        self.machine = machine = Machine(flow)
        wanted = self._wanted(set(shown_at(machine, range(len(flow.steps)))))
        with deferred.time_bar(seconds) if shows_progress else nullcontext() as show:

            def tell(spent: float) -> None:
                if show:
                    seen = len({*shown_at(machine, outcome.reached)})
                    show(spent, f"{seen:,} of {len(wanted):,} lines and options")

            plays = search(machine, Budget(seconds, megabytes, tell), outcome)
        documents = {document.graph["id"]: document for document in self.linked.documents}
        reporter = Reporter(documents, machine, Replayer(self.story, self.start, self.flags, plays))
        reporter.add_reached(outcome)
        shown = set(shown_at(machine, outcome.reached))
        unshown = [item for item in wanted if item not in shown]
        read = self._read_from_the_game() if outcome.is_complete else set()
        is_complete = outcome.is_complete and not read
        if is_complete:
            reporter.add_unshown(unshown, outcome)
        else:
            result.unseen = [reporter.unshown(item, "was not") for item in unshown]
        report = reporter.report
        result.complete, result.endings, result.findings = is_complete, report.endings, report.findings
        result.goals = {_name(goal): report.goals.get(goal) for goal in self.goals}
        result.diagnostics += [*report.diagnostics, *self._missed_goals(), *self._assumptions()]
        if not outcome.is_complete:
            result.diagnostics.append(self._incomplete(outcome, seconds, megabytes))
        elif read:
            message = f"the search is not complete, since the game decides {listed(read)}"
            remedy = "explore again with other values, by --set" + "; --json lists what was not seen" * bool(unshown)
            result.diagnostics.append(warning("EXPLORE_INCOMPLETE", message, remedy=remedy))
        extent = "every play" if is_complete else "some plays"
        result.summary = (
            f"explored {extent} of {self.start}: {count(len(report.endings), 'ending')}, "
            f"{len(wanted) - len(unshown):,} of {len(wanted):,} lines and options"
        )

    def _read_from_the_game(self) -> set[str]:
        """The flags that matter, of those that a `read` sets."""
        read = actions.flags_read(self.story.graphs.values())
        return {domain.flag for domain in self.machine.domains if domain.flag in read}

    def _wanted(self, led_to: set[Shown]) -> list[Shown]:
        """The lines and options that some play should show. A play from a node is not asked for what comes before."""
        entered = {position.graph for position in self.machine.flow.positions.values()}.union(self.own_graphs)
        items = list(showable(self.story.graphs.values()))
        wanted = [
            item for item in items if item in led_to or ("#" not in self.start and item.position.graph in entered)
        ]
        if others := {item.position.graph for item in set(items).difference(wanted)}:
            message = f"left out the lines that {self.start} does not lead to, in {listed(others)}"
            self.result.diagnostics.append(
                warning("EXPLORE_LEFT_OUT", message, remedy="give --graph a start that does")
            )
        return wanted

    def _missed_goals(self) -> Iterator[Diagnostic]:
        for name in (name for name, route in self.result.goals.items() if not route):
            if self.result.complete:
                finding = Finding("goal", "EXPLORE_GOAL", f"no play comes to {name}", text=name)
                self.result.findings.append(finding)
                yield Diagnostic(finding.code, finding.message)
            else:
                yield warning("EXPLORE_GOAL", f"no play that was tried came to {name}", remedy="give it more --time")

    def _assumptions(self) -> Iterator[Diagnostic]:
        domains = (domain for domain in self.machine.domains if not domain.stores and domain.values == [None])
        if unset := [domain.flag for domain in domains if not model.is_generated(domain.flag)]:
            message = f"took flags that the story never sets for unset: {listed(unset)}"
            yield warning("EXPLORE_ASSUMED", message, remedy="if the engine sets one, give its value with --set")
        if self.result.findings and not self.linked.is_rich and any(map(_is_expanded, self.story.graphs.values())):
            message = "took each copy of a text that compiling has made, one for each value, for a text of its own"
            yield warning("EXPLORE_ASSUMED", message, remedy="explore the .story files")
        steps = (step for graph in self.story.graphs.values() for _, _, step in ir.steps(graph))
        skipped = {step["op"] for step in steps if step.get("optional") and not step["op"].startswith(core.PREFIX)}
        skipped -= actions.ACTIONS.keys()
        if skipped and self.result.findings:
            message = f"took optional instructions to change no flag: {listed(skipped)}"
            yield warning("EXPLORE_ASSUMED", message, remedy="if one does, give the flag's value with --set")

    def _incomplete(self, outcome: Outcome, seconds: float, megabytes: int) -> Diagnostic:
        cause, remedy = {
            "time": (f"the story has too many states for {seconds:g} seconds", "give it more --time"),
            "memory": (f"the story has too many states for {megabytes:,} MB", "give it more --memory"),
            "flags": ("too many flags matter at once", "explore a part of it, with --graph and --set"),
            "": ("", ""),
        }[outcome.ran_out_of]
        if outcome.unbounded:
            cause = f"{listed(outcome.unbounded)} can have more than {MAX_VALUES:,} values"
            remedy = "give a counter a small range, as in: var coins = 0 in 0..99"
        message = f"the search is not complete, since {cause}: there may be more softlocks and faults"
        if unseen := self.result.unseen:
            message += ", and the lines and options that it did not see may be reachable"
        return warning("EXPLORE_INCOMPLETE", message, remedy=remedy + "; --json lists what was not seen" * bool(unseen))
