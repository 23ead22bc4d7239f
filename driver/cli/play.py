"""The `play` command."""

import os
from typing import Any

import click

import pexgraph

from .. import deferred
from ..middle.diagnostics import PexgraphError, count, warning
from ..middle.graph.ir import FlagValue
from ..middle.graph.spelling import WHOLE_NUMBER, typed_value
from ..middle.playthrough import SUFFIX
from .shared import PORTING, finish, inputs_argument, make_options, with_options


def _choices(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[int | str]:
    choices: list[int | str] = []
    for answer in given:
        words = answer.replace(",", " ").split()  # PowerShell may turn the commas into spaces
        choices += map(int, words) if all(map(WHOLE_NUMBER.fullmatch, words)) else [answer]
    if 0 in choices:
        raise click.BadParameter("give the options' texts, or their numbers counted from 1, such as 1,3,2")
    return choices


def _flags(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, FlagValue]:
    pairs = [assignment.partition("=") for assignment in given]
    if not all(name.strip() and equals for name, equals, _ in pairs):
        raise click.BadParameter("give a flag and its value, such as coins=3")
    return {name.strip(): typed_value(text.strip()) for name, _, text in pairs}


def _new_playthrough(context: click.Context, parameter: click.Parameter, path: str | None) -> str | None:
    if path is not None and not path.lower().endswith(SUFFIX):
        raise click.BadParameter(f"the name must end in {SUFFIX}")
    if path is not None and os.path.lexists(path):
        raise click.BadParameter("there is such a file already")
    return path


graph_option = click.option(
    "--graph", metavar="ID", help="The graph, graph#node or Script.Function.  [default: the story's first]"
)
set_option = click.option(
    "--set",
    "flags",
    multiple=True,
    callback=_flags,
    metavar="FLAG=VALUE",
    help="Start with this value; may be repeated.",
)


@click.command("play")
@inputs_argument
@graph_option
@click.option(
    "--choose",
    multiple=True,
    callback=_choices,
    metavar="1,3,2",
    help="The options to pick, by number or text. -2 has a draw take its second edge.",
)
@set_option
@click.option("--seed", type=int, metavar="N", help="Makes weighted edges repeatable.")
@click.option("--record", callback=_new_playthrough, metavar="FILE.play", help="Keep this play as a test.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON event a line.")
@with_options(*PORTING, "namespace", "game", "encoding", "jobs", "languages")
def play_command(
    inputs: tuple[str, ...],
    graph: str | None,
    choose: list[int | str],
    flags: dict[str, FlagValue],
    seed: int | None,
    record: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Play a story or a script's menus in the terminal.

    To play a mod's dialogue and quests, adapt it first.
    """
    if record and given["languages"]:
        raise click.UsageError("a playthrough is in the story's own words, so --record takes no --lang")
    stage = (deferred.JsonStage if as_json else deferred.TerminalStage)(choose)
    result = pexgraph.play(inputs, stage, make_options(**given), graph=graph, flags=flags, seed=seed)
    if result.graph or as_json:
        stage.finish(result.flags, result.fault if result.graph else result.errors[-1].code)
    if record and result.graph and result.fault != "PLAY_BAD_CHOICE" and not stage.unused_draw():
        try:
            deferred.keep_playthrough(record, stage, graph, flags)
        except PexgraphError as error:
            result.diagnostics += error.diagnostics
    if result.ok and not stage.has_quit and (draw := stage.unused_draw()):
        raise click.BadParameter(f"-{draw} is for a draw, and the play had none to decide there", param_hint="--choose")
    if stage.choices and result.ok:
        message = f"the story ended with {count(len(stage.choices), 'answer')} of --choose left over"
        result.diagnostics.append(warning("PLAY_CHOICES_LEFT", message))
    finish(result)
