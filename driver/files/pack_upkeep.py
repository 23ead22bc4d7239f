"""Keeps a pack that is compiled into again in order: no stale graphs, and an `init` for every script."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import orjson

from ..middle.diagnostics import Diagnostic, Place, warning
from ..middle.graph import ir
from ..middle.lift.init_chain import CHAIN_ENTRY, init_chain
from ..middle.limits import MAX_TEXT_FILE_BYTES
from ..middle.names import GRAPHS_FOLDER, SIDECARS_FOLDER, graph_path
from .inputs import read_file
from .output import Output, Staged

_SUFFIXES = (".json", ".story")


class Stored(NamedTuple):
    """What a sidecar on disk says of its script."""

    graph_ids: tuple[str, ...] = ()  # of functions
    init: str | None = None
    is_ported: bool = False

    def files(self) -> list[str]:
        """The graph files that may have been written for it."""
        return [graph_path(name, suffix) for name in filter(None, [*self.graph_ids, self.init]) for suffix in _SUFFIXES]


def stored_script(sidecar: str | Path) -> Stored:
    """A sidecar that cannot be read says nothing."""
    try:
        data = orjson.loads(Path(sidecar).read_text("utf-8-sig"))
        notes = data.get("graphs", {}).items()
        ids = tuple(str(part) for graph_id, note in notes for part in (graph_id, *note.get("parts", ())))
        return Stored(ids, str(data["init"]) if data.get("init") else None, data.get("mode") == "ported")
    except (OSError, ValueError, AttributeError, TypeError):
        return Stored()


def other_scripts(root: str, fresh: set[str]) -> list[Stored]:
    """The pack's scripts, but for those whose sidecars have the paths in `fresh`."""
    top, skipped = os.path.join(root, SIDECARS_FOLDER), len(os.path.join(root, ""))
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    return [stored_script(p) for p in paths if p.endswith(".json") and p[skipped:].replace(os.sep, "/") not in fresh]


def remake_init_chain(
    output: Output, script_inits: list[str], stage: Callable[[ir.Graph], Staged], warnings: list[Diagnostic]
) -> None:
    root = Path(output.root)
    inits: dict[str, list[str]] = {folder.name: [] for folder in (root / GRAPHS_FOLDER).glob("*")}
    for init in dict.fromkeys(script_inits):  # a copy of a sidecar names its init again
        inits.setdefault(ir.namespace_of(init), []).append(init)
    for namespace, chained in sorted(inits.items()):
        targets = [graph_path(ir.init_id(namespace), suffix) for suffix in _SUFFIXES]
        present = [str(root / target) for target in targets if os.path.isfile(root / target)]
        if theirs := [path for path in present if CHAIN_ENTRY.encode() not in read_file(path, MAX_TEXT_FILE_BYTES)]:
            if chained:
                message = "this init graph is yours, so the ported scripts' starting values are not chained to it"
                remedy = "give your story or the ported scripts another namespace"
                warnings.append(warning("PACK_OWN_INIT", message, Place(theirs[0]), remedy))
        elif chained or present:
            output.commit([stage(init_chain(namespace, chained))] if chained else [], targets)
