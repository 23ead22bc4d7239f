"""Runs a script in the short notation of `porting.pas` through the pipeline, with someone watching."""

from porting import pas

from pexgraph import read_pas
from pexgraph.middle.lift.port import port_script
from pexgraph.middle.lift.program.bindings import default_bindings
from pexgraph.middle.lift.program.outline import outline
from pexgraph.middle.lift.program.program import Program


def port_watched(text, observer):
    script = read_pas(pas(text).encode(), "Door.pas").script
    program = Program("papyrus", {"door": outline(script.objects[0])}, default_bindings())
    return port_script(script, program, "Door.pas", [], observer)
