"""Which folder may import which."""

import ast
import importlib.util

import pytest
from golden import ROOT

MAY_IMPORT = {
    "grammar": set(),
    "middle": set(),
    "frontend": {"middle", "grammar"},
    "backend": {"middle", "grammar"},
    "runtime": {"middle"},
}


def imported_modules(path):
    package = ".".join(["pexgraph", *path.relative_to(ROOT).parent.parts])
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_a_folder_imports_only_those_below_it(folder):
    files = list((ROOT / folder).rglob("*.py"))
    ours = [(path.name, name) for path in files for name in imported_modules(path) if name.startswith("pexgraph")]
    allowed = tuple(f"pexgraph.{other}." for other in {folder, *MAY_IMPORT[folder]})
    assert files and [pair for pair in ours if not pair[1].startswith(allowed)] == []
