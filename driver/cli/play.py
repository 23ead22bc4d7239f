"""The `play` command."""

import math
import re
from typing import Any

import click

import pexgraph

from .. import deferred
from ..middle.diagnostics import warning
from ..middle.graph.ir import FlagValue
from ..options import count
from .shared import PORTING, finish, inputs_argument, make_options, with_options

_WHOLE = re.compile(r"[+-]?[0-9]{1,19}")
_NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")


def _choices(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> list[int | str]:
    choices: list[int | str] = []
    for answer in given:
        words = answer.replace(",", " ").split()  # PowerShell may turn the commas into spaces
        choices += map(int, words) if all(map(_WHOLE.fullmatch, words)) else [answer]
    if any(isinstance(choice, int) and choice < 1 for choice in choices):
        raise click.BadParameter("give the options' texts, or their numbers counted from 1, such as 1,3,2")
    return choices


def _flags(context: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> dict[str, FlagValue]:
    pairs = [assignment.partition("=") for assignment in given]
    if not all(name.strip() and equals for name, equals, _ in pairs):
        raise click.BadParameter("give a flag and its value, such as coins=3")
    return {name.strip(): _value(text.strip()) for name, _, text in pairs}


def _value(text: str) -> FlagValue:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if _WHOLE.fullmatch(text):
        return int(text)
    if _NUMBER.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'" else text


@click.command("play")
@inputs_argument
@click.option("--graph", metavar="ID", help="The graph, graph#node or Script.Function.  [default: the story's first]")
@click.option(
    "--choose", multiple=True, callback=_choices, metavar="1,3,2", help="The options to pick, by number or text."
)
@click.option(
    "--set", "flags", multiple=True, callback=_flags, metavar="FLAG=VALUE", help="After init; may be repeated."
)
@click.option("--seed", type=int, metavar="N", help="Makes weighted edges repeatable.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON event a line.")
@with_options(*PORTING, "namespace", "game", "encoding", "jobs")
def play_command(
    inputs: tuple[str, ...],
    graph: str | None,
    choose: list[int | str],
    flags: dict[str, FlagValue],
    seed: int | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Play a story, a mod's menus, or a compiled story."""
    stage = (deferred.JsonStage if as_json else deferred.TerminalStage)(choose)
    result = pexgraph.play(inputs, stage, make_options(**given), graph=graph, flags=flags, seed=seed)
    if result.graph or as_json:
        stage.finish(result.flags, result.fault if result.graph else result.errors[-1].code)
    if stage.choices and result.ok:
        message = f"the story ended with {count(len(stage.choices), 'answer')} of --choose left over"
        result.diagnostics.append(warning("PLAY_CHOICES_LEFT", message))
    finish(result)
