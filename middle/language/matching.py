"""Finds each message's entry in a PO file that may have been made from an earlier draft of the story."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from .catalog import Entry
from .messages import SEPARATOR, Message

_COMPARISONS = 50_000  # of reworded texts, past which each is compared only with those that stood near it
_COMPARED_LENGTH = 200
_ALIKE, _ALIKE_IN_ONE_CONTEXT = 0.7, 0.5


class Match(NamedTuple):
    entry: Entry
    is_sure: bool  # if not, a translator has to look at it
    empty: Entry | None = None  # the message's own, if `entry` stands in for that


def _role(context: str) -> str:
    return next(iter(context.split(SEPARATOR)[1:]), context)


def _within_graph(context: str) -> str:
    return context.partition("#")[2] or context


def _place_and_role(context: str) -> str:
    return SEPARATOR.join(context.split(SEPARATOR)[:2])


# What a line keeps when another is added beside it, when its graph is renamed, and when it is moved; and whether lines
# that share this can be trusted to have kept their order.
_KEPT: list[tuple[Callable[[str], str], bool]] = [(_place_and_role, True), (_within_graph, True), (_role, False)]


def same_words(messages: Mapping[Message, Sequence[str]], entries: Mapping[str, list[Entry]]) -> dict[Message, Match]:
    """`messages` are in reading order, each with the contexts that it may have had. `entries` are by their source."""
    groups: dict[str, dict[str, Sequence[str]]] = defaultdict(dict)
    for message, contexts in messages.items():
        groups[message.source][message.context] = contexts
    return {
        Message(context, source): match
        for source, group in groups.items()
        for context, match in _matches(group, entries.get(source, [])).items()
    }


def _matches(wanted: Mapping[str, Sequence[str]], entries: list[Entry]) -> dict[str, Match]:
    by_context = {entry.context: entry for entry in sorted(entries, key=lambda entry: not entry.is_obsolete)}
    found = {}
    for context, others in wanted.items():
        # It gains or loses a part of its context as the same words come and go beside it.
        free = (other for other in (*reversed(others), context) if other == context or other not in wanted)
        if own := [*filter(None, map(by_context.get, free))]:
            found[context] = Match(min(own, key=lambda entry: entry.is_obsolete), True)
    for kept, is_in_order in _KEPT:
        taken = {match.entry.position for match in found.values()}
        new, left = defaultdict[str, list[str]](list), defaultdict[str, list[Entry]](list)
        for context in (context for context in wanted if context not in found):
            new[kept(context)].append(context)
        for entry in (entry for entry in entries if entry.position not in taken):
            left[kept(entry.context)].append(entry)
        for group, contexts in new.items():
            found.update(_pairs(contexts, left[group], is_in_order))
    for context, others in wanted.items():  # of two that were one, it cannot be told which is new
        if context not in found and (shared := next(filter(None, map(by_context.get, reversed(others))), None)):
            found[context] = Match(shared, True)
    if general := next(
        (entry for entry in entries if entry.text and not entry.context and not entry.is_obsolete), None
    ):
        # It is for those words wherever they have no translation of their own.
        bare = (context for context in wanted if context not in found or not found[context].entry.text)
        found |= {c: Match(general, True, found[c].entry if c in found else None) for c in bare}
    like = next((entry for entry in entries if entry.text), None)
    return dict.fromkeys(wanted, Match(like, False)) | found if like else found


def _pairs(contexts: list[str], left: list[Entry], is_in_order: bool) -> Iterator[tuple[str, Match]]:
    left = [entry for entry in left if not entry.is_obsolete] or left
    texts = {entry.text for entry in left}
    is_sure = len(texts) == 1 or (is_in_order and len(left) == len(contexts))
    if len(left) != len(contexts):
        left = [entry for entry in left if entry.text]
    for at, context in enumerate(contexts if left else ()):
        yield context, Match(left[min(at, len(left) - 1)], is_sure)


def reworded(
    messages: Sequence[Message], found: Mapping[Message, Match], entries: Sequence[Entry]
) -> dict[Message, Match]:
    """For the messages that were not `found`, among the translated entries whose words have just left the story."""
    taken = {match.entry.position for match in found.values() if match.is_sure}
    left = {e.position: e for e in entries if e.text and not e.is_obsolete and e.position not in taken}
    expected, position = {}, -1  # where each would stand in the file, going by the last one that was found
    for message in messages:
        match = found.get(message)
        if match and not match.is_sure:
            continue
        position = match.entry.position if match and not match.entry.is_obsolete else position + 1
        if not match:
            expected[message] = position
    reach = len(entries) if len(expected) * len(left) <= _COMPARISONS else max(_COMPARISONS // len(expected) // 2, 2)
    scored = []
    for message, position in expected.items():
        matcher = SequenceMatcher(b=message.source[:_COMPARED_LENGTH].lower(), autojunk=False)
        for at in left if reach == len(entries) else range(position - reach, position + reach + 1):
            if at in left and (score := _likeness(matcher, message, left[at], at == position)):
                scored.append((-score, abs(at - position), at, message))
    matches: dict[Message, Match] = {}
    for *_, at, message in sorted(scored):
        if at in left and message not in matches:
            matches[message] = Match(left.pop(at), False)
    return matches


def _likeness(matcher: "SequenceMatcher[str]", message: Message, entry: Entry, is_in_its_place: bool) -> float:
    """0 if the message is no rewording of the entry."""
    is_beside = _place_and_role(message.context) == _place_and_role(entry.context)
    if not is_beside and not all(SEPARATOR in context for context in (message.context, entry.context or SEPARATOR)):
        return 0  # a name or a key is like no line
    least = _ALIKE_IN_ONE_CONTEXT if is_beside else _ALIKE
    matcher.set_seq1(entry.source[:_COMPARED_LENGTH].lower())
    if matcher.real_quick_ratio() >= least and matcher.quick_ratio() >= least and (ratio := matcher.ratio()) >= least:
        return ratio + is_beside * (_ALIKE - _ALIKE_IN_ONE_CONTEXT)
    return _ALIKE_IN_ONE_CONTEXT if is_beside and is_in_its_place else 0
