"""The names of a script's variables and properties.

Two flags can want one name, as `a-b` and `a_b` do, and all that are written in Chinese. The lock says which came first.
"""

from collections.abc import Iterable, Mapping

from ..diagnostics import Diagnostic, warning
from ..names import UniqueNames

Table = dict[str, tuple[str, str]]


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


def carried_over(old: Table, types: Mapping[str, list[str]], warnings: list[Diagnostic]) -> Table:
    """`types` are those of the story's flags now."""
    table: Table = {}
    for key, names in old.items():
        flag, _, type_name = key.partition(" ")
        if flag not in types:
            # A flag that is gone keeps its name from others, unless only one that is spelled like it could want that.
            if names[0].partition("_")[2] != flag.partition(":")[2]:
                table[key] = names
        elif type_name and not any(f"{flag} {t}" in old or f"{flag} {t}" in table for t in types[flag]):
            table[f"{flag} {types[flag][0]}"] = names
            message = f"{flag} was a Papyrus {type_name} and is now a {types[flag][0]}, so saves lose its value"
            warnings.append(warning("UPDATE_FLAG", message, remedy="to keep the value, keep to the flag's type"))
        else:
            table[key] = names
    return table
