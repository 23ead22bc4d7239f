"""What `check` warns of, each with the node that it is about."""

import os
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from ....middle.diagnostics import Diagnostic, Place
from ....middle.graph.ir import Document, Json

_MAX_LISTED = 300


def listed_warnings(warnings: Sequence[Diagnostic], documents: Sequence[Document]) -> Json:
    """`documents` are as they were written."""

    @cache
    def headings(file: str) -> list[tuple[int, str, str]]:
        return sorted(_headings(document for document in documents if document.file == file))

    def home(place: Place) -> tuple[str, str]:
        if place.line:
            before = bisect_right(headings(place.file), place.line, key=lambda heading: heading[0])
            return headings(place.file)[before - 1][1:] if before else ("", "")
        graph = next((document.graph for document in documents if document.file == place.file), None)
        match place.path:
            case ("nodes", str(node), *_) if graph:
                return graph["id"], node
            case ("edges", int(at), *_) if graph:
                return graph["id"], graph["edges"][at]["from"]
        return graph["id"] if graph else "", ""

    def entry(warning: Diagnostic) -> Json:
        # A page gets passed on, so it does not say where its author keeps things.
        folder = os.path.join(os.path.dirname(warning.place.file), "")
        place = replace(warning.place, file=os.path.basename(warning.place.file))
        graph, node = home(warning.place)
        words = {"message": warning.message.replace(folder, ""), "remedy": warning.remedy.replace(folder, "")}
        return {"code": warning.code, **words, "place": str(place), "graph": graph, "node": node}

    return {"warnings": [*map(entry, warnings[:_MAX_LISTED])], "unlisted": len(warnings[_MAX_LISTED:])}


def _headings(documents: Iterable[Document]) -> Iterable[tuple[int, str, str]]:
    for document in documents:
        yield document.place("id").line or 0, document.graph["id"], ""
        for node in document.graph["nodes"]:
            yield document.place("nodes", node).line or 0, document.graph["id"], node
