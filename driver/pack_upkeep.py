"""Keeps a pack that is compiled into again in order: no stale graphs, and an `init` that knows every script."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from .middle import ir
from .middle.diagnostics import Diagnostic, Place, warning
from .middle.names import GRAPHS_FOLDER, SIDECARS_FOLDER, graph_path
from .middle.port.init_chain import CHAIN_ENTRY, init_chain
from .output import Output, Staged

_SUFFIXES = (".json", ".story")


def _graph_ids(sidecar: str | Path) -> tuple[list[str], str | None]:
    """The functions' graphs and the init graph that a sidecar names. One that cannot be read names none."""
    try:
        data: Any = orjson.loads(Path(sidecar).read_bytes().decode("utf-8-sig"))
        notes = data.get("graphs", {}).items()
        ids = [str(part) for graph_id, note in notes for part in (graph_id, *note.get("parts", ()))]
        return ids, str(data["init"]) if data.get("init") else None
    except (OSError, ValueError, AttributeError, TypeError):
        return [], None


def earlier_files(sidecar: str) -> list[str]:
    """The graph files that an earlier run may have written for this script."""
    ids, init = _graph_ids(sidecar)
    return [graph_path(graph_id, suffix) for graph_id in filter(None, [*ids, init]) for suffix in _SUFFIXES]


def remake_init_chain(
    output: Output, fresh: dict[str, str | None], stage: Callable[[ir.Graph], Staged], warnings: list[Diagnostic]
) -> None:
    """`fresh` has this run's sidecars, by path, each with its script's init graph if there is one."""
    root = Path(output.root)
    earlier = (
        path for path in (root / SIDECARS_FOLDER).rglob("*.json") if path.relative_to(root).as_posix() not in fresh
    )
    inits: dict[str, list[str]] = {folder.name: [] for folder in (root / GRAPHS_FOLDER).glob("*")}
    for init in filter(None, [*fresh.values(), *(_graph_ids(path)[1] for path in earlier)]):
        inits.setdefault(ir.namespace_of(init), []).append(init)
    for namespace, chained in sorted(inits.items()):
        targets = [graph_path(ir.init_id(namespace), suffix) for suffix in _SUFFIXES]
        present = [root / target for target in targets if os.path.isfile(root / target)]
        if theirs := [path for path in present if CHAIN_ENTRY.encode() not in path.read_bytes()]:
            if chained:
                message = "this init graph is yours, so the ported scripts' starting values are not chained to it"
                remedy = "give your story or the ported scripts another namespace"
                warnings.append(warning("PACK_OWN_INIT", message, Place(str(theirs[0])), remedy))
        elif chained or present:
            output.commit([stage(init_chain(namespace, chained))] if chained else [], targets)
