"""Writes the porting report, for people and as JSON, and the template of the texts that are missing."""

import re
from collections import Counter
from typing import NamedTuple

import orjson

from ..middle.graph.ir import Json
from ..middle.lift.report import FunctionReport, ScriptReport
from ..middle.lift.status import LEVEL_TITLES

REPORT_MARKDOWN, REPORT_JSON, MISSING_KEYS = "porting-report.md", "porting-report.json", "missing-keys.json"

_MARKUP = re.compile(r"[\\`*\[\]<>|&#~\x00-\x1f]|_\b")  # an underscore can end emphasis only where a word ends
_ESCAPES = {ord(character): "\\" + character for character in "\\`*[]<>|&#~_"}
_MOST_CALLS_SHOWN = 40
_MOST_BLOCKERS_SHOWN = 5


class _Gain(NamedTuple):
    call: str
    would_play: int  # functions that nothing else blocks
    blocks: int
    would_be_core: int  # functions that skip no other call
    uses: int


def report_headline(reports: list[ScriptReport]) -> str:
    functions = _written(reports)
    playing = sum(function.level != "provider" for function in functions)
    return f"{playing:,} of {len(functions):,} functions play, see {REPORT_MARKDOWN}"


def report_files(reports: list[ScriptReport]) -> dict[str, bytes]:
    reports = sorted(reports, key=lambda report: report.name.lower())
    data = _data(reports)
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    files = {REPORT_MARKDOWN: _markdown(data).encode(), REPORT_JSON: orjson.dumps(data, option=options)}
    if data["missingKeys"]:
        files[MISSING_KEYS] = orjson.dumps(dict.fromkeys(data["missingKeys"], ""), option=options)
    return files


def _written(reports: list[ScriptReport]) -> list[FunctionReport]:
    return [function for report in reports for function in report.functions if not function.is_generated]


def _tally(functions: list[FunctionReport]) -> Json:
    levels = Counter(function.level for function in functions)
    return {"functions": len(functions), **{level: levels[level] for level in LEVEL_TITLES}}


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
        if len(required) == 1 and function.required_calls.total() == len(function.blockers):
            would_play.update(required)
        if len(skipped) == 1 and function.level == "plays":
            would_be_core.update(skipped)
    gains = [_Gain(call, would_play[call], blocks[call], would_be_core[call], uses[call]) for call in sorted(uses)]
    return sorted(gains, key=lambda gain: gain[1:], reverse=True)


def _data(reports: list[ScriptReport]) -> Json:
    functions = _written(reports)
    namespaces = {namespace for report in reports for namespace in report.flag_namespaces}
    return {
        "format": 1,
        "summary": {"all": _tally(functions), "withBranch": _tally([f for f in functions if f.has_branch])},
        "manifest": {"ir": "^1", "flagNamespaces": sorted(namespaces)},
        "unboundCalls": [
            {
                "call": g.call,
                "wouldPlay": g.would_play,
                "blocks": g.blocks,
                "wouldBeCore": g.would_be_core,
                "uses": g.uses,
            }
            for g in _gains(functions)
        ],
        "missingKeys": sorted({key for report in reports for key in report.missing_keys}),
        "scripts": [
            {
                "name": report.name,
                "source": re.split(r"[\\/]", report.source)[-1],
                "differences": report.differences,
                "functions": [_function_data(function) for function in report.functions],
            }
            for report in reports
        ],
    }


def _function_data(function: FunctionReport) -> Json:
    return {
        "name": function.name,
        "graph": function.graph,
        "status": function.level,
        "hasBranch": function.has_branch,
        "isGenerated": function.is_generated,
        "blockers": [{"node": node, "what": what, "line": line} for node, what, line in function.blockers],
        "flagsToSet": function.flags_to_set,
    }


def _text(text: str) -> str:
    """Keeps a script's names and strings from being read as Markdown or HTML."""
    return " ".join(text.split()).translate(_ESCAPES) if _MARKUP.search(text) else text


def _table(heading: list[str], rows: list[list[object]]) -> list[str]:
    lines: list[list[object]] = [[*heading], [*["---"] * len(heading)], *rows]
    return [f"| {' | '.join(map(str, line))} |" for line in lines]


def _markdown(data: Json) -> str:
    lines = ["# Porting report", "", "Functions with code, GetState and GotoState aside.", ""]
    rows: list[list[object]] = [
        [
            title,
            tally["functions"],
            *(f"{tally[level]:,} ({tally[level] / (tally['functions'] or 1):.0%})" for level in LEVEL_TITLES),
        ]
        for title, tally in (("all", data["summary"]["all"]), ("with a branch", data["summary"]["withBranch"]))
    ]
    lines += _table(["", "functions", *LEVEL_TITLES.values()], rows)
    lines += ["", "The pack's manifest must declare:", "", f"    {orjson.dumps(data['manifest']).decode()}"]
    if data["missingKeys"]:
        lines += [
            "",
            f"{len(data['missingKeys']):,} texts are key references. Give the mod's plugins with `--plugin`, or copy",
        ]
        lines += [f"`{MISSING_KEYS}` to a language table and fill it in."]
    if calls := data["unboundCalls"][:_MOST_CALLS_SHOWN]:
        lines += [
            "",
            "## Calls worth binding",
            "",
            f"The first {len(calls)} of {len(data['unboundCalls']):,}, in functions gained.",
            "",
        ]
        rows = [[_text(call["call"]), *list(call.values())[1:]] for call in calls]
        lines += _table(["call", "would play", "blocks", "would be all core", "uses"], rows)
    for script in data["scripts"]:
        rows = [_function_row(function, script) for function in script["functions"] if not function["isGenerated"]]
        if rows:
            lines += ["", f"## {_text(script['name'])}", ""]
            lines += _table(["function", "status", "blocked by", "flags that the story must set"], rows)
            lines += [""] * bool(script["differences"]) + [
                f"- Known difference: {_text(d)}" for d in script["differences"]
            ]
    return "\n".join(lines) + "\n"


def _function_row(function: Json, script: Json) -> list[object]:
    blockers = list(
        dict.fromkeys(f"line {b['line']}: {b['what']}" if b["line"] else b["what"] for b in function["blockers"])
    )
    if len(blockers) > _MOST_BLOCKERS_SHOWN:
        blockers[_MOST_BLOCKERS_SHOWN:] = [f"and {len(blockers) - _MOST_BLOCKERS_SHOWN} more"]
    cells = function["name"].removeprefix(f"{script['name']}."), LEVEL_TITLES[function["status"]], "; ".join(blockers)
    return [*map(_text, cells), _text(", ".join(function["flagsToSet"]))]
