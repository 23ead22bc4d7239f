"""Runs a script in the short notation of `porting.pas` through the pipeline, with someone watching."""

from packs import put
from plugins import GET_RANDOM_PERCENT, Ref, button, condition, message
from porting import mod, pas

from pexgraph import read_pas
from pexgraph.frontend.plugin.reader import read_plugins
from pexgraph.middle.game.bindings import default_bindings
from pexgraph.middle.lift.port import port_script
from pexgraph.middle.lift.program.outline import outline
from pexgraph.middle.lift.program.program import Program


def lucky_menu(percent, folder):
    """The records of a plugin in which the first button of Door's Menu shows by chance."""
    menu = message(0x800, "Ask", "?", button("Try", condition(GET_RANDOM_PERCENT, "<", percent)), "Leave")
    return read_plugins([put(folder / "Mod.esp", mod(menu, Door={"Menu": Ref(0x800)}))])


def port_watched(text, observer, records=None):
    script = read_pas(pas(text).encode(), "Door.pas").script
    program = Program("papyrus", {"door": outline(script.objects[0])}, default_bindings(), records)
    return port_script(script, program, "Door.pas", [], observer)
