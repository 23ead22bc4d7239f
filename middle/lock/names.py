"""The names of a script's variables and properties.

Two flags can want one name, as `a-b` and `a_b` do, and all that are written in Chinese. The lock says which came first.
"""

import re
from collections.abc import Iterable, Iterator, Mapping

from ..diagnostics import Diagnostic, nearest_spelling, warning
from ..graph.ir import namespace_of
from ..names import UniqueNames
from .model import Lock

Table = dict[str, tuple[str, str]]
Types = Mapping[str, list[str]]  # of the story's flags now


class ScriptNames:
    def __init__(self, table: Table, other_variables: Iterable[str]) -> None:
        """`table` is the lock's, and gains what is named here."""
        self.table = table
        self.variables = UniqueNames(*(variable for variable, _ in table.values()), *other_variables, separator="_")
        self.properties = UniqueNames(*(prop for _, prop in table.values()), separator="_")

    def pair(self, key: str, variable: str, prop: str) -> tuple[str, str]:
        if key not in self.table:
            self.table[key] = self.variables.claim(variable), prop and self.properties.claim(prop)
        return self.table[key]


def carry_names(old: Lock, lock: Lock, types: Types, warnings: list[Diagnostic]) -> None:
    """A flag that is gone keeps its names from others."""
    before: dict[str, list[str]] = {}
    for flag, _, type_name in (key.partition(" ") for table in old.names.values() for key in table):
        if type_name:
            before.setdefault(flag, []).append(type_name)
    new = {_folded(flag): flag for flag in types if flag not in before}
    respelled = {flag: new.pop(_folded(flag)) for flag in before if flag not in types and _folded(flag) in new}
    keys = {}
    for flag, own in before.items():
        now = keys[flag] = respelled.get(flag, flag)
        keys |= {f"{flag} {each}": f"{now} {each}" for each in own}
        if now in types and not set(own) & set(types[now]):
            keys[f"{flag} {own[0]}"] = f"{now} {types[now][0]}"
            message = f"{now} was a Papyrus {own[0]} and is now a {types[now][0]}, so saves lose its value"
            warnings.append(warning("UPDATE_FLAG", message, remedy="to keep the value, keep to the flag's type"))
    lock.names = {name: {keys.get(key, key): pair for key, pair in table.items()} for name, table in old.names.items()}
    lock.gone_flags = sorted(flag for flag in before if keys[flag] not in types)
    just_gone = {flag: before[flag] for flag in sorted({*lock.gone_flags} - {*old.gone_flags})}
    warnings += _renames(just_gone, {flag: types[flag] for flag in new.values()})


def _folded(flag: str) -> str:
    """The same for the spellings that Papyrus takes for one."""
    return f"{namespace_of(flag)}:{re.sub('[-_.]+', '_', flag.partition(':')[2]).lower()}"


def _renames(gone: Types, new: Types) -> Iterator[Diagnostic]:
    for flag, own in gone.items():
        if others := [each for each, types in new.items() if types[0] in own and ("@-" in each) == ("@-" in flag)]:
            message = f"{flag} is gone, and {nearest_spelling(flag, others) or others[0]} starts without its value"
            remedy = "if you have renamed it, restore the lock file, and rename it there too"
            yield warning("UPDATE_FLAG", message, remedy=remedy)


def carry_strings(old: Lock, lock: Lock, strings: Mapping[str, list[list[str]]]) -> Iterator[Diagnostic]:
    """`strings` are each flag's, in groups that differ only in case, which a save tells apart by their rank."""
    lock.strings = old.strings | {flag: [text for group in own for text in group] for flag, own in strings.items()}
    for flag, groups in strings.items():
        ranks, seen = {text: rank for group in groups for rank, text in enumerate(group)}, list[str]()
        for text in old.strings.get(flag, ()):
            if ranks.get(text) != seen.count(text.lower()):
                message = f'a save may hold "{text[:60]}" in {flag}, which the story would no longer know for that'
                remedy = "keep the string somewhere in the story, and add none that differs from it only in case"
                yield warning("UPDATE_FLAG", message, remedy=remedy)
            seen.append(text.lower())
