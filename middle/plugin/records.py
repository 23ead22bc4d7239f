"""The few things in a mod's plugins that its scripts' words and starting values depend on."""

from dataclasses import dataclass, field
from typing import NamedTuple


class FormId(NamedTuple):
    """A record, whatever the load order: the lower-case file name of the plugin that first defines it."""

    plugin: str
    local_id: int  # without the load-order byte


class AliasId(NamedTuple):
    quest: FormId
    alias: int


# None is also what arrays, structs and vars read as: porting has no use for them.
PropertyValue = FormId | AliasId | bool | int | float | str | None


@dataclass(frozen=True, slots=True)
class ButtonCondition:
    """One CTDA field: `function(parameters) op value`. Neighbours joined by `or_next` bind tighter than "and"."""

    function: str  # "GetGlobalValue", "GetStage", ...; "Function123" where the name is not known
    parameters: tuple[FormId | int | str, ...]  # only those that the function takes, where that is known
    op: str  # eq, ne, lt, le, gt or ge
    value: float | FormId  # a FormId is a global
    or_next: bool = False
    run_on: str = ""  # "" for the subject; otherwise "target", "reference", "alias 3", ...
    reference: FormId | None = None


@dataclass(frozen=True, slots=True)
class Button:
    text: str | None  # None in a localised plugin
    conditions: tuple[ButtonCondition, ...] = ()


@dataclass(frozen=True, slots=True)
class Message:
    text: str | None  # None in a localised plugin
    title: str | None  # "" if there is none
    is_box: bool  # otherwise it is a notification, and Show returns -1 at once
    buttons: tuple[Button, ...] = ()


@dataclass(frozen=True, slots=True)
class Global:
    value: float
    is_whole: bool  # declared short, long or bool


@dataclass(frozen=True, slots=True)
class Attachment:
    """A script on one record or alias, with its properties, those from a base object too, by lower-case name."""

    owner: FormId | AliasId
    properties: dict[str, PropertyValue]


@dataclass(slots=True)
class Records:
    """What a list of plugins holds. Where several define a record, the later one has replaced the earlier."""

    editor_ids: dict[FormId, str] = field(default_factory=dict)
    messages: dict[FormId, Message] = field(default_factory=dict)
    globals: dict[FormId, Global] = field(default_factory=dict)
    attachments: dict[str, list[Attachment]] = field(default_factory=dict)  # by lower-case script name
