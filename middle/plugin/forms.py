"""Names for records that hold whatever the load order."""

from typing import NamedTuple

# Starfield's sizes of plugin. In the earlier games, a file's own form ids treat every master as full.
FULL, MEDIUM, SMALL = "full", "medium", "small"


class FormId(NamedTuple):
    plugin: str  # the lower-case file name of the plugin that first defines the record
    local_id: int  # without the load-order byte


class AliasId(NamedTuple):
    quest: FormId | None  # None in a condition whose record names no quest
    alias: int


class FormIds(dict[int, FormId]):
    """What the form ids in one file stand for. Each starts with a position in the file's list of masters."""

    def __init__(self, name: str, masters: dict[str, list[str]], is_starfield: bool) -> None:
        """`masters` has a list for each size of plugin. The file itself comes last in the list of its size."""
        self.name, self.masters, self.is_starfield = name, masters, is_starfield

    def __missing__(self, raw: int) -> FormId:
        size, position, local_id = FULL, raw >> 24, raw & 0xFFFFFF
        if self.is_starfield and position == 0xFE:
            size, position, local_id = SMALL, local_id >> 12, raw & 0xFFF
        elif self.is_starfield and position == 0xFD:
            size, position, local_id = MEDIUM, local_id >> 16, raw & 0xFFFF
        names = self.masters.get(size, ())
        beyond = self.name if size == FULL else f"{size} master {position} of {self.name}"
        form = self[raw] = FormId(names[position] if position < len(names) else beyond, local_id)
        return form
