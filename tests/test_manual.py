"""The manual's examples run, and its tables agree with the source."""

import ast
import inspect
import json
import re
import runpy
import shlex
from dataclasses import fields, is_dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner
from golden import ROOT
from manual import PAGES, blocks, page, rows, run, section
from packs import EXACT, GRAPHS, PAPYRUS, compile_to

import pexgraph
from pexgraph.cli.app import cli
from pexgraph.middle import limits, sidecar
from pexgraph.middle.bytecode import script
from pexgraph.middle.bytecode.opcodes import OPCODES
from pexgraph.middle.graph import ir
from pexgraph.middle.graph.pex_steps import GRAPH_SLOTS, json_operand

SOURCE_FOLDERS = ("backend", "driver", "frontend", "grammar", "middle", "runtime")
GUIDES = {f"guide/{path.name}": path for path in sorted((ROOT / "docs/guide").glob("*.md"))}
ALL_PAGES = PAGES | GUIDES


# The architecture page's command prints to standard error, and test_port_manual.py runs the porting page's.
@pytest.mark.parametrize(
    "name", [n for n in PAGES if "```sh" in page(n) and n not in ("architecture.md", "porting.md")]
)
def test_commands(name, in_a_clone):
    for line in "".join(blocks(name, "sh")).splitlines():
        if words := shlex.split(line, comments=True):
            assert words[0] == "pexgraph"
            run(words[1:])


@pytest.mark.parametrize("name", GUIDES)
def test_walk_throughs(name, in_a_clone):
    """Does as a reader would. `sh` is run, and `text` is what that printed, with … for lines that are left out.

    Any other block is about the file that the page last named: `story` is all of it, `diff` an edit to it, and the rest
    are excerpts. A block with no language is for the reader's own files.
    """
    text = GUIDES[name].read_text("utf-8")
    steps = re.findall(r"(.*?)^```(\w*)\n(.*?)^```\n", text, re.MULTILINE | re.DOTALL)
    file, results = None, []
    for prose, language, block in [*steps, ("", "sh", "")]:
        file = [file, *map(Path, re.findall(r"`([\w/]+\.(?:story|pas|psc))`", prose))][-1]
        if language == "sh":
            assert [result.output for result in results if result.exit_code or result.stderr] == []
            results = [CliRunner().invoke(cli, arguments(line), catch_exceptions=False) for line in block.splitlines()]
        elif language == "text":
            printed = "".join(result.output for result in results).replace("\\", "/")
            assert re.fullmatch(r"(?:.*\n)*".join(map(re.escape, block.split("…\n"))), printed), printed
            assert any(result.exit_code for result in results) == (" error " in block)
            results = []
        elif language == "story":
            file.parent.mkdir(exist_ok=True)
            file.write_text(block, "utf-8")
        elif language == "diff":
            old, new = ("".join(re.findall(rf"^[ {mark}](.*\n)", block, re.MULTILINE)) for mark in "-+")
            assert file.read_text("utf-8").count(old) == 1
            file.write_text(file.read_text("utf-8").replace(old, new), "utf-8")
        elif language:
            assert " ".join(block.split()) in " ".join(file.read_text("utf-8").split())
    assert steps
    assert [shown for shown in re.findall(r"Double-click `(.*?)`", text) if not Path(shown).exists()] == []


def arguments(line):
    """Of a command that means the same in PowerShell, cmd and a POSIX shell."""
    assert re.fullmatch(r'pexgraph( [\w./,=-]+| "[\w./, -]+")+', line)
    return shlex.split(line)[1:]


def test_the_examples_in_the_help(in_a_clone):
    Path("corpus/lantern").rename("My Mod")
    Path("corpus/expected/papyrus/TollBridge.pex").rename("Door.pex")
    lines = re.findall("pexgraph .*", cli.help)
    assert [CliRunner().invoke(cli, arguments(line), catch_exceptions=False).exit_code for line in lines] == [0] * 6


def test_the_demo(in_a_clone):
    for line in runpy.run_path(str(ROOT / "dev.py"))["DEMO"]:
        run(shlex.split(line))


def test_python_examples(in_a_clone):
    exec("".join(blocks("python-api.md", "python")), {})


@pytest.mark.parametrize("name", ALL_PAGES)
def test_links(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", ALL_PAGES[name].read_text("utf-8")):
        path = ALL_PAGES[name].parent / target if target else ALL_PAGES[name]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/([\w/-]+\.md)\)", section("README.md", "Manual"))) == ALL_PAGES.keys() - {
        "README.md"
    }


@pytest.mark.parametrize("term", ["provider", "stock engine"])
def test_a_term_is_linked_or_explained_where_a_page_first_uses_it(term):
    """One that is explained in place is in italics."""
    assert term in [row[0] for row in rows(page("terms.md"))]
    unexplained = set()
    for name, path in ALL_PAGES.items():
        prose = re.sub(r"`[^`]*`|^#.*", "", path.read_text("utf-8"), flags=re.MULTILINE)
        if (first := re.search("(.?)" + term.replace(" ", r"\s"), prose, re.IGNORECASE)) and first[1] not in ("[", "*"):
            unexplained.add(name)
    assert unexplained <= {"terms.md"}


def test_options():
    actual = {}
    for name, command in cli.commands.items():
        for option in (opt for parameter in command.params for opt in parameter.opts if opt.startswith("--")):
            actual.setdefault(f"`{option}`", set()).add(name)

    def commands(cell):
        names = set(cell.removeprefix("all but ").split(", "))
        return cli.commands.keys() - {"lsp"} - names if cell.startswith("all") else names

    assert {row[0]: commands(row[1]) for row in rows(section("command-line.md", "Options"))} == actual


def test_the_public_api():
    documented = {row[0].strip("`"): " ".join(row[1:]) for row in rows(page("python-api.md"))}
    imports = [node for node in ast.walk(ast.parse(inspect.getsource(pexgraph))) if isinstance(node, ast.ImportFrom)]
    typed = {alias.name: f"pexgraph.{node.module}" for node in imports if node.level for alias in node.names}
    assert sorted(documented) == sorted(pexgraph.__all__)
    assert typed == {name: getattr(pexgraph, name).__module__ for name in pexgraph.__all__}
    for name, text in documented.items():
        item = getattr(pexgraph, name)
        if inspect.isfunction(item):
            bare = [p.replace(annotation=p.empty) for p in inspect.signature(item).parameters.values()]
            assert f"`{name}{inspect.Signature(bare)}`" in text
        elif item in (pexgraph.Options, pexgraph.Result, pexgraph.Diagnostic):
            assert [field.name for field in fields(item) if f"`{field.name}`" not in text] == []


def test_the_instructions():
    def keys(op):
        fixed = [f"*{slot}*" if is_name else slot for slot, is_name in GRAPH_SLOTS[op]]
        return " ".join(fixed + [f"{op.rest}[]"] * bool(op.rest))

    documented = [row[:3] for row in rows(section("pex-instructions.md", "Instructions"))]
    assert documented == [[f"0x{op.code:02X}", f"`pex:{op.name}`", keys(op)] for op in OPCODES]


def test_the_operands_and_the_example_node(tmp_path):
    cells = [row[0] for row in rows(section("pex-instructions.md", "Operands").partition("Beside")[0])]
    operands = [json_operand(json.loads(text)) for cell in cells for text in re.findall("`(.*?)`", cell)]
    assert len({operand.kind for operand in operands}) == 7  # the file's six, and flags
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path, EXACT)
    graph = json.loads((tmp_path / GRAPHS / "tollbridge.approach.json").read_bytes())
    edges = [edge for edge in graph["edges"] if edge["from"] == "b2"]
    assert json.loads(blocks("pex-instructions.md", "json")[0]) == graph["nodes"]["b2"] | {"edges": edges}


def test_every_field_of_a_sidecar():
    models = [m for module in (script, sidecar) for m in vars(module).values() if is_dataclass(m)]
    names = {
        field.name for model in models if model.__module__.endswith(("script", "sidecar")) for field in fields(model)
    }
    assert {name for name in names if f"`{name}`" not in page("pack-format.md")} == {"code"}


def test_every_diagnostic_code():
    source = "".join(path.read_text("utf-8") for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*.py"))
    documented = [row[0].strip("`") for row in rows(page("diagnostics.md"))]
    grammars = "".join(path.read_text("utf-8") for path in (ROOT / "grammar").glob("*.lark"))
    terminals = re.findall(r"^([A-Z_]+)[.:]", grammars, re.M)
    codes = set(re.findall(r'"([A-Z]{3,}(?:_[A-Z0-9]+)+)"', source)) - {"PYDANTIC_DISABLE_PLUGINS", *terminals}
    assert sorted(documented) == sorted(codes)


def test_the_limits():
    def numbers(heading):
        pairs = [row[1].replace(",", "").partition(" ")[::2] for row in rows(section("limits.md", heading))]
        return [int(number) * {"KiB": 1024, "MiB": limits.MIB}.get(unit, 1) for number, unit in pairs]

    assert numbers("Limits on input") == [value for name, value in vars(limits).items() if name.startswith("MAX_")]
    budgets = {value for name, value in vars(ir).items() if name.startswith("MAX_") and not name.endswith("_LENGTH")}
    assert set(numbers("Limits of the formats")) == budgets
