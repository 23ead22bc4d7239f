"""What the manifest of a pack must declare for an engine to load its graphs."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import orjson

from ..files.disk import files_below
from ..files.output import Output
from ..middle.bytecode.opcodes import PEX_PREFIX
from ..middle.graph import core, ir
from ..middle.graph.ir import Graph
from ..middle.names import GRAPHS_FOLDER


@dataclass
class Manifest:
    version: str = ir.VERSIONS[0]  # the highest that a graph has
    flag_namespaces: set[str] = field(default_factory=set)

    def add_graphs(self, graphs: Iterable[Graph]) -> None:
        for graph in graphs:
            with suppress(LookupError, TypeError, AttributeError):  # one that a user has broken is for `check`
                self.version = max(self.version, graph["ir"])
                steps = [step for node in graph["nodes"].values() for step in node["body"]]
                flags = {change["flag"] for step in steps if step["op"] == core.SET for change in step["args"]["ops"]}
                self.flag_namespaces.update(map(ir.namespace_of, flags))
                if any(step["op"].startswith(PEX_PREFIX) for step in steps):  # their provider writes flags
                    self.flag_namespaces.add(ir.namespace_of(graph["id"]))

    def add(self, other: "Manifest") -> None:
        self.version = max(self.version, other.version)
        self.flag_namespaces |= other.flag_namespaces

    def __str__(self) -> str:
        namespaces = ", ".join(f'"{namespace}"' for namespace in sorted(self.flag_namespaces))
        return f'"ir": "^{self.version.removesuffix(".0")}", "flagNamespaces": [{namespaces}]'


def json_graphs(output: Output, is_wanted: Callable[[str], bool]) -> Iterator[Graph]:
    """The JSON graphs of a pack, without the cost of validating them."""
    for target in files_below(output.root, GRAPHS_FOLDER):
        if target.endswith(".json") and is_wanted(target):
            with suppress(OSError, ValueError, AttributeError):
                entry = orjson.loads(Path(output.path(target)).read_text("utf-8-sig"))
                yield entry["value"] if isinstance(entry.get("value"), dict) else entry
