"""What `ir` says of a value besides its type, as metadata for `Annotated`.

pydantic finds these by their hooks, which return its core schemas as plain dicts. So a command that only makes graphs
never imports it.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, NotRequired, TypeVar, get_args, get_origin

from typing_extensions import TypeAliasType, get_type_hints, is_typeddict

if TYPE_CHECKING:
    from pydantic import GetCoreSchemaHandler, GetJsonSchemaHandler
    from pydantic_core import CoreSchema

T = TypeVar("T")
JsonSchema = dict[str, Any]


@dataclass(eq=False)
class Matches:
    """A string is `what` if all of it matches `pattern`, which `rule` puts in words."""

    pattern: str
    what: str
    rule: str

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        # pydantic's own engine matches faster than Python's, but takes milliseconds to compile a counted Unicode class.
        is_slow_to_compile = r"\u" in self.pattern
        pattern = re.compile(rf"^{self.pattern}$(?!\n)") if is_slow_to_compile else f"^{self.pattern}$"
        return {"type": "str", "pattern": pattern}

    def __get_pydantic_json_schema__(self, schema: "CoreSchema", handler: "GetJsonSchemaHandler") -> JsonSchema:
        return handler(schema) | {"description": f"{self.what}: {self.rule}"}


@dataclass(eq=False)
class Accepts:
    """`test` takes the place of the type's own validation, and `json_schema` says the same to editors."""

    test: Callable[[Any], bool]
    wanted: str
    json_schema: JsonSchema

    def _validate(self, value: Any) -> Any:
        if not self.test(value):
            raise ValueError(f"must be {self.wanted}")
        return value

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        return {"type": "function-plain", "function": {"type": "no-info", "function": self._validate}}

    def __get_pydantic_json_schema__(self, schema: "CoreSchema", handler: "GetJsonSchemaHandler") -> JsonSchema:
        return dict(self.json_schema)


class Whole:
    """JSON has one kind of number, so 400.0 is an int."""

    @staticmethod
    def _convert(value: Any) -> Any:
        return int(value) if type(value) is float and value.is_integer() else value

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        inner = handler(source)
        return {"type": "function-before", "function": {"type": "no-info", "function": self._convert}, "schema": inner}


@dataclass(eq=False)
class ForAction:
    """With one of `actions`, an object needs one of the keys in `needs`, or must not have the key `refuses`."""

    actions: tuple[str, ...]
    message: str  # follows the action's name
    needs: tuple[str, ...] = ()
    refuses: str = ""

    def _validate(self, args: dict[str, Any]) -> dict[str, Any]:
        is_broken = args.keys().isdisjoint(self.needs) if self.needs else self.refuses in args
        if is_broken and args["action"] in self.actions:
            raise ValueError(f"'{args['action']}' {self.message}")
        return args

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        inner = handler(source)
        return {"type": "function-after", "function": {"type": "no-info", "function": self._validate}, "schema": inner}

    def __get_pydantic_json_schema__(self, schema: "CoreSchema", handler: "GetJsonSchemaHandler") -> JsonSchema:
        needed = [{"required": [key]} for key in self.needs]
        then = {"anyOf": needed} if needed else {"not": {"required": [self.refuses]}}
        inner = handler(schema)
        rule = {"if": {"properties": {"action": {"enum": [*self.actions]}}}, "then": then}
        return inner | {"allOf": [*inner.get("allOf", ()), rule]}


@dataclass(eq=False)
class Excludes:
    """Only for the JSON schema. The check of references refuses the same values, in words of its own."""

    json_schema: JsonSchema

    def __get_pydantic_json_schema__(self, schema: "CoreSchema", handler: "GetJsonSchemaHandler") -> JsonSchema:
        return handler(schema) | {"not": self.json_schema}


@dataclass(eq=False)
class OneOf:
    """A tagged union: a value is validated as `variants[tag(value)]`.

    Where its `op` decides, `ops` are the known ones, and an unknown one "is not `op_noun`".
    """

    tag: Callable[[Any], str | None]
    variants: Mapping[str, Any]
    wanted: str
    ops: Collection[str] = ()
    op_noun: str = ""

    ERROR = "no_variant"

    def __get_pydantic_core_schema__(self, source: Any, handler: "GetCoreSchemaHandler") -> "CoreSchema":
        return {
            "type": "tagged-union",
            "discriminator": self.tag,
            "choices": {tag: handler.generate_schema(variant) for tag, variant in self.variants.items()},
            "custom_error_type": self.ERROR,
            "custom_error_message": f"must be {self.wanted}",
        }


class Shape:
    """An annotation taken apart, for those who walk it beside a document."""

    def __init__(self, annotation: Any) -> None:
        self.constraints: list[object] = []
        while True:
            origin, args = get_origin(annotation), get_args(annotation)
            if isinstance(annotation, TypeAliasType):
                annotation = annotation.__value__
            elif origin is Annotated:
                annotation, self.constraints = args[0], [*args[1:], *self.constraints]
            elif origin is NotRequired or args[1:] == (type(None),):
                annotation = args[0]
            else:
                break
        self.type: Any = origin or annotation
        self.args: tuple[Any, ...] = args

    def find(self, kind: type[T]) -> list[T]:
        return [constraint for constraint in self.constraints if isinstance(constraint, kind)]

    @cached_property
    def union(self) -> OneOf | None:
        return next(iter(self.find(OneOf)), None)

    @cached_property
    def parts(self) -> "dict[str, Shape]":
        """A union's variants by their tags, or an object's fields by their keys."""
        if self.union:
            return {tag: Shape(variant) for tag, variant in self.union.variants.items()}
        fields = get_type_hints(self.type, include_extras=True) if is_typeddict(self.type) else {}
        return {key: Shape(annotation) for key, annotation in fields.items()}

    @cached_property
    def item(self) -> "Shape | None":
        """Of a list, or of an object whose keys are free."""
        return Shape(self.args[-1]) if self.type in (list, dict) and not self.union else None
