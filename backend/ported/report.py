"""Writes the porting report, for people and as JSON, and the template of the texts that are missing."""

import re
from collections import Counter
from typing import Any, NamedTuple

import orjson

from ...middle.diagnostics import printable
from ...middle.graph.ir import Json
from ...middle.lift.report import FunctionReport, ScriptReport
from ...middle.lift.status import LEVEL_TITLES, Blocker, Level
from ...middle.lift.tally import Tally, tally
from .report_markdown import report_markdown

REPORT_MARKDOWN, REPORT_JSON, MISSING_KEYS = "porting-report.md", "porting-report.json", "missing-keys.json"

_BARE_TABLE = re.compile(r"[\w-]+\.[\w-]+", re.ASCII)
_LAYOUT_CONTROL = re.compile(r"[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")  # these break or reorder a line


class _Gain(NamedTuple):
    call: str
    would_play: int  # functions that nothing else blocks
    blocks: int
    would_be_core: int  # functions that skip no other call
    uses: int


def report_headline(reports: list[ScriptReport]) -> str:
    return f"{_figures(_written(reports))}; see {REPORT_MARKDOWN}"


def report_files(reports: list[ScriptReport]) -> dict[str, bytes]:
    reports = sorted(reports, key=lambda report: report.name.lower())
    figures = _figures(_written(reports))
    data = _printable(_data(reports, figures))
    markdown = report_markdown(data, figures, MISSING_KEYS)
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    files = {REPORT_MARKDOWN: markdown.encode(), REPORT_JSON: orjson.dumps(data, option=options)}
    if keys := _missing_keys(reports):
        files[MISSING_KEYS] = orjson.dumps(dict.fromkeys(keys, ""), option=options)
    return files


def _written(reports: list[ScriptReport]) -> list[FunctionReport]:
    return [function for report in reports for function in report.functions if not function.is_generated]


def _missing_keys(reports: list[ScriptReport]) -> list[str]:
    return sorted({key for report in reports for key in report.missing_keys})


def _figures(functions: list[FunctionReport]) -> Tally:
    return tally(function.status for function in functions)


def _group(levels: Counter[Level]) -> Json:
    return {"functions": levels.total(), **{level: levels[level] for level in LEVEL_TITLES}}


def _gains(functions: list[FunctionReport]) -> list[_Gain]:
    spellings: dict[str, str] = {}
    would_play, blocks, would_be_core, uses = (Counter[str]() for _ in range(4))
    for function in functions:
        for calls in (function.required_calls, function.skipped_calls):
            for call, count in calls.items():
                uses[spellings.setdefault(call.lower(), call)] += count
        required, skipped = (
            {spellings[c.lower()] for c in calls} for calls in (function.required_calls, function.skipped_calls)
        )
        blocks.update(required)
        if len(required) == 1 and sum(function.required_calls.values()) == len(function.status.blockers):
            would_play.update(required)
        if len(skipped) == 1 and function.status.level == "plays":
            would_be_core.update(skipped)
    gains = [_Gain(call, would_play[call], blocks[call], would_be_core[call], uses[call]) for call in sorted(uses)]
    return sorted((gain for gain in gains if gain.call), key=lambda gain: gain[1:], reverse=True)


def _data(reports: list[ScriptReport], figures: Tally) -> Json:
    functions = _written(reports)
    namespaces = {namespace for report in reports for namespace in report.flag_namespaces}
    return {
        "format": 1,
        "summary": {
            "withText": _group(figures.with_text),
            "empty": _group(figures.empty),
            "all": _group(figures.all),
            "withBranch": _group(_figures([function for function in functions if function.has_branch]).all),
        },
        "manifest": {"ir": "^1", "flagNamespaces": sorted(namespaces)},
        "unboundCalls": [
            {
                "call": g.call,
                "table": _table_name(g.call),
                "wouldPlay": g.would_play,
                "blocks": g.blocks,
                "wouldBeCore": g.would_be_core,
                "uses": g.uses,
            }
            for g in _gains(functions)
        ],
        "missingKeys": _missing_keys(reports),
        "scripts": [
            {
                "name": report.name,
                "source": re.split(r"[\\/]", report.source)[-1],
                "differences": [*report.differences],
                "functions": [_function_data(function) for function in report.functions],
            }
            for report in reports
        ],
    }


def _function_data(function: FunctionReport) -> Json:
    return {
        "name": function.name,
        "graph": function.graph,
        "status": function.status.level,
        "showsText": function.status.shows_text,
        "texts": function.texts,
        "isEmpty": function.status.is_empty,
        "hasBranch": function.has_branch,
        "isGenerated": function.is_generated,
        "blockers": [*map(_blocker_data, function.status.blockers)],
        "flagsToSet": [*function.flags_to_set],
    }


def _blocker_data(blocker: Blocker) -> Json:
    node, what, line, cause = blocker
    return {"node": node, "what": what, "line": line} | ({"cause": cause} if cause else {})


def _table_name(call: str) -> str:
    """As TOML wants it: a script of Fallout 4 may have colons in its name."""
    return call if _BARE_TABLE.fullmatch(call) else orjson.dumps(call).decode()


def _printable(data: Any) -> Any:
    """Whoever reads the report may do so in a terminal. In place, since a whole game's is too large to copy."""
    if isinstance(data, str):
        return data if data.isprintable() else _LAYOUT_CONTROL.sub(lambda found: ascii(found[0])[1:-1], printable(data))
    if isinstance(data, (dict, list)):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            if isinstance(value, (dict, list)) or (isinstance(value, str) and not value.isprintable()):
                data[key] = _printable(value)
    return data
