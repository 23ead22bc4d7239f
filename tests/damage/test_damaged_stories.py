"""A damaged story is refused with its place, or gets through everything that comes after reading."""

from contextlib import suppress

from golden import ROOT
from mutate import damaged_text, outcomes
from packs import put
from random_graphs import random_graph
from random_rich_stories import random_rich_story

import pexgraph
from pexgraph import PexgraphError, read_story, write_story
from pexgraph.frontend.story.format import format_story
from pexgraph.frontend.story.syntax.parser import parse

STORIES = [
    *(sorted((ROOT / name).glob("*.story")) for name in ("corpus/ferry", "corpus/light", "tests/format_1/ferry/story")),
    *([path] for path in sorted(ROOT.glob("tests/middle/*/cases/*.story"))),
    [ROOT / "tests/backend/view/cases/every_look.story"],
    [ROOT / "tests/frontend/story/syntax/trees/whole.story"],
]


def sample(rng):
    """The files of one story."""
    if (kind := rng.random()) < 0.2:
        return [write_story(random_graph(rng)).encode()]
    if kind < 0.45:
        return [text.encode() for text in random_rich_story(rng)]
    return [path.read_bytes() for path in rng.choice(STORIES)]


def graphs(data):
    """Or None, if it is refused."""
    try:
        return [document.graph for document in read_story(data, "f")]
    except PexgraphError as error:
        assert str(error).startswith("f")
        return None


def comments(data):
    story = parse(data.decode("utf-8-sig"))
    around = [each for statement in story.statements() for each in (*statement.line.above, statement.line.comment)]
    return [comment.text for comment in (*around, *story.below) if comment]


def trial(rng, folder):
    files = sample(rng)
    at = rng.randrange(len(files))
    data = files[at] = damaged_text(files[at], rng)
    inputs = [put(folder / f"in/{number}.story", each) for number, each in enumerate(files)]
    read, formatted = graphs(data), None
    with suppress(PexgraphError):
        formatted = format_story(data, "f")
    if formatted is not None:
        assert format_story(formatted, "f") == formatted
        assert graphs(formatted) == read and comments(formatted) == comments(data)
    if read is None:
        return "refused"
    assert formatted is not None
    assert graphs("".join(map(write_story, read)).encode()) == read
    if not pexgraph.check(inputs).ok:
        return "read"
    form = rng.choice(("ir", "ir", "story", "pex", "psc", "mod"))
    if pexgraph.compile(inputs, form, folder / "out").ok and form != "psc":
        assert [*map(str, pexgraph.check(folder / "out").errors)] == []
    return "compiled"


def test_damaged_stories(tmp_path):
    assert outcomes(trial, 60, tmp_path) == {"refused", "read", "compiled"}
