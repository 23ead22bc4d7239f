"""Carries a lock over to a story's next version, and says what a save will notice."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from ..diagnostics import Diagnostic, warning
from ..graph import ir
from ..graph.ir import Document
from ..rich.naming import option_id
from .marks import Key, Mark, node_marks
from .matching import is_similar, match
from .model import Entry, Lock, empty_lock


class Pins:
    """`lock` is the next version's. Lowering fills in what its new entries lack."""

    def __init__(self, documents: Iterable[Document], old: Lock | None = None, is_mod: bool = False) -> None:
        self.old = old or empty_lock()
        self.lock = replace(empty_lock(), plugin=self.old.plugin or ("light" if is_mod else None))
        self.entries: dict[Key, Entry] = {}
        self.warnings: list[Diagnostic] = []
        marks = {node: own for document in documents for node, own in node_marks(document).items()}
        if not self.lock.plugin:  # only a mod needs to know its lines again
            marks = {node: [m for m in own if m.is_once or m.entry.kind == "turn"] for node, own in marks.items()}
        before = {node: [replace(entry) for entry in own] for node, own in self.old.nodes.items()}
        fresh = {node: self._carry_over(node, own, before.setdefault(node, [])) for node, own in marks.items()}
        self._follow_renamed_nodes(fresh, {node: own for node, own in before.items() if node not in marks})
        for node, own in sorted(before.items()):
            lost = [entry for entry in own if entry.variable and entry.kind != "turn"]
            self._doubt_new_options(fresh.get(node, []), lost)
            gone = [replace(entry, address=None, forms=[], gone=True) for entry in lost]
            if entries := [*(mark.entry for mark in marks.get(node, ())), *gone]:
                self.lock.nodes[node] = entries

    def with_variables(self, namespace: str) -> list[Entry]:
        own = (entries for node, entries in self.lock.nodes.items() if ir.namespace_of(node) == namespace)
        return [entry for entries in own for entry in entries if entry.variable]

    def _carry_over(self, node: str, marks: list[Mark], before: list[Entry]) -> list[Mark]:
        """Takes out of `before` what is still there. Returns the `once` marks that are new."""
        self.entries |= {key: mark.entry for mark in marks for key in mark.keys}
        found = match(before, [mark.entry for mark in marks])
        for now, then in found.items():
            mark, old = marks[now], before[then]
            mark.entry.variable, mark.entry.address, mark.entry.forms = old.variable, old.address, [*old.forms]
            is_reworded = old.kind == "option" and old.text != mark.entry.text
            if mark.is_once and old.variable and is_reworded and not _is_named_by_writer(node, old, mark.entry):
                self._say_reworded(mark, old)
        taken = set(found.values())
        before[:] = [entry for at, entry in enumerate(before) if at not in taken]
        return [mark for mark in marks if mark.is_once and not mark.entry.variable]

    def _follow_renamed_nodes(self, fresh: dict[str, list[Mark]], removed: dict[str, list[Entry]]) -> None:
        """Only with `once` records: a play that went on in another node might be anywhere in the story."""
        new = [((ir.namespace_of(node), m.entry.text), m) for node, own in fresh.items() for m in own]
        old = [((ir.namespace_of(node), e.text), (own, e)) for node, own in removed.items() for e in own if e.variable]
        counts, by_text = Counter(key for key, _ in new) + Counter(key for key, _ in old), dict(old)
        for key, mark in new:
            if counts[key] == 2 and key in by_text and mark.entry.kind == by_text[key][1].kind == "option":
                own, entry = by_text[key]
                mark.entry.variable = entry.variable
                own.remove(entry)

    def _doubt_new_options(self, fresh: list[Mark], lost: list[Entry]) -> None:
        for mark in (mark for mark in fresh if mark.entry.kind == "option" and not mark.entry.variable):
            options = [entry for entry in lost if entry.kind == "option"]
            similar = (entry for entry in options if is_similar(entry, mark.entry))
            if old := next(similar, None) or next((entry for entry in options if not entry.gone), None):
                message = f'this is taken for a new option, so it is offered in saves that have spent "{old.text}"'
                remedy = f"if it is that one reworded, add id={_spelled(old.id)} to it"
                self.warnings.append(warning("UPDATE_NEW_OPTION", message, mark.document.place(*mark.path), remedy))

    def _say_reworded(self, mark: Mark, old: Entry) -> None:
        message = f'this is taken for "{old.text}" reworded, so it stays hidden in saves that have spent that'
        remedy = "if it is a new option, give it an id= and delete its line from the lock file"
        self.warnings.append(warning("UPDATE_REWORDED", message, mark.document.place(*mark.path), remedy))


def _is_named_by_writer(node: str, old: Entry, new: Entry) -> bool:
    """With an id= that says they are the same. A default id has only the first words of the text."""
    default = f"/{ir.slug(new.text)}"
    return new.id == old.id and not (new.id.startswith(option_id(node.partition("#")[2], "")) and default in new.id)


def _spelled(edge_id: str) -> str:
    return edge_id if all(c.isalnum() or c in "_-./~" for c in edge_id) else f"`{edge_id}`"
