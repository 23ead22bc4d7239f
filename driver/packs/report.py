"""Keeps the porting report of a pack that is compiled into again true to the pack."""

from typing import NamedTuple

from ..backend.ported.report import MISSING_KEYS, REPORT_JSON, REPORT_MARKDOWN, report_files, report_headline
from ..files.output import Output
from ..middle.diagnostics import Diagnostic, Place, count, warning
from ..middle.lift.report import ScriptReport


class Report(NamedTuple):
    files: dict[str, bytes]
    outdated: list[str]
    headline: str


def remake_report(output: Output, reports: list[ScriptReport], others: int, warnings: list[Diagnostic]) -> Report:
    """For a run that has ported scripts or replaced ported ones, in a pack with `others`."""
    if others and (reports or output.has(REPORT_MARKDOWN)):
        message = f"the report leaves out {count(others, 'script')} that an earlier run ported into this pack"
        message = message if reports else "the report still lists scripts that this run has replaced"
        place = Place(output.path(REPORT_MARKDOWN))
        warnings.append(warning("PACK_REPORT_PARTIAL", message, place, "port all of a mod's scripts in one run"))
    outdated = [REPORT_MARKDOWN, REPORT_JSON, MISSING_KEYS]
    if reports:
        files = report_files(reports)
        if output.is_input(MISSING_KEYS):  # filled in, and given as --lang
            files.pop(MISSING_KEYS, None)
        return Report(files, outdated, report_headline(reports))
    return Report({}, [] if others else outdated, "")
