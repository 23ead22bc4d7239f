"""The entry point, and the commands that need no file of their own."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import click

import pexgraph

from ..options import STRINGS_SUFFIXES, VIEW_SUFFIXES, Options, Result
from ..workers import INTERRUPTS, RARE_COLLECTIONS
from .explore import explore_command
from .play import play_command
from .shared import PORTING, check_quoting, finish, inputs_argument, make_options, watch_option, with_options
from .watching import build_on_each_save


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="pexgraph")
def cli() -> None:
    """Compile between Papyrus scripts (.pex, .pas) and visual novels (.story, IR .json).

    \b
    Adapt a mod          pexgraph adapt "My Mod" --namespace mymod -o story
    Play a story         pexgraph view story --reader -o story.html
    Make it a mod        pexgraph compile story --to mod -o "New Mod"
    Understand a script  pexgraph compile Door.pex --to psc -o source
    Edit a script        pexgraph compile Door.pex --to pas --exact -o edit
                         pexgraph compile edit --to pex -o Scripts

    An INPUT is a file, a folder, or a .bsa or .ba2 archive. COMMAND --help lists a command's options.
    """


@cli.command("adapt")
@click.argument("inputs", nargs=-1, required=True, metavar="MOD...", callback=check_quoting)
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write the story to.")
@with_options("namespace", *PORTING, "encoding", "force")
def adapt_command(inputs: tuple[str, ...], output: str, **given: Any) -> None:
    """Adapt a whole mod into a story that plays.

    A MOD is a mod's folder, or its plugins, archives and scripts. The plugins at the top of a folder are all adapted,
    unless --plugin picks among them. Then give DIR to play or view.
    """
    finish(pexgraph.adapt(inputs, output, make_options(**given)))


@cli.command("compile")
@inputs_argument
@click.option(
    "--to",
    required=True,
    type=click.Choice(["ir", "story", "pex", "pas", "psc", "mod"], case_sensitive=False),
    help="The form to write.",
)
@click.option("-o", "--output", required=True, metavar="DIR", help="The folder to write to.")
@click.option("--title", metavar="TEXT", help="Of the book or holotape that starts a mod.  [default: its namespace]")
@watch_option
@with_options("exact", "namespace", "game", *PORTING, "encoding", "wrap", "force", "jobs", "debug_passes")
@with_options("languages", "keyed")
def compile_command(inputs: tuple[str, ...], to: Any, output: str, watch: bool, **given: Any) -> None:
    """Compile or decompile, from any form to any other.

    \b
    --to psc    Papyrus source, which is written but never read
    --to pas    Papyrus assembly: a script as text that compiles back
    --to pex    compiled scripts, for the game
    --to story  graphs as text
    --to ir     graphs as JSON, for the visual-novel engine
    --to mod    a story as a plugin and scripts; DIR is its Data folder
    """
    options = make_options(**given)
    if options.title is not None and to != "mod":
        raise click.UsageError("--title goes with --to mod")
    if options.keyed and to != "ir":
        raise click.UsageError("--keyed goes with --to ir")
    _build(partial(pexgraph.compile, inputs, to, output, options), watch, inputs, options, output)


@cli.command("check")
@inputs_argument
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@with_options("namespace", "game", "encoding", "jobs")
def check_command(inputs: tuple[str, ...], strict: bool, **given: Any) -> None:
    """Find faults, dead links and other hazards."""
    finish(pexgraph.check(inputs, make_options(**given)), strict)


@cli.command("fmt")
@inputs_argument
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file would change.")
@with_options("encoding", "jobs")
def fmt_command(inputs: tuple[str, ...], check: bool, **given: Any) -> None:
    """Lay out .story and .pas files in place."""
    finish(pexgraph.fmt(inputs, make_options(**given), check))


@cli.command("lsp")
def lsp_command() -> None:
    """Serve an editor, on standard input and output."""
    pexgraph.serve_lsp()


@cli.command("strings")
@inputs_argument
@click.option("-o", "--output", required=True, metavar="FILE", help="Ends in .po or .csv.")
@click.option("--force", is_flag=True, help="Overwrite a .csv that you have edited.")
@with_options(*PORTING, "namespace", "game", "encoding", "jobs")
def strings_command(inputs: tuple[str, ...], output: str, **given: Any) -> None:
    """Export every text, for translators (.po) or voice actors (.csv).

    A .po file that is there is brought up to date, and keeps all that a translator has written.
    """
    if not output.lower().endswith(STRINGS_SUFFIXES):
        raise click.BadParameter("it must end in .po or .csv", param_hint="-o")
    finish(pexgraph.strings(inputs, output, make_options(**given)))


@cli.command("test")
@inputs_argument
@with_options(*PORTING, "namespace", "game", "encoding", "jobs")
def test_command(inputs: tuple[str, ...], **given: Any) -> None:
    """Play a story as each of its .play files says.

    Give the story and the playthroughs, or a folder that has both. `play --record` makes one.
    """
    finish(pexgraph.run_playthroughs(inputs, make_options(**given)))


@cli.command("verify")
@inputs_argument
@click.option("--runs", type=click.IntRange(1), default=12, show_default=True, help="For each function with a branch.")
@click.option("--seed", type=int, default=0, show_default=True, help="Of the game's answers.")
@with_options(*PORTING, "namespace", "game", "encoding", "jobs")
def verify_command(inputs: tuple[str, ...], runs: int, seed: int, **given: Any) -> None:
    """Show that ported graphs do what their scripts do.

    Give a ported pack beside the scripts to check its graphs, edits included, in place of a fresh port.
    """
    finish(pexgraph.verify(inputs, make_options(**given), runs, seed))


@cli.command("view")
@inputs_argument
@click.option("-o", "--output", required=True, metavar="FILE", help="Ends in .html, .svg, .png, .dot or .mmd.")
@click.option("--graph", metavar="ID", help="One graph or function, in place of the map; a reader starts there.")
@watch_option
@click.option("--title", metavar="TEXT", help="Of the page or map.  [default: the first input's name]")
@with_options("reader", "assets", "exact", *PORTING, "namespace", "game", "encoding", "jobs", "languages")
def view_command(inputs: tuple[str, ...], output: str, graph: str | None, watch: bool, **given: Any) -> None:
    """Draw control flow, or make a page to explore, play and read it.

    To show a story to a reader, give --reader and --assets.

    To understand a script, give --exact: each function is then drawn as it was written, a statement to a row. The
    page has that view either way, with the Papyrus source beside it.
    """
    if not output.lower().endswith(VIEW_SUFFIXES):
        raise click.BadParameter("it must end in .html, .svg, .png, .dot or .mmd", param_hint="-o")
    options = make_options(**given)
    _build(partial(pexgraph.view, inputs, output, options, graph, whole_only=watch), watch, inputs, options, output)


def _build(build: Callable[[], Result], watch: bool, inputs: tuple[str, ...], options: Options, output: str) -> None:
    if watch:
        build_on_each_save(build, inputs, options, output)
    finish(build())


cli.add_command(explore_command)
cli.add_command(play_command)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a script's characters
    for number in (signal.SIGTERM, *INTERRUPTS):
        if signal.getsignal(number) == signal.SIG_DFL:  # not one that nohup has silenced
            signal.signal(number, signal.default_int_handler)  # so that being ended cleans up as Ctrl-C does
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # looking for them reads every installed package
    atexit.register(gc.freeze)  # or Python would search every module for garbage on its way out
    gc.set_threshold(*RARE_COLLECTIONS)
    try:
        cli(prog_name="pexgraph")
    except (OSError, MemoryError) as error:  # files are reported where they are used, so this is the console's
        with suppress(OSError):
            click.echo(f"pexgraph: stopped: {str(error) or 'there is not enough memory'}", err=True)
        os._exit(1)  # a normal exit would flush the output, and fail again
