"""The editors' own files agree with the compiler and the server."""

import json
import re
from typing import get_args

import pytest
from golden import ROOT
from manual import rows, section

from pexgraph.frontend.pas.source import _ASSEMBLY
from pexgraph.frontend.story.syntax.tree_builder import story_parser
from pexgraph.grammar.parsers import load_parser
from pexgraph.grammar.story_terms import COMMANDS, CONSTANTS
from pexgraph.lsp.settings import Settings
from pexgraph.middle.bytecode.games import GAMES
from pexgraph.middle.bytecode.pas_syntax import KEYWORDS, MNEMONICS
from pexgraph.middle.graph import actions, ir

EXTENSION = ROOT / "editors/vscode"
MANIFEST = json.loads((EXTENSION / "package.json").read_bytes())


def highlighted(language):
    r"""A grammar spells each list of its words as \b(one|two)."""
    text = (EXTENSION / f"syntaxes/{language}.tmLanguage.json").read_text("utf-8")
    return {word.lower() for words in re.findall(r"\\\\b\(([\w|]+)\)", text) for word in words.split("|")}


def test_the_keywords_of_stories():
    terminals = {each.pattern.value for each in story_parser().terminals if each.pattern.value.isalpha()}
    attributes = {*ir.Say.__annotations__, "id", "label"} - {"text"}
    others = {"label", "visits", "all", "any", "bold", "disable", "hide", "default"}  # which are not terminals
    assert highlighted("story") == {
        *terminals,
        *COMMANDS,
        *actions.WORDS,
        *CONSTANTS,
        *get_args(ir.Color),
        *attributes,
        *others,
    }


def test_the_keywords_of_assembly():
    terminals = load_parser("pas").terminals
    directives = {each.pattern.value[1:].lower() for each in terminals if re.fullmatch(r"\.\w+", each.pattern.value)}
    (modifiers,) = re.findall(r"^\?keyword: (.*)", (ROOT / "grammar/pas.lark").read_text("utf-8"), re.MULTILINE)
    assert highlighted("papyrus-assembly") == {*directives, *MNEMONICS, *KEYWORDS, *modifiers.lower().split(" | ")}


def test_the_extension_tells_assembly_as_the_compiler_does():
    assert f"/{_ASSEMBLY.pattern.replace('*+', '*')}/im" in (EXTENSION / "extension.js").read_text("utf-8")


def test_the_settings():
    offered = {
        key.removeprefix("pexgraph."): value
        for key, value in MANIFEST["contributes"]["configuration"]["properties"].items()
    }
    assert [row[0].strip("`") for row in rows(section("editors.md", "Settings"))] == [*offered]
    assert offered.keys() == {"path", *Settings.model_fields}
    assert Settings(**{key: value["default"] for key, value in offered.items()}).options() == Settings().options()
    assert {"", "skyrim"} <= set(offered["game"]["enum"]) <= {"", *GAMES}


@pytest.mark.parametrize(("kind", "key"), [("languages", "configuration"), ("grammars", "path")])
def test_the_files_that_the_manifest_names(kind, key):
    paths = [each[key] for each in MANIFEST["contributes"][kind]]
    assert len(paths) == 2 and all(json.loads((EXTENSION / path).read_bytes()) for path in paths)
    assert {path.partition("/")[0] for path in paths} <= set(MANIFEST["files"])
