from dataclasses import fields, is_dataclass
from random import Random

import pytest
from golden import ROOT, assert_golden
from lark import Token
from mutate import mutations

from pexgraph.frontend.story.syntax import tree
from pexgraph.frontend.story.syntax.parser import parse

TREES = sorted((ROOT / "tests/frontend/story/syntax/trees").glob("*.story"))


def outline(value, source, name="story", depth=0):
    """A line for each node, with the text that its span covers."""
    indent = "  " * depth
    if isinstance(value, list):
        for item in value:
            yield from outline(item, source, name, depth) if item else [f"{indent}{name}: blank"]
    elif isinstance(value, type):
        yield f"{indent}{name}: {value.__name__}"
    elif is_dataclass(value):
        children = {field.name: getattr(value, field.name) for field in fields(value)}
        if line := children.pop("line", None):
            children = {"above": line.above, "comment": line.comment} | children
        span = line.span if line else getattr(value, "span", None)
        place = f" {span.line}:{span.column}-{span.end_line}:{span.end_column}" if span else ""
        if span and span.line == span.end_line:
            place += f" | {source[span.line - 1][span.column - 1 : span.end_column - 1]}"
        yield f"{indent}{name}: {type(value).__name__}{place}"
        if not isinstance(value, tree.Literal | tree.Name | tree.Comment):
            for key, child in children.items():
                if key != "span" and child is not source:
                    yield from outline(child, source, key, depth + 1)
    elif value:
        yield f"{indent}{name}: {value.type} {value}" if isinstance(value, Token) else f"{indent}{name}: {value!r}"


@pytest.mark.parametrize("path", TREES, ids=lambda path: path.stem)
def test_trees_are_as_expected(path):
    story = parse(path.read_text("utf-8"))
    assert_golden(path.with_suffix(".txt"), "".join(f"{line}\n" for line in outline(story, story.source)))


def test_the_tree_accounts_for_every_line_of_a_damaged_story():
    rng, bad_lines = Random(5), 0
    for path in TREES:
        for data in mutations(path.read_bytes(), rng, 150):
            story = parse(data.decode(errors="replace"))
            numbers = []
            for statement in story.statements():
                number = statement.line.span.line
                numbers += range(number - len(statement.line.above), number + 1)
                bad_lines += isinstance(statement, tree.BadLine)
            assert numbers == list(range(1, len(story.source) - len(story.below) + 1))
    assert bad_lines > 100


def test_the_parse_stops_early_only_when_asked():
    text = "what is this\n" * 100 + "end"
    assert [type(line) for line in parse(text).statements()] == [tree.BadLine] * 100 + [tree.Command]
    assert len(list(parse(text, max_bad_lines=3).statements())) == 3
