"""The manual's examples run, and its tables agree with the source."""

import ast
import inspect
import json
import re
import runpy
import shlex
from dataclasses import fields, is_dataclass

import pytest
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


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "adapting.md",
        "command-line.md",
        "engine.md",
        "host.md",
        "pack-format.md",
        "pex-instructions.md",
        "source.md",
        "translating.md",
    ],
)
def test_commands(name, in_a_clone):
    for line in "".join(blocks(name, "sh")).splitlines():
        if words := shlex.split(line, comments=True):
            assert words[0] == "pexgraph"
            run(words[1:])


def test_the_example_of_source():
    assert blocks("source.md", "papyrus")[0] in (ROOT / "corpus/expected/source/TollBridge.psc").read_text("utf-8")


def test_the_demo(in_a_clone):
    for line in runpy.run_path(str(ROOT / "dev.py"))["DEMO"]:
        run(shlex.split(line))


def test_python_examples(in_a_clone):
    exec("".join(blocks("python-api.md", "python")), {})


@pytest.mark.parametrize("name", PAGES)
def test_links(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page(name)):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", page("README.md"))) == PAGES.keys() - {"README.md"}


def test_options():
    actual = {}
    for name, command in cli.commands.items():
        for option in (opt for parameter in command.params for opt in parameter.opts if opt.startswith("--")):
            actual.setdefault(f"`{option}`", set()).add(name)
    assert {row[0]: set(row[1].split(", ")) for row in rows(section("command-line.md", "Options"))} == actual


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
