"""Reads a story's lock file, which may have been edited, or merged by version control."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from pydantic import TypeAdapter, ValidationError

from ..middle.diagnostics import Place, format_path, refusal
from ..middle.lock.model import FORMAT_VERSION, Lock
from ..middle.validation import requirement
from .json_text import parse_json

_REMEDY = "mend it, or restore it from version control; without it, saves may forget what they have spent"


@cache
def _adapter() -> TypeAdapter[Lock]:
    return TypeAdapter(Lock)


def read_lock(data: bytes, file: str) -> Lock:
    """Raises PexgraphError."""
    match document := parse_json(data, file):
        case {"format": int(version)} if version > FORMAT_VERSION:
            message = f"this lock file has format {version}, and this pexgraph reads up to {FORMAT_VERSION}"
            raise refusal("LOCK_TOO_NEW", message, Place(file), "update pexgraph")
        case {"about": _}:
            del document["about"]
    try:
        lock = _adapter().validate_python(document, extra="forbid")  # a misspelt key would lose what it holds
    except ValidationError as error:
        first = error.errors()[0]
        message = f"{format_path(first['loc'])} {requirement(first)}"
        raise refusal("LOCK_DAMAGED", message, Place(file), _REMEDY) from None
    stops = [stop for own in lock.stops.values() for stop in own]
    _refuse_repeats("form id", (form for stop in stops for form in stop.forms), file)
    _refuse_repeats("address", (stop.address for stop in stops if stop.address), file)
    records = ((node.partition(":")[0], record.variable) for node, own in lock.records.items() for record in own)
    _refuse_repeats("variable", (f"{namespace}:{name.lower()}" for namespace, name in records if name), file)
    for names in lock.names.values():
        for column in zip(*names.values(), strict=True):
            _refuse_repeats("name", filter(None, map(str.lower, column)), file)
    return lock


def _refuse_repeats(what: str, values: Iterable[int | str], file: str) -> None:
    for value, count in Counter(values).most_common(1):
        if count > 1:
            message = f"two entries have the {what} {value}"
            raise refusal("LOCK_DAMAGED", message, Place(file), "take it from the entry that players have not seen")
