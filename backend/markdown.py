"""Markdown tables, in which a user's text stays text."""

import re
from collections.abc import Sequence

# An underscore can end emphasis only where a word ends. GitHub makes links of bare addresses.
_MARKUP = re.compile(r"[\\`*\[\]<>|&#~$]|_(?=_*\b)|:(?=//)|(?<=www)\.", re.IGNORECASE)

Rows = Sequence[Sequence[object]]


def table(heading: list[str], rows: Rows) -> str:
    lines = [heading, ["---"] * len(heading), *([escaped(str(cell)) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def escaped(text: str) -> str:
    """Keeps a script's names and strings from being read as Markdown or HTML."""
    return _MARKUP.sub(r"\\\g<0>", text)
