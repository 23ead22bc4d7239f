"""Which of Papyrus's types go together, as far as one script can tell. Names are in lower case."""

from .values import BOOL, FLOAT, INT, NULL, STRING

LITERAL_TYPES = {NULL: "none", STRING: "string", INT: "int", FLOAT: "float", BOOL: "bool"}
PRIMITIVES = frozenset({"string", "int", "float", "bool"})

ARRAY, STRUCT, OBJECT = "an array", "a struct", "an object"


def family(type_name: str) -> str:
    """ARRAY, STRUCT, OBJECT, or the name of any other type."""
    if type_name in PRIMITIVES or type_name in ("none", "var"):
        return type_name
    return ARRAY if type_name.endswith("[]") else STRUCT if "#" in type_name else OBJECT


def element(type_name: str) -> str:
    return type_name.removesuffix("[]")


def is_assignable(source: str, target: str) -> bool:
    """Without a cast. Any object passes for any other, since only other scripts say what extends what."""
    if source == target or target == "var":
        return True
    if source == "none":
        return target not in PRIMITIVES
    if family(source) == family(target) == ARRAY:
        return family(element(source)) == family(element(target)) == OBJECT
    return family(source) == family(target) == OBJECT


def is_castable(source: str, target: str) -> bool:
    if target in ("bool", "string") or source in ("var", "none") or {source, target} <= PRIMITIVES:
        return True
    return family(source) == family(target) == ARRAY or is_assignable(source, target)
