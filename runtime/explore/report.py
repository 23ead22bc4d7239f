"""Says what the searches have found in the story's own terms."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ...middle.diagnostics import Diagnostic, Place
from ...middle.graph.ir import Document
from ..step import faults
from ..step.state import Position
from .model.flow import Checkpoint, Goal, Question, Shown, Stop
from .model.machine import Machine
from .outcome import Outcome, Path, Softlock
from .replay import Replayer, Route
from .unshown import group_unshown

SOFTLOCK = "EXPLORE_SOFTLOCK"
NEVER_SHOWN = "EXPLORE_NEVER_SHOWN"

_MAX_PICKS = 6  # that a message names
_MAX_QUOTE_LENGTH = 60


class Ending(NamedTuple):
    node: str
    place: Place
    text: str  # the last line before it, if one comes after the last pick
    route: Route | None  # None only where the budget ran out

    @property
    def quote(self) -> str:
        if self.text or not self.route or not self.route.picks:
            return self.text and quoted(self.text)
        return f"after {quoted(self.route.picks[-1])}"


class Finding(NamedTuple):
    kind: Literal["softlock", "fault", "line", "option", "goal"]
    code: str
    message: str
    node: str = ""
    place: Place = Place()
    route: Route | None = None
    text: str | None = None  # of a line or an option


@dataclass
class Report:
    endings: list[Ending] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    goals: dict[Goal, Route] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)  # of the findings, with one for each shut way


class Reporter:
    def __init__(self, documents: Mapping[str, Document], machine: Machine, replayer: Replayer) -> None:
        self.documents, self.machine, self.replayer = documents, machine, replayer
        self.report = Report()

    def add_reached(self, outcome: Outcome) -> None:
        found: set[object] = set()  # `init` may have a second copy of a step

        def nearest_first(at: int) -> tuple[bool, int, int]:
            return at not in outcome.paths, len(outcome.paths[at].answers) if at in outcome.paths else 0, at

        for softlock in sorted(outcome.softlocks.values(), key=lambda softlock: len(softlock.path.answers)):
            if (finding := self._softlock(softlock)).place not in found:
                found.add(finding.place)
                self._add(finding, "open a way on, or shut this one" if softlock.path.answers else "open a way out")
        for at in sorted(filter(self.machine.flow.needs_a_path, outcome.reached), key=nearest_first):
            step, path = self.machine.steps[at], outcome.paths.get(at)
            if isinstance(step, Stop):
                self._add_stop(step, path, found)
            elif isinstance(step, Checkpoint) and step.goal and path and step.goal not in self.report.goals:
                self.report.goals[step.goal] = self.replayer.replay(path, stops=False).route

    def add_unshown(self, items: list[Shown], outcome: Outcome) -> None:
        order = {item: at for at, item in enumerate(items)}
        for group in sorted(group_unshown(items, self.machine, outcome), key=lambda group: order[group.items[0]]):
            first, *rest = findings = [self.unshown(item, "can never be") for item in group.items]
            self.report.findings += findings
            more = f", nor can the {_tally(rest)} behind it" if rest else ""
            self.report.diagnostics.append(Diagnostic(first.code, first.message + more, first.place, group.cause))

    def unshown(self, item: Shown, verb: str) -> Finding:
        (here, option), text = item, self.replayer.text(item)
        if option is None:
            message = f"the line {quoted(text)} {verb} shown"
            return Finding("line", NEVER_SHOWN, message, here.place, self._place(here), text=text)
        message = f"the option {quoted(text)} {verb} picked"
        return Finding("option", NEVER_SHOWN, message, here.place, self._place(here, option), text=text)

    def _add(self, finding: Finding, remedy: str) -> None:
        self.report.findings.append(finding)
        remedy = "; ".join(filter(None, [remedy, _directions(finding.route)]))
        self.report.diagnostics.append(Diagnostic(finding.code, finding.message, finding.place, remedy))

    def _add_stop(self, stop: Stop, path: Path | None, found: set[object]) -> None:
        node, place = stop.position.place, self._place(stop.position)
        if stop.position.edge is not None:  # an option's edge may have its target from a line of its body
            place = self.documents[stop.position.graph].place("edges", stop.position.edge, "to")
        played = path and self.replayer.replay(path, stops=True)
        if stop.is_ending:
            self.report.endings.append(Ending(node, place, *(played.last_line, played.route) if played else ("", None)))
        elif not played:
            self._add(Finding("fault", "EXPLORE_FAULT", f"a play can stop at a fault in {node}", node, place), "")
        elif (stop.position, (fault := self.replayer.fault(played.route)).code) not in found:
            found.add((stop.position, fault.code))
            finding = Finding("fault", fault.code, fault.message, node, place, played.route)
            if fault.code == faults.NO_OPTION:
                finding = finding._replace(kind="softlock", message=f"a play can get stuck: {fault.message}")
            self._add(finding, fault.remedy)

    def _softlock(self, softlock: Softlock) -> Finding:
        played = self.replayer.replay(softlock.path, stops=False)
        if played.asks:
            after = f"the play goes on at {played.position.place}"
        else:
            after = f"the play goes round {played.position.place} without asking anything"
        if not softlock.path.answers:
            here, message = played.position, f"no ending can be reached at all: {after}"
            return Finding("softlock", SOFTLOCK, message, here.place, self._place(here), played.route)
        question = self.machine.steps[(answer := softlock.path.answers[-1]).question]
        assert isinstance(question, Question)
        if question.is_draw:
            place = self._place(question.position._replace(edge=question.arms[answer.arm].edge))
        else:
            place = self._place(question.position, answer.arm)
        what, kind = ("this edge is drawn", "edge") if question.is_draw else (quoted(played.route.picks[-1]), "option")
        message = f"after {what}, a play can have no way left to an ending: {after}"
        message += f" (other {kind}s here can do the same)" * softlock.has_other_arms
        return Finding("softlock", SOFTLOCK, message, question.position.place, place, played.route)

    def _place(self, here: Position, option: int | None = None) -> Place:
        document = self.documents[here.graph]
        if here.edge is not None:
            return document.place("edges", here.edge)
        if here.instruction == len(self.replayer.story.body(here)):
            return document.place("nodes", here.node)
        rest = () if option is None else ("args", "options", option)
        return document.place("nodes", here.node, "body", here.instruction, *rest)


def quoted(text: str) -> str:
    return f'"{text if len(text) <= _MAX_QUOTE_LENGTH else text[: _MAX_QUOTE_LENGTH - 3] + "..."}"'


def _directions(route: Route | None) -> str:
    if route is None:
        return "the search had no time to find the path"
    picks = ["..."] * (len(route.picks) > _MAX_PICKS) + [quoted(pick) for pick in route.picks[-_MAX_PICKS:]]
    return f"to get there, play with {route}" + (f" ({', '.join(picks)})" if picks else "")


def _tally(findings: list[Finding]) -> str:
    def counts() -> Iterator[str]:
        for kind in ("line", "option"):
            if number := sum(finding.kind == kind for finding in findings):
                yield f"{number:,} {kind}s" if number > 1 else kind

    return " and ".join(counts())
