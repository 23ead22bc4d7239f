"""Who may import whom, where imports stand, and what each command pays for."""

import ast
import importlib.util
import re

import networkx as nx
import pytest
from golden import ROOT
from packs import command

from pexgraph import deferred

MAY_IMPORT = {
    "grammar": set(),
    "middle": set(),
    "frontend": {"middle", "grammar"},
    "backend": {"middle", "grammar"},
    "runtime": {"middle"},
}
# Everything else that is put off goes through `driver/deferred.py`.
MAY_IMPORT_IN_FUNCTIONS = {"driver/loading/lift.py", "driver/workers.py"}
OP_TABLES = {"middle/bytecode/opcodes.py", "middle/graph/core.py"}

SOURCES = {
    path.relative_to(ROOT).as_posix(): ast.parse(path.read_bytes())
    for folder in ("driver", *MAY_IMPORT)
    for path in sorted((ROOT / folder).rglob("*.py"))
}


def dotted_name(file):
    return "pexgraph." + file.removeprefix("driver/").removesuffix(".py").replace("/", ".")


FILES = {dotted_name(file).removesuffix(".__init__"): file for file in SOURCES}


def imported_files(file):
    """Those of ours, wherever the import stands: under TYPE_CHECKING too."""
    package = dotted_name(file).rpartition(".")[0]
    for node in ast.walk(SOURCES[file]):
        if isinstance(node, ast.Import):
            yield from (FILES[alias.name] for alias in node.names if alias.name in FILES)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            if module in FILES:
                yield from (FILES.get(f"{module}.{alias.name}", FILES[module]) for alias in node.names)


IMPORTS = nx.DiGraph({file: list(imported_files(file)) for file in SOURCES})


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_below_it(folder):
    files, allowed = [file for file in SOURCES if file.startswith(f"{folder}/")], {folder, *MAY_IMPORT[folder]}
    assert files and [edge for edge in IMPORTS.edges(files) if edge[1].partition("/")[0] not in allowed] == []


def test_no_files_import_each_other():
    assert IMPORTS.has_edge("driver/files/read.py", "driver/deferred.py")
    assert [part for part in nx.strongly_connected_components(IMPORTS) if len(part) > 1] == []


def test_imports_stand_at_the_top():
    deferring = {
        file
        for file, tree in SOURCES.items()
        for function in ast.walk(tree)
        if isinstance(function, ast.FunctionDef)
        and any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(function))
    }
    assert deferring - MAY_IMPORT_IN_FUNCTIONS == set()


def test_op_names_are_spelled_only_in_their_tables():
    spelling = {
        file
        for file, tree in SOURCES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and re.fullmatch(r"\^?(core|pex):[a-z-]*", str(node.value))
    }
    assert spelling == OP_TABLES


def test_what_is_deferred_is_what_mypy_sees():
    imports = [node for node in ast.walk(SOURCES["driver/deferred.py"]) if isinstance(node, ast.ImportFrom)]
    typed = {alias.name: f"pexgraph.{node.module}" for node in imports if node.level for alias in node.names}
    assert typed == {name: getattr(deferred, name).__module__ for name in deferred._HOMES}


PEX, PAS = "corpus/expected/papyrus/TollBridge.pex", "corpus/papyrus/TollBridge.pas"
TEXT_READERS = "pexgraph.frontend.pas pexgraph.frontend.story lark"


@pytest.mark.parametrize(
    ("line", "spared"),
    [
        ("--help", "lark networkx pydantic pydantic_core pygls pexgraph.frontend pexgraph.backend pexgraph.runtime"),
        (f"check {PEX}", f"{TEXT_READERS} networkx pydantic lz4 pexgraph.middle.lower"),
        (f"check {PAS}", "pexgraph.frontend.story networkx"),
        ("check corpus/expected/ferry", f"{TEXT_READERS} pexgraph.middle.lower.script pexgraph.middle.lift.passes"),
        (
            f"compile {PEX} --to ir --exact -o out",
            f"{TEXT_READERS} pydantic pexgraph.backend.story pexgraph.backend.pas",
        ),
        (f"compile {PEX} --to pas -o out", f"{TEXT_READERS} pydantic pexgraph.middle.lower"),
        ("compile corpus/ferry --to ir -o out", "pexgraph.frontend.pas pexgraph.middle.lower pexgraph.backend.ported"),
        ("compile corpus/ferry --to pex -o out", "tqdm pexgraph.frontend.plugin pexgraph.middle.expand"),
    ],
)
def test_a_command_does_not_import_what_it_does_not_use(line, spared, in_a_clone):
    finished = command(*line.split(), env={"PYTHONVERBOSE": "1"})
    imported = set(re.findall(r"^import '([\w.]+)'", finished.stderr.decode(), re.MULTILINE))
    assert finished.returncode == 0 and "pexgraph.cli.app" in imported
    assert imported & set(spared.split()) == set()
