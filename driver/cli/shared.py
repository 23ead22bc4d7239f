"""What the commands have in common: their options, and how they end."""

import os
import sys
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

import click
from click.core import ParameterSource

from ..middle.diagnostics import count, printable
from ..middle.graph.ir import DEFAULT_NAMESPACE
from ..middle.text import DEFAULT_ENCODING
from ..options import Options, Result

Command = TypeVar("Command", bound=Callable[..., Any])


def check_quoting(context: click.Context, parameter: click.Parameter, paths: tuple[str, ...]) -> tuple[str, ...]:
    """Windows reads the end of "C:\\My Mod\\" as an escaped quote, so the path runs on to the end of the line."""
    for path in paths:
        if '"' in path and not os.path.lexists(path):
            remedy = "if you typed a backslash before its closing quote, leave that backslash out"
            raise click.UsageError(f"there is a quote in the path {printable(path)}: {remedy}")
    return paths


inputs_argument = click.argument("inputs", nargs=-1, required=True, metavar="INPUT...", callback=check_quoting)

watch_option = click.option("--watch", is_flag=True, help="Build again whenever an input is saved, until Ctrl-C.")

PORTING = ("plugins", "plugin_encoding", "plugin_language", "bindings")  # the options of every command that ports

_OPTIONS = {
    "exact": click.option(
        "--exact", is_flag=True, help="Keep scripts instruction for instruction; do not port them into story form."
    ),
    "namespace": click.option(
        "--namespace",
        default=DEFAULT_NAMESPACE,
        show_default=True,
        metavar="NS",
        help="A short name that goes before graphs and flags, as in NS:main. A story that names its own keeps it.",
    ),
    "game": click.option(
        "--game",
        type=click.Choice(["skyrim", "fallout4", "starfield"], case_sensitive=False),
        help="For a story or .pas that does not say.  [default: skyrim]",
    ),
    "plugins": click.option(
        "--plugin", "plugins", multiple=True, metavar="FILE", help="The mod's .esp, .esm or .esl; may be repeated."
    ),
    "plugin_encoding": click.option(
        "--plugin-encoding",
        metavar="NAME",
        help="Of text in plugins.  [default: cp1252 for English, otherwise utf-8]",
    ),
    "plugin_language": click.option(
        "--plugin-language",
        metavar="NAME",
        help="As a plugin's string tables name it, such as german or de.  [default: English]",
    ),
    "bindings": click.option("--bindings", metavar="FILE", help="A TOML file that says what your own calls mean."),
    "encoding": click.option(
        "--encoding",
        default=DEFAULT_ENCODING,
        show_default=True,
        metavar="NAME",
        help="Of text in scripts. If you give it, also the default for plugins.",
    ),
    "languages": click.option(
        "--lang",
        "languages",
        multiple=True,
        metavar="FILE",
        help="A translation: a .po file, or a .json table of keys.",
    ),
    "keyed": click.option(
        "--keyed", is_flag=True, help="With --to ir: write keys for the texts, and a table for each --lang."
    ),
    "assets": click.option("--assets", metavar="DIR", help="The story's pictures and sounds, to put into the page."),
    "reader": click.option("--reader", is_flag=True, help="Make a page with only the story, as a visual novel."),
    "wrap": click.option("--wrap", is_flag=True, help='Write each graph as a pack entry, {"id", "value"}.'),
    "force": click.option("--force", is_flag=True, help="Overwrite files in the output folder that you have edited."),
    "debug_passes": click.option(
        "--debug-pass",
        "debug_passes",
        multiple=True,
        metavar="NAME",
        help="Verify and print each function after this porting pass, or after all; may be repeated.",
    ),
    "jobs": click.option(
        "-j", "--jobs", type=click.IntRange(1), metavar="N", help="Processes to use.  [default: one a core]"
    ),
}


def with_options(*names: str) -> Callable[[Command], Command]:
    """Adds the options with these names in `Options`. Pass them on to `make_options`."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = _OPTIONS[name](command)
        return command

    return decorate


def make_options(jobs: int | None = None, **given: Any) -> Options:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if click.get_current_context().get_parameter_source("encoding") is ParameterSource.DEFAULT:
        del given["encoding"]  # only one that was given applies to plugins
    try:
        return Options(jobs=jobs or cores or 1, progress=bool(sys.stderr and sys.stderr.isatty()), **given)
    except ValueError as error:
        raise click.UsageError(str(error)) from None


def finish(result: Result, strict: bool = False) -> NoReturn:
    show(result)
    sys.exit(1 if result.errors or (strict and result.diagnostics) else 0)


def show(result: Result) -> None:
    """Prints the diagnostics and the summary, if there is one."""
    for diagnostic in result.diagnostics:
        heading = f"{diagnostic.severity} {diagnostic.code}"
        styled = click.style(heading, fg="red" if diagnostic.severity == "error" else "yellow", bold=True)
        click.echo(str(diagnostic).replace(heading, styled, 1), err=True)
    errors = len(result.errors)
    warnings = len(result.diagnostics) - errors
    tally = [count(errors, "error")] * bool(errors) + [count(warnings, "warning")] * bool(warnings)
    if result.summary:
        click.echo(printable(result.summary) + (f" ({', '.join(tally)})" if tally else ""))
