"""Tells a compiled story's scripts from the other inputs."""

from contextlib import suppress
from functools import partial

from ..files.inputs import Inputs, Source
from ..files.read import first_of_each_name, read_script
from ..middle.bytecode.script import Script
from ..middle.diagnostics import Diagnostic, PexgraphError, refusal
from ..middle.lower.flow import HOST
from ..middle.lower.story.script import FIRST_GRAPH
from ..middle.rich.link import Linked
from ..options import Options
from ..runtime.compiled_story import is_compiled_story
from ..workers import run_all
from .load import LoadedGraph, load_whole_story


def load_source(
    inputs: Inputs, options: Options, diagnostics: list[Diagnostic]
) -> tuple[dict[str, LoadedGraph], Linked]:
    """For the commands that need a story's graphs, all of them. What it has been compiled to is passed over."""
    if take_compiled_story(inputs, options, diagnostics) and not inputs.sources():
        raise refusal("INPUT_UNKNOWN", "this is a compiled story, which can only be played", remedy="give its source")
    return load_whole_story(inputs, options, diagnostics)


def take_compiled_story(inputs: Inputs, options: Options, diagnostics: list[Diagnostic]) -> list[Script]:
    """Takes a compiled story's scripts, and their host, out of the inputs."""
    read = run_all(partial(read_script, options=options), [*filter(_may_be_story, inputs.scripts)], options, [])
    stories = [(source, item) for source, item in read if is_compiled_story(item.script)]
    if taken := {source for source, _ in stories}:
        taken |= {source for source in inputs.scripts if source.file.lower().endswith(HOST.lower() + source.suffix)}
        inputs.scripts = [source for source in inputs.scripts if source not in taken]
    return [item.script for _, item in first_of_each_name(stories, diagnostics)]


def _may_be_story(source: Source) -> bool:
    with suppress(PexgraphError):  # reported when the script is loaded
        return FIRST_GRAPH.encode() in source.read()
    return False
