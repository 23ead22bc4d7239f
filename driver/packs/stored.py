"""What the sidecars in a pack say of their scripts, read without the cost of validating them."""

import os
from pathlib import Path
from typing import NamedTuple

import orjson

from ..files.disk import files_below
from ..middle.names import GRAPH_SUFFIXES, SIDECARS_FOLDER, graph_path


class Stored(NamedTuple):
    graph_ids: tuple[str, ...] = ()  # of functions
    init: str | None = None
    is_ported: bool = False
    namespace: str = ""

    def files(self) -> list[str]:
        """The graph files that may have been written for it."""
        ids = filter(None, [*self.graph_ids, self.init])
        return [graph_path(graph_id, suffix) for graph_id in ids for suffix in GRAPH_SUFFIXES]


def stored_script(sidecar: str | Path) -> Stored:
    """A sidecar that cannot be read says nothing."""
    try:
        data = orjson.loads(Path(sidecar).read_text("utf-8-sig"))
        notes = data.get("graphs", {}).items()
        ids = tuple(str(part) for graph_id, note in notes for part in (graph_id, *note.get("parts", ())))
        init = str(data["init"]) if data.get("init") else None
        return Stored(ids, init, data.get("mode") == "ported", str(data.get("namespace", "")))
    except (OSError, ValueError, AttributeError, TypeError):
        return Stored()


def other_scripts(root: str, replaced: set[str]) -> list[Stored]:
    """The pack's scripts, but for those whose sidecars are in `replaced`."""
    sidecars = (target for target in files_below(root, SIDECARS_FOLDER) if target.endswith(".json"))
    return [stored_script(os.path.join(root, target)) for target in sidecars if target not in replaced]
