"""The shape of script IR v1. The models only validate: graphs stay plain JSON, exactly as written."""

import re
from collections.abc import Callable
from typing import Annotated, Any, Literal, Self, Union

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    WithJsonSchema,
    create_model,
    model_validator,
)
from typing_extensions import TypeAliasType

from . import core, ir
from .ir import MAX_EDGES, MAX_NODES, RESERVED_NAMESPACES

VERSIONS = ("1.0", "1.1")

# What a fault's location and context stand for, so that `ir_check` can put it in plain words.
BRANCHES: dict[str, Any] = {}  # a union's tag: the type that it chooses
PATTERNS: dict[str, tuple[str, str]] = {}  # a pattern: what it matches, and the rule

_ABSENT: Any = None  # the default of a field that may be left out but may not be null
_SPACE = r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"  # JavaScript's, as in the engine
_LETTER = f"[^{_SPACE}#]"
_QUALIFIED = f"{ir.NAMESPACE}:{_LETTER}{{1,{ir.MAX_LOCAL_NAME_LENGTH}}}"
_ID = f"{_LETTER}{{1,{ir.MAX_ID_LENGTH}}}"
_NAMESPACE_RULE = "a namespace is up to 64 of a-z, 0-9, '_', '.' and '-', and starts with a letter or digit"


def _named(name: str, kind: Any) -> Any:
    """A type that is built once, and has an entry of its own in the JSON schema."""
    alias: Any = TypeAliasType
    return alias(name, kind)


def _matching(name: str, pattern: str, what: str, rule: str) -> Any:
    # Pydantic's own engine matches faster than Python's, but takes milliseconds to compile a counted Unicode class.
    is_slow_to_compile = _SPACE in pattern
    pattern = f"^{pattern}$(?!\\n)" if is_slow_to_compile else f"^{pattern}$"
    PATTERNS[pattern] = (what, rule)
    field = Field(pattern=re.compile(pattern) if is_slow_to_compile else pattern, description=f"{what}: {rule}")
    return _named(name, Annotated[str, field])


def _checked(name: str, test: Callable[[Any], bool], wanted: str, schema: ir.Json) -> Any:
    def check(value: Any) -> Any:
        if not test(value):
            raise ValueError(f"must be {wanted}")
        return value

    return _named(name, Annotated[Any, AfterValidator(check), WithJsonSchema(schema)])


def _one_of(name: str, choose: Callable[[Any], object], branches: dict[Any, Any], wanted: str) -> Any:
    """A union whose branch is `branches[choose(value)]`."""
    tags = {key: f"\0{name} {key}" for key in branches}
    BRANCHES.update({tags[key]: kind for key, kind in branches.items()})
    members = tuple(Annotated[kind, Tag(tags[key])] for key, kind in branches.items())
    chooser = Discriminator(
        lambda value: tags.get(choose(value)), custom_error_type=name, custom_error_message=f"must be {wanted}"
    )
    return _named(name, Annotated[Union[members], chooser])  # noqa: UP007


def _op(value: Any) -> str:
    return value["op"] if type(value) is dict and type(value.get("op")) is str else ""


def _whole(value: Any) -> Any:
    """JSON has one kind of number, so 400.0 is whole."""
    return int(value) if type(value) is float and value.is_integer() else value


Id: Any = _matching("Id", _ID, "an id", f"an id is 1 to {ir.MAX_ID_LENGTH} characters, with no space and no '#'")
QualifiedId: Any = _matching(
    "QualifiedId",
    _QUALIFIED,
    "a name with a namespace",
    f"write namespace:name, where the name is 1 to {ir.MAX_LOCAL_NAME_LENGTH} characters with no space and no '#'; "
    + _NAMESPACE_RULE,
)
Target: Any = _matching(
    "Target", f"(?:{_QUALIFIED}#)?{_ID}", "a target", "write a node's id, or namespace:graph#node, with no spaces"
)
VPath: Any = _matching(
    "VPath",
    f"assets/{ir.NAMESPACE}/{ir.NAMESPACE}/[^{_SPACE}]{{1,512}}",
    "an asset path",
    "write assets/namespace/kind/file, with no spaces, and with the namespace and kind in lower case",
)
OpName: Any = _matching(
    "OpName",
    f"{ir.NAMESPACE}:[a-z][a-z0-9-]{{0,63}}",
    "an instruction name",
    f"write namespace:name, where the name is up to 64 of a-z, 0-9 and '-' (not '_'); {_NAMESPACE_RULE}",
)
Yes: Any = _checked("Yes", lambda value: value is True, "true, or be left out", {"const": True})
FlagValue: Any = _checked(
    "FlagValue",
    lambda value: type(value) in (bool, int, float, str),
    "true, false, a number or a string",
    {"type": ["boolean", "number", "string"]},
)
# The reference names these fields and gives them no type.
Unspecified: Any = _checked("Unspecified", lambda value: value is not None, "a value", {"not": {"type": "null"}})
Name = Annotated[str, Field(min_length=1)]
Milliseconds = Annotated[int, Field(ge=0), BeforeValidator(_whole)]
Volume = Annotated[float, Field(ge=0, le=1)]


class Model(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", defer_build=True)


class Run(Model):
    text: str
    bold: Yes = _ABSENT
    color: Literal["accent", "success", "warning", "danger", "neutral"] = _ABSENT


class KeyReference(Model):
    key: QualifiedId


Text: Any = _one_of(
    "Text", type, {str: str, list: list[Run], dict: KeyReference}, 'text: a string, a list of runs or {"key": ...}'
)


class Equality(Model):
    flag: QualifiedId
    op: Literal["eq", "ne"]
    value: FlagValue


class Ordering(Model):
    flag: QualifiedId
    op: Literal["lt", "le", "gt", "ge"]
    value: float


class Presence(Model):
    flag: QualifiedId
    op: Literal["set", "unset"]


class AllOf(Model):
    all: list["Condition"] = Field(min_length=1)


class AnyOf(Model):
    any: list["Condition"] = Field(min_length=1)


class Negation(Model):
    not_: "Condition" = Field(alias="not")


TESTS = {"eq": "equality", "ne": "equality", "set": "presence", "unset": "presence"}
TESTS |= dict.fromkeys(("lt", "le", "gt", "ge"), "ordering")


def _condition_kind(value: Any) -> str | None:
    return TESTS.get(_op(value)) or next(
        (key for key in ("all", "any", "not") if type(value) is dict and key in value), None
    )


Condition: Any = _one_of(
    "Condition",
    _condition_kind,
    {"equality": Equality, "ordering": Ordering, "presence": Presence, "all": AllOf, "any": AnyOf, "not": Negation},
    "a condition: an object with 'flag' and 'op', or with 'all', 'any' or 'not'",
)


class Assignment(Model):
    flag: QualifiedId
    op: Literal["set"]
    value: FlagValue


class Addition(Model):
    flag: QualifiedId
    op: Literal["add"]
    value: float


class ToggleOrUnset(Model):
    flag: QualifiedId
    op: Literal["toggle", "unset"]


OPERATIONS = {"set": "set", "add": "add", "toggle": "bare", "unset": "bare"}
Operation: Any = _one_of(
    "Operation",
    lambda value: OPERATIONS.get(_op(value)),
    {"set": Assignment, "add": Addition, "bare": ToggleOrUnset},
    "a flag operation: an object with 'flag' and 'op'",
)


class Say(Model):
    speaker: Text | None = None
    text: Text
    voice: VPath = _ABSENT


class Option(Model):
    text: Text
    edge: Id


class Choice(Model):
    prompt: Text = _ABSENT
    options: list[Option] = Field(min_length=1, max_length=ir.MAX_OPTIONS)


class Set(Model):
    ops: list[Operation] = Field(min_length=1, max_length=ir.MAX_SET_OPS)


class Jump(Model):
    to: Id


class JumpIf(Model):
    when: Condition
    to: Id


class Wait(Model):
    ms: Milliseconds


class End(Model):
    pass


class Bg(Model):
    asset: VPath | None
    transition: Name = _ABSENT
    ms: Milliseconds = _ABSENT


def _if_action(actions: list[str], then: ir.Json) -> Any:
    return {"if": {"properties": {"action": {"enum": actions}}}, "then": then}


class Cast(Model):
    model_config = ConfigDict(
        json_schema_extra={
            "allOf": [
                _if_action(["show"], {"required": ["asset"]}),
                _if_action(["change"], {"anyOf": [{"required": ["asset"]}, {"required": ["params"]}]}),
                _if_action(["hide", "move"], {"not": {"required": ["params"]}}),
            ]
        }
    )
    id: Name
    action: Literal["show", "hide", "change", "move"]
    asset: VPath = _ABSENT
    position: Unspecified = _ABSENT
    layer: Unspecified = _ABSENT
    params: ir.Json = _ABSENT
    transition: Name = _ABSENT
    ms: Milliseconds = _ABSENT

    @model_validator(mode="after")
    def _fits_action(self) -> Self:
        given = self.model_fields_set
        if self.action == "show" and "asset" not in given:
            raise ValueError("'show' needs an asset")
        if self.action == "change" and not given & {"asset", "params"}:
            raise ValueError("'change' needs an asset or params")
        if self.action in ("hide", "move") and "params" in given:
            raise ValueError(f"'{self.action}' takes no params")
        return self


class Bgm(Model):
    model_config = ConfigDict(json_schema_extra=_if_action(["play"], {"required": ["asset"]}))
    action: Literal["play", "stop"]
    asset: VPath = _ABSENT
    loop: bool = _ABSENT
    volume: Volume = _ABSENT
    fade_ms: Milliseconds = Field(_ABSENT, alias="fadeMs")

    @model_validator(mode="after")
    def _fits_action(self) -> Self:
        if self.action == "play" and "asset" not in self.model_fields_set:
            raise ValueError("'play' needs an asset")
        return self


class Se(Model):
    asset: VPath
    volume: Volume = _ABSENT


class Effect(Model):
    name: QualifiedId
    target: Name = _ABSENT
    params: ir.Json = _ABSENT


class Transition(Model):
    name: QualifiedId
    ms: Milliseconds = _ABSENT


class Camera(Model):
    action: Literal["shake", "zoom", "pan", "reset"]
    params: ir.Json = _ABSENT
    ms: Milliseconds = _ABSENT


CORE_ARGS: dict[str, type[Model]] = {
    core.SAY: Say,
    core.CHOICE: Choice,
    core.SET: Set,
    core.JUMP: Jump,
    core.JUMP_IF: JumpIf,
    core.WAIT: Wait,
    core.END: End,
    core.BG: Bg,
    core.CAST: Cast,
    core.BGM: Bgm,
    core.SE: Se,
    core.EFFECT: Effect,
    core.TRANSITION: Transition,
    core.CAMERA: Camera,
}


class ExtensionStep(Model):
    op: OpName = Field(json_schema_extra={"not": {"pattern": "^core:"}})
    args: dict[Any, Any] = _ABSENT  # JSON's keys are strings already
    label: Id = _ABSENT
    optional: Yes = _ABSENT


def _core_step(op: str, args: type[Model]) -> type[Model]:
    fields: ir.Json = {"op": (Literal[op], ...), "args": (args, _ABSENT if args is End else ...)}
    return create_model(f"{args.__name__}Step", __base__=ExtensionStep, **fields)


Step: Any = _one_of(
    "Step",
    lambda value: op if (op := _op(value)).startswith(core.PREFIX) else "extension",
    {op: _core_step(op, args) for op, args in CORE_ARGS.items()} | {"extension": ExtensionStep},
    "an instruction",
)


class Node(Model):
    body: list[Step] = Field(max_length=ir.MAX_NODE_STEPS)


class Edge(Model):
    id: Id = Field(_ABSENT, json_schema_extra={"not": {"const": ir.CONTINUE}})
    from_: Id = Field(alias="from")
    to: Target
    when: Condition = _ABSENT
    weight: float = Field(_ABSENT, gt=0)
    once: bool = _ABSENT
    unmet: Literal["hide", "disable"] = _ABSENT
    unmet_text: Text = Field(_ABSENT, alias="unmetText")


class Graph(Model):
    """A script IR v1 document. `pexgraph check` also tests its budgets and references."""

    ir: Literal["1.0", "1.1"]
    id: QualifiedId = Field(json_schema_extra={"not": {"pattern": f"^({'|'.join(RESERVED_NAMESPACES)}):"}})
    entry: Id
    nodes: dict[Id, Node] = Field(max_length=MAX_NODES)
    edges: list[Edge] = Field(max_length=MAX_EDGES)


def json_schema() -> ir.Json:
    """The JSON schema of a bare graph, for editors."""
    from pydantic.json_schema import GenerateJsonSchema

    class Plain(GenerateJsonSchema):
        def default_schema(self, schema: Any) -> ir.Json:
            return self.generate_inner(schema["schema"])

        def field_title_should_be_set(self, schema: Any) -> bool:
            return False

    return {"$schema": Plain.schema_dialect, **Graph.model_json_schema(schema_generator=Plain), "title": "Script IR v1"}
