"""Scripts that a test assembles from a few lines of code."""

from pexgraph import read_pas, read_pex, write_pex
from pexgraph.middle.bytecode.games import SKYRIM

LOCALS = "i Int, j Int, f Float, b Bool, s String, a Int[], c Int[], o Base, k Child, ::NoneVar None"


def function(head, code, returns="None", params="", variables=LOCALS):
    def table(kind, names):
        return [f".{kind}Table", *(f".{kind} {name}" for name in names.split(", ") if name), f".end{kind.title()}Table"]

    lines = [f".function {head}", f".return {returns}", *table("param", params), *table("local", variables)]
    return "\n".join([*lines, ".code", *code.split("; "), ".endCode", ".endFunction"])


def script(head, *functions, game=SKYRIM, declarations="", states=None):
    blocks = {"": "\n".join(functions)} | (states or {})
    lines = [".info", '.source "t.psc"', ".endInfo", ".objectTable", f".object {head}", declarations, ".stateTable"]
    lines += [f".state {name}\n{block}\n.endState" for name, block in blocks.items()]
    text = "\n".join([*lines, ".endStateTable", ".endObject", ".endObjectTable"])
    return read_pex(write_pex(read_pas(text.encode(), "t.pas", game=game).script))
