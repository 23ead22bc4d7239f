"""Carries a lock over to a story's next version."""

from collections.abc import Sequence
from copy import copy

from ..diagnostics import Diagnostic
from ..graph.ir import Document, namespace_of
from .model import Key, Lock, Record, Stop, empty_lock
from .numbers import Addresses, address_of
from .records import carry_records
from .statements import records_of, stops_of
from .stops import match, names_of


class LockUpdate:
    """`lock` is the next version's. It starts as the last one, and each step replaces the part that it is about."""

    def __init__(self, documents: Sequence[Document], old: Lock | None = None) -> None:
        self.documents, self.old = documents, old or empty_lock()
        self.lock = copy(self.old)
        self.warnings: list[Diagnostic] = []
        found = [each for document in documents for each in records_of(document)]
        self.lock.records = carry_records(found, self.old.records, self.warnings)
        self.records: dict[Key, Record] = {each.key: each.record for each in found}

    def records_in(self, namespace: str) -> list[Record]:
        return [record for node, own in self.lock.records.items() if namespace_of(node) == namespace for record in own]

    def stops(self, addresses: Addresses) -> dict[Key, Stop]:
        """A mod's, each with its address, and with the form ids that it had."""
        found = {node: own for document in self.documents for node, own in stops_of(document).items()}
        stops = self.lock.stops = {node: [stop for stop, _ in own] for node, own in sorted(found.items())}
        for node, own in stops.items():
            for then, now in match(self.old.stops.get(node, ()), own):
                now.address, now.forms = then.address, [*then.forms]
        named = [pair for node, own in stops.items() for pair in zip(names_of(node, own), own, strict=True)]
        gone = self._gone_stops({stop.address for _, stop in named})
        for name, stop in sorted(named, key=lambda pair: pair[1].address is None):
            if stop.kind != "branch":
                stop.address = addresses.claim(name, stop.address or gone.pop(name, None))
        self.lock.gone_stops = gone
        return {key: stop for own in found.values() for stop, key in own}

    def _gone_stops(self, staying: set[int | None]) -> dict[str, int]:
        """So that a statement that is taken out and put back is the same again."""
        gone = dict(self.old.gone_stops)
        for node, own in self.old.stops.items():
            for name, stop in zip(names_of(node, own), own, strict=True):
                if stop.address and stop.address not in staying and stop.address != address_of(name):
                    gone[name] = stop.address
        return gone
