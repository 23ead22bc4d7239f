"""What porting one script needs to know about the rest of the mod."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ...bytecode.script import METHOD
from ...names import UniqueNames, id_part
from ...plugin.records import Attachment, FormId, PropertyValue, Records
from ..form.cfg import SCALARS
from .bindings import Binding, Bindings
from .effects import Effects, Key
from .outline import Outline

# So that a binding for a parent reaches its children, where the game's own scripts were not given.
_GAME_PARENTS = {
    "actor": "objectreference",
    "referencealias": "alias",
    "locationalias": "alias",
    **dict.fromkeys(("objectreference", "quest", "message", "globalvariable"), "form"),
}
_NOT_FORMS = ("alias", "activemagiceffect", "scriptobject", "var")


@dataclass
class Program:
    namespace: str
    outlines: dict[str, Outline]  # by lower-case name
    bindings: Bindings
    records: Records = field(default_factory=Records)

    def __post_init__(self) -> None:
        self._lineages: dict[str, tuple[list[Outline], str]] = {}
        self._targets: dict[Key, list[Key]] = {}
        self.effects = Effects(self)

    def lineage(self, script: str) -> tuple[list[Outline], str]:
        """The script and its ancestors, as far as they were given, and the name of the first that was not."""
        if script not in self._lineages:
            found: dict[str, Outline] = {}
            key = script.lower()
            while key in self.outlines and key not in found:
                found[key] = self.outlines[key]
                key = found[key].parent.lower()
            self._lineages[script] = list(found.values()), key
        return self._lineages[script]

    @cached_property
    def _descendants(self) -> dict[str, list[Outline]]:
        descendants: dict[str, list[Outline]] = {}
        for name, item in sorted(self.outlines.items()):
            for ancestor in self.lineage(name)[0][1:]:
                descendants.setdefault(ancestor.name.lower(), []).append(item)
        return descendants

    def descendants(self, script: str) -> list[Outline]:
        return self._descendants.get(script.lower(), [])

    def binding(self, script: str, function: str) -> tuple[str, Binding] | None:
        """A call's meaning, with the script that it is bound for. A script's own version hides its parent's."""
        known, base = self.lineage(script)
        key = function.lower()
        for item in known:
            if bound := self.bindings.get((item.name.lower(), key)):
                return item.name.lower(), bound[1]
            if (key, METHOD) in item.functions:
                return None
        while base and (base, key) not in self.bindings:
            base = _GAME_PARENTS.get(base, "")
        return (base, self.bindings[base, key][1]) if base else None

    @cached_property
    def forking_calls(self) -> set[str]:
        """The lower-case names of the functions that may become a choice or a roll."""
        return {function for (_, function), (_, binding) in self.bindings.items() if binding.message or binding.roll}

    def targets(self, script: str, name: str, kind: int) -> list[Key]:
        """The given code that a call may run. There is none for the game's functions, or a missing script's."""
        call = (script.lower(), name.lower(), kind)
        if call not in self._targets:
            owners = [item for item in self.lineage(script)[0] if call[1:] in item.functions]
            if owners and not owners[0].functions[call[1:]].is_native:
                owners += (item for item in self.descendants(script) if call[1:] in item.functions)
                self._targets[call] = [(item.name.lower(), call[1], kind) for item in owners]
            else:
                self._targets[call] = []
        return self._targets[call]

    def is_a(self, script: str, ancestor: str) -> bool:
        """Whether a cast from the one to the other is certain to succeed."""
        known, base = self.lineage(script)
        names = {item.name.lower() for item in known}
        while base:
            names.add(base)
            base = _GAME_PARENTS.get(base, "")
        return ancestor.lower() in names or (ancestor.lower() == "form" and names.isdisjoint(_NOT_FORMS))

    def is_quest(self, script: str) -> bool:
        known, base = self.lineage(script)
        return "quest" in (base, *(item.name.lower() for item in known))

    def is_flag_property(self, script: str, name: str) -> bool:
        """Whether it is an auto property of a given script that is one of that script's flags."""
        for item in self.lineage(script)[0]:
            if variable := item.variables.get(item.auto_variables.get(name.lower(), "")):
                return variable.type.lower() in SCALARS
        return False

    def attachments(self, script: str) -> Iterator[Attachment]:
        for name in (script, *(item.name for item in self.descendants(script))):
            yield from self.records.attachments.get(name.lower(), ())

    @cached_property
    def button_variables(self) -> set[str]:
        """The lower-case names of the script variables that buttons' conditions read."""
        buttons = (button for message in self.records.messages.values() for button in message.buttons)
        parameters = (p for button in buttons for condition in button.conditions for p in condition.parameters)
        return {parameter.lower() for parameter in parameters if isinstance(parameter, str)}

    def scripts_on(self, form: object) -> Iterator[Outline]:
        for name, attachments in sorted(self.records.attachments.items()):
            if any(attachment.owner == form for attachment in attachments):
                yield from self.lineage(name)[0]

    @cached_property
    def _form_names(self) -> dict[FormId, str]:
        """Editor ids; and for a record of a master that was not given, the first property that is bound to it."""
        names = UniqueNames()
        found = {
            form: names.claim(id_part(editor_id).lower()) for form, editor_id in sorted(self.records.editor_ids.items())
        }
        attachments = (item for items in self.records.attachments.values() for item in items)
        bound = {(name, form) for item in attachments for name, form in item.properties.items() if type(form) is FormId}
        for name, form in sorted(bound):
            if form not in found:
                found[form] = names.claim(id_part(name))
        return found

    def form_name(self, form: PropertyValue) -> str | None:
        if not isinstance(form, FormId):
            return None
        return self._form_names.get(form) or f"{id_part(form.plugin.rpartition('.')[0])}-{form.local_id:06x}"
