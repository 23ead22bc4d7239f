"""What translating has come to, in a form that worker processes can send back and add up."""

from dataclasses import dataclass, field
from typing import Literal

from ..diagnostics import Diagnostic, Place

State = Literal["translated", "missing", "fuzzy"]
Tables = dict[tuple[str, str], dict[str, str]]  # by namespace and language

SOURCE = "source"  # the name of the table that has the story's own words


@dataclass
class Coverage:
    states: dict[tuple[str, str, str], State] = field(default_factory=dict)  # by file, context and source
    warnings: dict[Diagnostic, None] = field(default_factory=dict)
    tables: Tables = field(default_factory=dict)
    unstyled: dict[str, Place] = field(default_factory=dict)  # the keys whose texts have lost their styles
    keys: dict[str, Place] = field(default_factory=dict)  # that go into a script, for want of a text
    in_plugin: dict[str, Place] = field(default_factory=dict)  # texts that a script only shows, from a message

    def add(self, other: "Coverage") -> None:
        self.states |= other.states
        self.warnings |= other.warnings
        self.unstyled |= other.unstyled
        self.keys |= other.keys
        self.in_plugin |= other.in_plugin
        for name, table in other.tables.items():
            self.tables.setdefault(name, {}).update(table)
