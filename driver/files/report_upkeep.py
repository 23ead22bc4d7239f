"""Keeps the porting report of a pack that is compiled into again true to the pack."""

import os
from pathlib import Path

import orjson

from ..backend.report import MISSING_KEYS, REPORT_JSON, REPORT_MARKDOWN, report_files, report_headline
from ..middle.diagnostics import Diagnostic, Place, warning
from ..middle.lift.report import ScriptReport
from ..options import count
from .output import Output


def remake_report(output: Output, reports: list[ScriptReport], others: int, warnings: list[Diagnostic]) -> str:
    """For a run that has ported scripts or replaced ported ones, in a pack with `others`. Returns the headline."""
    names = [REPORT_MARKDOWN, REPORT_JSON] + [MISSING_KEYS] * _is_blank(os.path.join(output.root, MISSING_KEYS))
    files = report_files(reports) if reports else {}
    if files or not others:
        output.commit([output.staging.stage(name, files[name]) for name in names if name in files], names)
    if others:
        message = f"the report leaves out {count(others, 'script')} that an earlier run ported into this pack"
        place = Place(os.path.join(output.root, REPORT_MARKDOWN))
        if os.path.exists(place.file):
            message = message if files else "the report still lists scripts that this run has replaced"
            warnings.append(warning("PACK_REPORT_PARTIAL", message, place, "port all of a mod's scripts in one run"))
    return report_headline(reports) if reports else ""


def _is_blank(template: str) -> bool:
    """Texts that a user has typed into the template are not ours to remove."""
    try:
        return not any(orjson.loads(Path(template).read_text("utf-8-sig")).values())
    except (OSError, ValueError, AttributeError):
        return not os.path.exists(template)
