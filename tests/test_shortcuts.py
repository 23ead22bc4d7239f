"""The readers take common lines without their grammars, and must get what the grammars would."""

from itertools import product
from random import Random

from pexgraph.frontend.pas.words import BadWord, parse_statement, parse_with_grammar
from pexgraph.frontend.story.syntax import parse_line
from pexgraph.frontend.story.words import LineFault


def outcome(parse, line):
    try:
        return repr(parse(line))  # which tells 1 from True, and shows the order of keys
    except (BadWord, LineFault) as fault:
        return fault.code


def test_assembly_lines():
    words = [
        ".code",
        ".a1",
        "jump",
        "a:",
        "::temp0",
        "Int[]",
        "a#b",
        "aé",
        "None",
        "TRUE",
        "0",
        "-07",
        "+1",
        "0x1F",
        "1.",
        "1.5",
        "-0.0",
        "1e3",
        "1a",
        "-",
        "float(0x1)",
        "`a`",
    ]
    words += ['""', '"a b"', '"', r'"\n"', r'"\\n"', '"a""b"', "9" * 20, "9" * 41, "9" * 20 + ".1", "9" * 39 + ".0"]
    for line in map(" \t".join, product(words[:12], words, words[::3])):
        assert outcome(parse_statement, line) == outcome(parse_with_grammar, line), line


def test_conditional_edges():
    rng = Random(0)
    flags = [
        "a",
        "b_1",
        "t:x",
        "a.b",
        "aé",
        "not",
        "and",
        "or",
        "is",
        "set",
        "unset",
        "toggle",
        "if",
        "else",
        "once",
        "weight",
        "all",
        "true",
        "none",
        "3",
        "nota",
        "not.a",
    ]
    tails = ["", "", " == 1", " != true", " >= -07", " < false", " <= 1.5", " = 1", " == b", " is set", " once"]
    for _ in range(4000):
        tests = [rng.choice(["", "", "not "]) + rng.choice(flags) + rng.choice(tails) for _ in range(rng.randint(1, 3))]
        condition = tests[0] + "".join(rng.choice([" and ", " or "]) + test for test in tests[1:])
        line = f"{rng.choice(['->', '->', '->', '=='])} {rng.choice(flags)} if {condition}"
        assert outcome(parse_line, line) == outcome(parse_line, f"{line} # which the shortcut does not take"), line
