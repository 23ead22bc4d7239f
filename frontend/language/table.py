"""Reads a language table: a flat JSON object from key to text."""

from pydantic import TypeAdapter, ValidationError

from ...middle.diagnostics import Diagnostic, PexgraphError, Place, refusal
from ...middle.graph import ir
from ...middle.language.catalog import Translation
from ...middle.limits import MAX_FAULTS_PER_FILE
from ...middle.validation import requirement, show
from ..json_text import parse_json

_TABLE = TypeAdapter(dict[ir.QualifiedId, str])
_EXAMPLE = 'a table is like {"inn:keeper.hello": "Hello."}'


def read_table(data: bytes, file: str) -> Translation:
    """Raises PexgraphError."""
    table = parse_json(data, file)
    if not isinstance(table, dict):
        raise refusal("LANG_TABLE_INVALID", "this is not an object of keys and texts", Place(file), _EXAMPLE)
    try:
        return Translation(file, table=_TABLE.validate_python(table, strict=True))
    except ValidationError as error:
        faults = []
        for detail in error.errors()[:MAX_FAULTS_PER_FILE]:
            key = detail["loc"][0]
            if detail["loc"][1:] == ("[key]",):
                message = f"{show(key)} is not a key, which has a namespace, a colon and a name with no space"
            else:
                message = f"the text of {show(key)} {requirement(detail)}"
            faults.append(Diagnostic("LANG_TABLE_INVALID", message, Place(file, path=(key,)), _EXAMPLE))
        raise PexgraphError(*faults) from None
