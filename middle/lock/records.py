"""Carries `once` records and the turns of variations over to a story's next version, and says what is a guess."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from typing import NamedTuple

from ..diagnostics import Diagnostic, warning
from ..graph.ir import namespace_of
from .model import Record
from .statements import Recorded

_SIMILAR = 0.6
_MAX_COMPARED = 200  # new records, with one that is gone


class _Old(NamedTuple):
    node: str
    record: Record


class _Sign(NamedTuple):
    """Two records of one kind and namespace are the same if they alone have this in common."""

    key: Callable[[str, Record], Hashable]
    is_guess: bool = False
    needs_telling_id: bool = False


_SIGNS = (  # the surest first
    _Sign(lambda node, record: (node, record.text, record.id, record.effect)),
    _Sign(lambda node, record: (node.partition("#")[0], record.id), needs_telling_id=True),
    _Sign(lambda node, record: (node, record.text, record.id)),
    _Sign(lambda node, record: (node, record.text, record.effect)),
    _Sign(lambda node, record: (record.text, record.id, record.effect)),  # its graph was renamed
    _Sign(lambda node, record: (record.text, record.effect)),
    _Sign(lambda node, record: record.id, needs_telling_id=True),
    _Sign(lambda node, record: (node, record.text), is_guess=True),
    _Sign(lambda node, record: (node, record.id), is_guess=True),
    _Sign(lambda node, record: (node, record.effect), is_guess=True),
)


def carry_records(
    new: Sequence[Recorded], before: Mapping[str, list[Record]], warnings: list[Diagnostic]
) -> dict[str, list[Record]]:
    """Gives each of `new` the variable that it had. Returns the next lock's."""
    old = [_Old(node, record) for node, own in before.items() for record in own if record.variable]
    fresh = [*new]
    for sign in _SIGNS:
        for then, now in _pairs(sign, old, fresh):
            now.record.variable = then.record.variable
            if sign.is_guess and now.record.kind != "turn":
                warnings.append(_reworded(then, now))
        taken = {(namespace_of(each.node), each.record.variable) for each in fresh}
        old = [each for each in old if (namespace_of(each.node), each.record.variable) not in taken]
        fresh = [each for each in fresh if not each.record.variable]
    warnings += _offered_again(old, fresh)
    records: dict[str, list[Record]] = {}
    for node, record in (*((each.node, each.record) for each in new), *((n, replace(r, gone=True)) for n, r in old)):
        records.setdefault(node, []).append(record)
    return records


def _pairs(sign: _Sign, old: list[_Old], fresh: list[Recorded]) -> Iterator[tuple[_Old, Recorded]]:
    groups: dict[Hashable, tuple[list[_Old], list[Recorded]]] = defaultdict(lambda: ([], []))
    for then in old:
        groups[namespace_of(then.node), then.record.kind, sign.key(*then)][0].append(then)
    for now in fresh:
        # An id of the writer's that no earlier record has says that nothing is to be guessed.
        if not (now.has_own_id and sign.is_guess) and (now.has_telling_id or not sign.needs_telling_id):
            groups[namespace_of(now.node), now.record.kind, sign.key(now.node, now.record)][1].append(now)
    for before, after in groups.values():
        if len(before) == len(after) == 1 or sign is _SIGNS[0]:
            yield from zip(before, after, strict=False)


def _reworded(then: _Old, now: Recorded) -> Diagnostic:
    message = f"this is taken for {_named(then)}, so it stays closed in saves that have spent that"
    remedy = 'if it is new, give it an id=, and empty its "variable" in the lock file'
    return warning("UPDATE_REWORDED", message, now.place, remedy)


def _offered_again(lost: list[_Old], fresh: list[Recorded]) -> Iterator[Diagnostic]:
    """For each record that has just gone, the new one that is likeliest to be it."""
    left = [each for each in fresh if each.record.kind != "turn"]
    for then in (each for each in lost if each.record.kind != "turn"):
        own = (each for each in left if namespace_of(each.node) == namespace_of(then.node))
        near = sorted(own, key=lambda each: each.node != then.node)[:_MAX_COMPARED]
        ratios = [SequenceMatcher(None, then.record.text, each.record.text).ratio() for each in near]
        scores = [ratio + _SIMILAR * (each.node == then.node) for ratio, each in zip(ratios, near, strict=True)]
        if scores and (not then.record.gone or max(scores) >= 2 * _SIMILAR):
            left.remove(now := near[scores.index(max(scores))])
            message = f"this is taken for a new one, so it is open in saves that have spent {_named(then)}"
            remedy = f"if it is the same, give it id={_spelled(then.record.id)}"
            yield warning("UPDATE_NEW_OPTION", message, now.place, remedy)


def _named(then: _Old) -> str:
    text = then.record.text
    return f"""{f'"{text}"' if then.record.kind == "option" else f"the edge to {text}"} of {then.node}"""


def _spelled(edge_id: str) -> str:
    return edge_id if all(c.isalnum() or c in "_-./~" for c in edge_id) else f"`{edge_id}`"
