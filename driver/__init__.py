"""A compiler between Papyrus bytecode and script graphs. The names below are its public API.

They are imported on first use, so that a command pays only for what it needs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .backend.ir import write_ir as write_ir
    from .backend.pas import write_pas as write_pas
    from .backend.pex import write_pex as write_pex
    from .backend.psc.script import write_psc as write_psc
    from .backend.story.printer import write_story as write_story
    from .commands.adapt import adapt as adapt
    from .commands.check import check as check
    from .commands.compile import compile as compile
    from .commands.explore import explore as explore
    from .commands.fmt import fmt as fmt
    from .commands.play import play as play
    from .commands.playthroughs import run_playthroughs as run_playthroughs
    from .commands.strings import strings as strings
    from .commands.verify import verify as verify
    from .commands.view import view as view
    from .frontend.ir import read_ir as read_ir
    from .frontend.pas.reader import read_pas as read_pas
    from .frontend.pex import read_pex as read_pex
    from .frontend.story.reader import read_story as read_story
    from .lsp.server import serve_lsp as serve_lsp
    from .middle.bytecode.cfg import control_flow_graph as control_flow_graph
    from .middle.diagnostics import Diagnostic as Diagnostic
    from .middle.diagnostics import PexgraphError as PexgraphError
    from .middle.expand.story import expand as expand
    from .middle.graph.validate.schema import json_schema as json_schema
    from .options import Options as Options
    from .options import Result as Result
    from .runtime.interpreter import Interpreter as Interpreter
    from .runtime.objects import GameObject as GameObject
    from .runtime.player import Player as Player
    from .runtime.player import Stage as Stage
    from .runtime.player import StopPlay as StopPlay
    from .runtime.step.events import Option as Option

_HOMES = {
    "Diagnostic": "middle.diagnostics",
    "GameObject": "runtime.objects",
    "Interpreter": "runtime.interpreter",
    "Option": "runtime.step.events",
    "Options": "options",
    "PexgraphError": "middle.diagnostics",
    "Player": "runtime.player",
    "Result": "options",
    "Stage": "runtime.player",
    "StopPlay": "runtime.player",
    "adapt": "commands.adapt",
    "check": "commands.check",
    "compile": "commands.compile",
    "control_flow_graph": "middle.bytecode.cfg",
    "expand": "middle.expand.story",
    "explore": "commands.explore",
    "fmt": "commands.fmt",
    "json_schema": "middle.graph.validate.schema",
    "play": "commands.play",
    "read_ir": "frontend.ir",
    "read_pas": "frontend.pas.reader",
    "read_pex": "frontend.pex",
    "read_story": "frontend.story.reader",
    "run_playthroughs": "commands.playthroughs",
    "serve_lsp": "lsp.server",
    "strings": "commands.strings",
    "verify": "commands.verify",
    "view": "commands.view",
    "write_ir": "backend.ir",
    "write_pas": "backend.pas",
    "write_pex": "backend.pex",
    "write_psc": "backend.psc.script",
    "write_story": "backend.story.printer",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'pexgraph' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
