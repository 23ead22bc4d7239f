"""The few things in a mod's plugins that its scripts' words and starting values depend on. They go to every worker."""

from dataclasses import dataclass, field

from .conditions import Condition
from .forms import AliasId, FormId
from .texts import StringId

# None is also what arrays, structs and vars read as: porting has no use for them.
PropertyValue = FormId | AliasId | bool | int | float | str | None


@dataclass(frozen=True, slots=True)
class Button:
    text: str | StringId
    conditions: tuple[Condition, ...] = ()


@dataclass(frozen=True, slots=True)
class Message:
    text: str | StringId
    title: str | StringId  # "" if there is none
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
    alias_names: dict[FormId, dict[int, str]] = field(default_factory=dict)  # by quest and number
    bases: dict[FormId, FormId] = field(default_factory=dict)  # scripted ones, of references with an id or scripts
