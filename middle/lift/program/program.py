"""What porting one script needs to know about the rest of the mod."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from ...game.bindings import Bindings
from ...names import UniqueNames, id_part
from ...plugin.forms import AliasId, FormId
from ...plugin.records import Attachment, PropertyValue, Records
from .effects import Effects
from .hierarchy import Hierarchy
from .outline import Outline, name_part


class Program(Hierarchy):
    def __init__(
        self, namespace: str, outlines: dict[str, Outline], bindings: Bindings, records: Records | None = None
    ) -> None:
        super().__init__(outlines, bindings)
        self.namespace, self.records = namespace, records or Records()
        self.effects = Effects(self)

    def attachments(self, script: str) -> Iterator[Attachment]:
        for name in (script, *(item.name for item in self.descendants(script))):
            yield from self.records.attachments.get(name.lower(), ())

    @cached_property
    def button_variables(self) -> set[str]:
        """The lower-case names of the script variables that buttons' conditions read."""
        buttons = (button for message in self.records.messages.values() for button in message.buttons)
        parameters = (p for button in buttons for condition in button.conditions for p in condition.parameters)
        return {parameter.lower() for parameter in parameters if isinstance(parameter, str)}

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

    @cached_property
    def reserved_prefixes(self) -> set[str]:
        """What the names of flags that belong to no script start with."""
        bound = (binding.flag_prefix() for _, binding in self.bindings.values())
        return {"game", "button", *(prefix.partition(".")[0] for prefix in bound)}

    @cached_property
    def ambiguous_properties(self) -> set[str]:
        """The names that stand for one record or alias in one script, and for another in another."""
        meanings: dict[str, dict[str, set[PropertyValue]]] = defaultdict(lambda: defaultdict(set))
        for script, attachments in self.records.attachments.items():
            for name, value in (pair for attachment in attachments for pair in attachment.properties.items()):
                if isinstance(value, FormId | AliasId):
                    meanings[name][script].add(value)
        return {name for name, by_script in meanings.items() if len(set(map(frozenset, by_script.values()))) > 1}

    @cached_property
    def ambiguous_texts(self) -> set[str]:
        """The lower-case arguments that would look like another in a query's name."""
        texts = set[str]().union(*(item.texts for item in self.outlines.values()))
        counts = Counter(map(name_part, texts))
        return {text for text in texts if counts[name_part(text)] > 1}

    def form_name(self, form: PropertyValue) -> str | None:
        if not isinstance(form, FormId):
            return None
        return self._form_names.get(form) or f"{id_part(form.plugin.rpartition('.')[0])}-{form.local_id:06x}"
