"""The porting report for people: first the text that plays and what stops the rest, then each script."""

from collections import Counter
from collections.abc import Iterator, Sized

import orjson

from ...middle.graph.ir import Json
from ...middle.lift.status import LEVEL_TITLES
from ...middle.lift.tally import Tally
from ..markdown import escaped, table

_GROUPS = {"withText": "show text", "empty": "empty", "all": "all", "withBranch": "with a branch"}
_MAX_GRAPHS = 15
_MAX_CALLS = 20
_MAX_IN_A_CELL = 5
_MAX_LINES = 3


def report_markdown(data: Json, figures: Tally, template: str) -> str:
    """`data` is the report as JSON, and `template` the file of its missing keys."""
    by_graph = {function["graph"]: function for script in data["scripts"] for function in script["functions"]}
    with_text = [function for function in by_graph.values() if function["showsText"] and not function["isGenerated"]]
    paragraphs = [
        "# Porting report",
        *_figures(data, figures, template),
        *_playing_text([function for function in with_text if function["status"] != "provider"]),
        *_blocked_text([function for function in with_text if function["status"] == "provider"], by_graph),
        *_calls(data["unboundCalls"]),
        *(paragraph for script in data["scripts"] for paragraph in _script(script)),
    ]
    return "\n\n".join(paragraphs) + "\n"


def _figures(data: Json, figures: Tally, template: str) -> Iterator[str]:
    yield f"**{figures.about_text().capitalize()}** on a stock engine; {figures.about_all()}."
    rows = []
    for key, title in _GROUPS.items():
        group = data["summary"][key]
        shares = (f"{group[level]:,} ({group[level] / (group['functions'] or 1):.0%})" for level in LEVEL_TITLES)
        rows.append([title, f"{group['functions']:,}", *shares])
    yield table(["", "functions", *LEVEL_TITLES.values()], rows)
    yield (
        "A function shows text if it, or what it leads to or must call, has a line or a menu. An empty one plays, but\n"
        "shows nothing and sets no flag. GetState, GotoState and functions without code are not counted."
    )
    if keys := data["missingKeys"]:
        yield (
            f"Texts that are only key references: {len(keys):,}. Give the mod's plugins with `--plugin`, or copy\n"
            f"`{template}` to a language table and fill it in."
        )
    yield f"The pack's manifest must declare:\n\n    {orjson.dumps(data['manifest']).decode()}"


def _playing_text(functions: list[Json]) -> Iterator[str]:
    if functions:
        functions = sorted(functions, key=lambda function: -function["texts"])
        yield "## Text that plays"
        yield f"The most text first{_cut(functions, _MAX_GRAPHS)}. Try one with `pexgraph play PACK --graph GRAPH`."
        rows = [[f["graph"], f["texts"], len(f["flagsToSet"])] for f in functions[:_MAX_GRAPHS]]
        yield table(["graph", "its own lines and menus", "flags to set"], rows)


def _blocked_text(functions: list[Json], by_graph: dict[str, Json]) -> Iterator[str]:
    """One required instruction can hold up a whole tree of menus, so each function is put down to its cause."""
    if not functions:
        return
    held, texts = Counter[str](), Counter[str]()
    for function in functions:
        culprit = by_graph.get(function["blockers"][0].get("cause"), function)["graph"]
        held[culprit] += 1
        texts[culprit] += function["texts"]
    culprits = sorted(held, key=lambda graph: -texts[graph] / len(by_graph[graph]["blockers"]))
    yield "## Text that needs a provider"
    yield (
        f"The most text for the least work first{_cut(culprits, _MAX_GRAPHS)}. A graph holds up itself and those\n"
        "that lead to it. Rewrite what blocks it, or bind the call."
    )
    rows = [[graph, held[graph], texts[graph], _blockers(by_graph[graph])] for graph in culprits[:_MAX_GRAPHS]]
    yield table(["graph", "functions held up", "their lines and menus", "blocked by"], rows)


def _calls(calls: list[Json]) -> Iterator[str]:
    if not calls:
        return
    shown = calls[:_MAX_CALLS] + sorted(calls[_MAX_CALLS:], key=lambda call: -call["wouldBeCore"])[:_MAX_CALLS]
    yield "## Calls worth binding"
    yield (
        f"Those that would make the most functions play, and then all core{_cut(calls, len(shown))}.\n"
        "Each name is that of a table for `--bindings`."
    )
    rows = [[c["table"], c["wouldPlay"], c["blocks"], c["wouldBeCore"], c["uses"]] for c in shown]
    yield table(["call", "would play", "blocks", "would be all core", "uses"], rows)


def _script(script: Json) -> Iterator[str]:
    rows = [
        [
            function["name"].removeprefix(f"{script['name']}."),
            LEVEL_TITLES[function["status"]] + ", empty" * function["isEmpty"],
            _blockers(function),
            ", ".join(function["flagsToSet"]),
        ]
        for function in script["functions"]
        if not function["isGenerated"]
    ]
    if rows:
        yield f"## {escaped(script['name'])}"
        yield table(["function", "status", "blocked by", "flags that the story must set"], rows)
        if script["differences"]:
            yield "\n".join(f"- Known difference: {escaped(difference)}" for difference in script["differences"])


def _blockers(function: Json) -> str:
    """Each cause once, with its source lines."""
    lines: dict[str, set[int]] = {}
    for blocker in function["blockers"]:
        lines.setdefault(blocker["what"], set()).update(filter(None, [blocker["line"]]))
    causes = [
        f"line{'s' * (len(found) > 1)} {_some([*map(str, sorted(found))], _MAX_LINES, ', ')}: {what}" if found else what
        for what, found in lines.items()
    ]
    return _some(causes, _MAX_IN_A_CELL, "; ")


def _some(items: list[str], most: int, separator: str) -> str:
    return separator.join(items[:most]) + f" and {len(items) - most:,} more" * (len(items) > most)


def _cut(items: Sized, most: int) -> str:
    return f": {most} of {len(items):,}" if len(items) > most else ""
