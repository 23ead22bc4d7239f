"""The adapting report as files: one for people, and the same for programs."""

from collections.abc import Iterator

import orjson

from ...middle.diagnostics import count, printable
from ..markdown import Rows
from ..markdown import table as markdown_table
from .report import Count, NoteRow, QuestRow, Report, Tally


def report_files(report: Report) -> dict[str, bytes]:
    return {
        "adapting-report.md": ("\n\n".join(_paragraphs(report)) + "\n").encode(),
        "adapting-report.json": orjson.dumps(report, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE),
    }


def _paragraphs(report: Report) -> Iterator[str]:
    yield "# Adapting report"
    yield "## Words"
    rows = [*map(_words, [*report.by_kind, report.total])]
    yield table(["kind", "in the mod", "in the story", "reached in play"], rows)
    yield (
        f"The story was played {count(report.plays, 'time')}, with {count(report.choices, 'choice')}, "
        "by a reader who prefers what\n"
        "is new. A line that this did not reach may still be reachable. Words that are not in the story are those\n"
        "that nothing given can show, and are kept in unused.story."
    )
    if report.quests:
        yield "## Quests"
        yield table(["quest", "editor id", "completed"], [(q.title, q.editor_id, _outcome(q)) for q in report.quests])
    yield from _notes(
        "Gaps", "What the story cannot say, or was not given. Each in the story is a `# TODO`.", report.gaps
    )
    yield from _notes("Assumed steps", "Options for what nothing given brings about.", report.assumed)
    if report.world:
        yield "## World flags"
        yield 'These stand for the game. A reader sets them under "Change the world".'
        rows = [(row.flag, row.meaning, row.story, row.origin) for row in report.world]
        yield table(["flag", "means", "declared at", "first asked by"], rows)


def table(heading: list[str], rows: Rows) -> str:
    return markdown_table(heading, [[" ".join(printable(str(cell)).splitlines()) for cell in row] for row in rows])


def _words(tally: Tally) -> tuple[str, ...]:
    def cell(own: Count) -> str:
        share = "" if own is tally.in_mod else f" ({own.lines * 100 // (tally.in_mod.lines or 1)}%)"
        return f"{count(own.words, 'word')}, {count(own.lines, 'line')}{share}"

    return tally.kind, cell(tally.in_mod), cell(tally.in_story), cell(tally.reached)


def _outcome(quest: QuestRow) -> str:
    return "in play" if quest.was_completed else "not in these plays" if quest.can_complete else "nothing completes it"


def _notes(title: str, about: str, rows: list[NoteRow]) -> Iterator[str]:
    if rows:
        yield from (f"## {title}", about)
        yield table(["cause", "in the story", "in the mod"], [(row.cause, row.story, row.origin) for row in rows])
