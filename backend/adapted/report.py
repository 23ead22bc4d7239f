"""What became of a mod's words and quests, and where its story falls short."""

from collections.abc import Container
from dataclasses import dataclass

from ...middle.adapt.form.statements import Line, Note, NoteKind
from ...middle.adapt.pipeline import Adapted
from ...middle.adapt.words import KINDS, UNUSED
from .printer import Printed

FORMAT_VERSION = 1


@dataclass
class Count:
    lines: int
    words: int


@dataclass
class Tally:
    kind: str
    in_mod: Count
    in_story: Count  # where a play from main may come
    reached: Count


@dataclass
class QuestRow:
    editor_id: str
    title: str
    can_complete: bool  # something in the story completes it
    was_completed: bool


@dataclass
class NoteRow:
    cause: str
    story: str  # file:line; "" if it left nothing there
    origin: str  # the script and line, or the record


@dataclass
class FlagRow:
    flag: str
    meaning: str
    story: str
    origin: str


@dataclass
class Report:
    format: int
    plugins: list[str]
    plays: int
    choices: int
    total: Tally
    by_kind: list[Tally]
    quests: list[QuestRow]
    gaps: list[NoteRow]
    assumed: list[NoteRow]
    world: list[FlagRow]

    def headline(self) -> str:
        total, done = self.total, sum(quest.was_completed for quest in self.quests)
        words = f"{total.in_story.words:,} of {total.in_mod.words:,} words are in the story"
        quests = f", completing {done} of {len(self.quests)} quests" if self.quests else ""
        caveats = f"gaps: {len(self.gaps):,}, assumed steps: {len(self.assumed):,}"
        return f"{words}; trial plays reached {total.reached.words:,}{quests}; {caveats}; see adapting-report.md"


def make_report(
    adapted: Adapted,
    printed: list[Printed],
    plugins: list[str],
    reached: Container[tuple[str, int]],
    completed: Container[str],
    effort: tuple[int, int],
) -> Report:
    """`reached` has the files and lines that trial plays showed, and `completed` the flags that they set."""
    places = [(file.path, at, line) for file in printed for at, lines in file.shown.items() for line in lines]
    in_story = {line for path, _, line in places if not path.startswith(UNUSED)}
    shown = {line for path, at, line in places if (path, at) in reached}

    def tally(kind: str, lines: list[Line]) -> Tally:
        def count(among: Container[Line]) -> Count:
            texts = [adapted.words[line].text for line in lines if line in among]
            return Count(len(texts), sum(len(text.split()) for text in texts))

        return Tally(kind, count(adapted.words), count(in_story), count(shown))

    by_kind = (tally(kind, [line for line, own in adapted.words.items() if own.kind == kind]) for kind in KINDS)
    notes = [(f"{file.path}:{at}", note) for file in printed for at, note in file.notes]
    notes += (("", note) for note in adapted.gaps)
    return Report(
        FORMAT_VERSION,
        plugins,
        *effort,
        tally("all", list(adapted.words)),
        [own for own in by_kind if own.in_mod.lines],
        [
            QuestRow(q.editor_id, q.title, bool(q.flag), bool(q.flag and q.flag.name in completed))
            for q in adapted.quests
        ],
        [_row(place, note) for place, note in notes if note.kind is NoteKind.GAP],
        [_row(place, note) for place, note in notes if note.kind is NoteKind.ASSUMED],
        [
            FlagRow(flag.name, flag.label, f"{file.path}:{at}", flag.origin)
            for file in printed
            for at, flag in file.flags
            if flag in adapted.world
        ],
    )


def _row(place: str, note: Note) -> NoteRow:
    return NoteRow(note.text, place, str(note.source or note.record))
