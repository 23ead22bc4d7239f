"""What porting one script needs to know about the rest of the mod."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from .. import opcodes as ops
from ..names import UniqueNames, id_part
from ..records import Attachment, FormId, PropertyValue, Records
from ..script import METHOD, NATIVE, SETTER, ScriptObject, Variable
from .bindings import Binding, Bindings

CHANGES_ARRAY = frozenset(
    {
        ops.ARRAY_SET,
        ops.ARRAY_ADD,
        ops.ARRAY_INSERT,
        ops.ARRAY_REMOVE,
        ops.ARRAY_REMOVE_LAST,
        ops.ARRAY_CLEAR,
        ops.STRUCT_SET,
    }
)


@dataclass(slots=True)
class Outline:
    """A script without its code. Keys and sets are in lower case."""

    name: str
    parent: str
    auto_state: str
    variables: dict[str, Variable]
    auto_variables: dict[str, str]  # of the auto properties
    functions: dict[tuple[str, int], bool]  # by name and kind: whether it is native
    in_states: set[str]  # the functions that a named state defines
    written: set[str]  # the variables, its own or inherited, that its code changes


def outline(item: ScriptObject) -> Outline:
    functions: dict[tuple[str, int], bool] = {}
    in_states, written = set[str](), set[str]()
    autos = {prop.name.lower(): prop.auto_var.lower() for prop in item.properties if prop.auto_var}
    functions |= {(prop, SETTER): False for prop in autos}  # setting one changes that script's logic
    for site, function in item.functions():
        functions[site.name.lower(), site.kind] = bool(function.flags & NATIVE)
        if site.state and site.kind == METHOD:
            in_states.add(site.name.lower())
        changed = set()
        for op, args, _ in function.code:
            if op.dest is not None:
                changed.add(args[op.dest].data)
            elif op is ops.PROPSET and str(args[1].data).lower() == "self":
                changed.add(autos.get(str(args[0].data).lower()) or f"::{args[0].data}_var")
            elif op in CHANGES_ARRAY:
                changed.add(args[0].data)
        own = {variable.name.lower() for variable in (*function.params, *function.locals)}
        written |= {str(name).lower() for name in changed} - own
    variables = {variable.name.lower(): variable for variable in item.variables}
    return Outline(item.name, item.parent, item.auto_state, variables, autos, functions, in_states, written)


@dataclass
class Program:
    namespace: str
    outlines: dict[str, Outline]  # by lower-case name
    bindings: Bindings
    records: Records = field(default_factory=Records)

    def lineage(self, script: str) -> tuple[list[Outline], str]:
        """The script and its ancestors, as far as they were given, and the name of the first that was not."""
        found: dict[str, Outline] = {}
        key = script.lower()
        while key in self.outlines and key not in found:
            found[key] = self.outlines[key]
            key = found[key].parent.lower()
        return list(found.values()), key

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
        return (base, bound[1]) if (bound := self.bindings.get((base, key))) else None

    @cached_property
    def forking_calls(self) -> set[str]:
        """The lower-case names of the functions that may become a choice or a roll."""
        return {function for (_, function), (_, binding) in self.bindings.items() if binding.message or binding.roll}

    def has_code(self, script: str, name: str, kind: int) -> bool:
        """Whether this call runs code that was given, as opposed to the game's or a missing script's."""
        natives = (
            item.functions[name.lower(), kind]
            for item in self.lineage(script)[0]
            if (name.lower(), kind) in item.functions
        )
        return not next(natives, True)

    def attachments(self, script: str) -> Iterator[Attachment]:
        for name in (script, *(item.name for item in self.descendants(script))):
            yield from self.records.attachments.get(name.lower(), ())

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
