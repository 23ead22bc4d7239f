"""The `explore` command."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

import pexgraph

from ..middle.diagnostics import Place, printable
from ..middle.graph.ir import FlagValue, Json
from ..options import EXPLORE_MEGABYTES, EXPLORE_SECONDS
from .play import graph_option, set_option
from .shared import PORTING, finish, inputs_argument, make_options, with_options

if TYPE_CHECKING:
    from ..commands.explore import ExploreResult
    from ..runtime.explore.replay import Route
    from ..runtime.explore.report import Finding


@click.command("explore")
@inputs_argument
@graph_option
@set_option
@click.option(
    "--goal",
    "goals",
    multiple=True,
    metavar="GOAL",
    help="Find a path to FLAG, FLAG=VALUE or graph#node; may be repeated.",
)
@click.option(
    "--time",
    "seconds",
    type=click.IntRange(1),
    default=EXPLORE_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="The most time that the search may take.",
)
@click.option(
    "--memory",
    "megabytes",
    type=click.IntRange(1),
    default=EXPLORE_MEGABYTES,
    show_default=True,
    metavar="MB",
    help="The most memory that the search may take.",
)
@click.option("--strict", is_flag=True, help="Fail on warnings too, and so if the search is not complete.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@with_options(*PORTING, "namespace", "game", "encoding", "jobs")
def explore_command(
    inputs: tuple[str, ...],
    graph: str | None,
    flags: dict[str, FlagValue],
    goals: tuple[str, ...],
    seconds: int,
    megabytes: int,
    strict: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Try every play, for endings, softlocks and lines that never show."""
    result = pexgraph.explore(
        inputs, make_options(**given), graph=graph, flags=flags, goals=goals, seconds=seconds, megabytes=megabytes
    )
    if as_json:
        result.summary = ""
        print(json.dumps(_as_json(result)))  # all ASCII, so that no console's code page can damage it
    else:
        for line in _lines(result):
            click.echo(printable(line))
    finish(result, strict)


def _lines(result: "ExploreResult") -> Iterator[str]:
    for ending in result.endings:
        yield f"ending in {ending.node}, at {ending.place}"
        yield from [f"  {ending.quote}"] * bool(ending.quote)
        yield f"  {ending.route or 'the search had no time to find the path'}"
    for goal, route in result.goals.items():
        yield from (f"goal {goal}", f"  {route}") if route else ()


def _as_json(result: "ExploreResult") -> Json:
    data = {
        "complete": result.complete,
        "endings": [
            {"node": ending.node, **_place(ending.place), "text": ending.text, **_route(ending.route)}
            for ending in result.endings
        ],
        "findings": [*map(_finding, result.findings)],
    }
    if result.goals:
        data["goals"] = [{"goal": goal, **_route(route)} for goal, route in result.goals.items()]
    if result.unseen:
        data["unseen"] = [
            {key: value for key, value in _finding(item).items() if key not in ("code", "message")}
            for item in result.unseen
        ]
    return data


def _finding(finding: "Finding") -> Json:
    data = {"kind": finding.kind, "code": finding.code, "message": finding.message, "node": finding.node or None}
    return {**data, **_place(finding.place), "text": finding.text, **_route(finding.route)}


def _place(place: Place) -> Json:
    return {"file": place.file or None, "line": place.line, "column": place.column}


def _route(route: "Route | None") -> Json:
    return {"choose": route.choose, "picks": route.picks, "shortest": route.is_shortest} if route else {}
