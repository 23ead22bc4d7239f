"""Three-way merges, with a letter for each line."""

from random import Random

import pytest

from pexgraph.middle.diff3 import merge_lines


def merged(base, one, other):
    lines = merge_lines(*([letter.encode() for letter in text] for text in (base, one, other)))
    return None if lines is None else b"".join(lines).decode()


@pytest.mark.parametrize(
    ("one", "other", "result"),
    [
        ("Abcde", "abcdE", "AbcdE"),
        ("aBcde", "abCde", "aBCde"),
        ("aBcde", "abXcde", "aBXcde"),
        ("aBcde", "abde", "aBde"),
        ("aBcdE", "aBcde", "aBcdE"),
        ("Xabcde", "abcdeY", "XabcdeY"),
        ("aBcde", "aXcde", None),
        ("aBcde", "ade", None),
        ("abXcde", "abYcde", None),
        ("abXcde", "aBCde", None),
        ("abcXde", "ade", None),
    ],
)
def test_changes_merge_unless_they_overlap(one, other, result):
    assert merged("abcde", one, other) == merged("abcde", other, one) == result


def test_a_merge_has_every_new_line_and_no_removed_one():
    random, base, clean = Random(1), "abcdefghijkl", 0
    for _ in range(500):
        sides = [list(base), list(base)]
        for side, new in zip(sides, ("ABC", "XYZ"), strict=True):
            for letters in (new[:2], new[2:]):
                at = random.randrange(len(side))
                side[at : at + random.randrange(3)] = letters[: random.randrange(3)]
        one, other = map(set, sides)
        if (result := merged(base, *sides)) is not None:
            clean += 1
            assert sorted(result) == sorted((one & other) | ((one | other) - set(base)))
            assert all([c for c in result if c in side] == [c for c in side if c in result] for side in sides)
    assert clean > 100
