"""What is wrong with a JSON document, in plain words."""

import json
from typing import TYPE_CHECKING, Any, NamedTuple

from .diagnostics import JsonPath
from .json_data import unwritable

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails


class Fault(NamedTuple):
    path: JsonPath
    message: str
    remedy: str = ""
    is_unknown_key: bool = False


# By the type of pydantic's error.
_REQUIREMENTS = {
    "string_type": "must be a string",
    **dict.fromkeys(("int_type", "int_parsing", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("float_type", "float_parsing"), "must be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "must be true or false"),
    **dict.fromkeys(("list_type", "tuple_type", "named_tuple_type", "arguments_type"), "must be a list"),
    **dict.fromkeys(("dict_type", "dataclass_type"), "must be an object"),
    **dict.fromkeys(("too_short", "string_too_short"), "must not be empty"),
    "too_long": "must have at most {max_length} items",
    "greater_than": "must be more than {gt:.15g}",
    "greater_than_equal": "must be at least {ge:.15g}",
    "less_than": "must be less than {lt:,}",
    "less_than_equal": "must be at most {le:.15g}",
    "literal_error": "must be {expected}",
    "value_error": "{error}",
    **dict.fromkeys(("missing", "missing_argument"), "is missing"),
    **dict.fromkeys(
        ("extra_forbidden", "unexpected_keyword_argument", "unexpected_positional_argument"), "does not belong here"
    ),
}


def requirement(error: "ErrorDetails") -> str:
    """What to say of the value that pydantic refused, such as "must be a number"."""
    words = _REQUIREMENTS.get(error["type"])
    return words.format(**error.get("ctx", {})) if words else f"is not valid: {error['msg']}"


def show(value: Any) -> str:
    """A value of any size, briefly."""
    if type(value) is str:
        return f"'{value[:60]}...'" if len(value) > 60 else f"'{value}'"
    if value is None or (type(value) in (bool, int, float) and not any(unwritable(value))):
        return json.dumps(value)
    return "a list" if type(value) is list else "an object" if type(value) is dict else "that"


def member(data: Any, key: str, kind: type) -> Any:
    """`data[key]`, or an empty one where data that is not yet validated has another shape."""
    return data[key] if type(data) is dict and type(data.get(key)) is kind else kind()
