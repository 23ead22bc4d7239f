"""What a command needs only for some inputs or outputs, each imported on first use: `deferred.read_pas(...)`.

Most of these bring in lark, networkx or pydantic, which take longer to import than a small file takes to compile.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .backend.pas import write_pas as write_pas
    from .backend.psc.script import write_sources as write_sources
    from .backend.story.printer import write_story as write_story
    from .cli.json_events import JsonStage as JsonStage
    from .cli.recording import keep_playthrough as keep_playthrough
    from .cli.terminal import TerminalStage as TerminalStage
    from .files.compare_pas import first_difference as first_difference
    from .files.record.edits import Edits as Edits
    from .files.record.reader import read_record as read_record
    from .frontend.archive import list_scripts as list_scripts
    from .frontend.bindings import read_bindings as read_bindings
    from .frontend.ir import read_ir as read_ir
    from .frontend.language.po import read_po as read_po
    from .frontend.language.table import read_table as read_table
    from .frontend.pas.format import format_pas as format_pas
    from .frontend.pas.reader import read_pas as read_pas
    from .frontend.sidecar import read_sidecar as read_sidecar
    from .frontend.story.format import format_story as format_story
    from .frontend.story.reader import read_story as read_story
    from .game.build import Build as Build
    from .game.forms import named_forms as named_forms
    from .game.host import story_files as story_files
    from .game.mod import mod_files as mod_files
    from .languages.engine import for_engine as for_engine
    from .languages.engine import script_for_engine as script_for_engine
    from .languages.translator import Translator as Translator
    from .middle.bytecode.check import check_script as check_script
    from .middle.expand.story import expand_linked as expand_linked
    from .middle.lift.exact import lift_exact as lift_exact
    from .middle.lint.checks import lint as lint
    from .middle.lower.script.copies import stale_copies as stale_copies
    from .middle.lower.script.lowering import lower_script as lower_script
    from .middle.lower.story.lowering import lower_story as lower_story
    from .middle.rich.link import link as link
    from .packs.report import remake_report as remake_report
    from .progress import file_bar as file_bar
    from .progress import time_bar as time_bar

_HOMES = {
    "Build": "game.build",
    "Edits": "files.record.edits",
    "JsonStage": "cli.json_events",
    "TerminalStage": "cli.terminal",
    "Translator": "languages.translator",
    "check_script": "middle.bytecode.check",
    "expand_linked": "middle.expand.story",
    "file_bar": "progress",
    "first_difference": "files.compare_pas",
    "for_engine": "languages.engine",
    "format_pas": "frontend.pas.format",
    "format_story": "frontend.story.format",
    "keep_playthrough": "cli.recording",
    "lift_exact": "middle.lift.exact",
    "link": "middle.rich.link",
    "lint": "middle.lint.checks",
    "list_scripts": "frontend.archive",
    "lower_script": "middle.lower.script.lowering",
    "lower_story": "middle.lower.story.lowering",
    "mod_files": "game.mod",
    "named_forms": "game.forms",
    "read_bindings": "frontend.bindings",
    "read_ir": "frontend.ir",
    "read_pas": "frontend.pas.reader",
    "read_po": "frontend.language.po",
    "read_record": "files.record.reader",
    "read_sidecar": "frontend.sidecar",
    "read_story": "frontend.story.reader",
    "read_table": "frontend.language.table",
    "remake_report": "packs.report",
    "script_for_engine": "languages.engine",
    "stale_copies": "middle.lower.script.copies",
    "story_files": "game.host",
    "time_bar": "progress",
    "write_pas": "backend.pas",
    "write_sources": "backend.psc.script",
    "write_story": "backend.story.printer",
}

if not TYPE_CHECKING:  # or mypy would take any name for one of these

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        return getattr(import_module(f"{__package__}.{_HOMES[name]}"), name)
