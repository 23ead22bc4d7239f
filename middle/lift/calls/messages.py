"""The words and buttons of a message, from the plugin or as key references."""

from typing import NamedTuple

from ...game.bindings import NotConstant
from ...graph import ir
from ...graph.ir import Text
from ...names import shorten
from ...plugin.conditions import Condition, clauses_of
from ..form.conditions import Cond, combine, negate
from ..form.variables import Operand, Var
from .button_flags import ButtonFlags
from .outside import ExternalFlags


class Words(NamedTuple):
    name: str
    text: Text
    is_box: bool = True
    buttons: list[tuple[Text, Cond | None]] | None = None  # None where the record is not at hand


class Messages:
    def __init__(self, outside: ExternalFlags) -> None:
        self.outside, self.scope, self.program = outside, outside.scope, outside.program
        self.without_record: set[str] = set()  # the keys of those messages' texts
        self._words: dict[Operand | None, Words] = {}
        self._button_flags = ButtonFlags(outside)

    def key(self, message: str, part: str) -> Text:
        return {"key": f"{self.program.namespace}:message.{shorten(message)}.{part}"}

    def button_key(self, message: str, index: int) -> Text:
        return self.key(message, f"button{index + 1}")

    def words(self, receiver: Operand | None) -> Words:
        """Raises NotConstant unless the message is a property that no script writes."""
        if receiver not in self._words:
            self._words[receiver] = self._look_up(receiver)
        return self._words[receiver]

    def _look_up(self, receiver: Operand | None) -> Words:
        name = self.scope.object_name(receiver)
        form = self.scope.forms.get(receiver) if type(receiver) is Var else None
        record = self.program.records.messages.get(form) if form else None
        if record is None:
            self.without_record.add(ir.plain_text(self.key(name, "text")))
            return Words(name, self.key(name, "text"))
        texts = [text for text in (record.text, *(button.text for button in record.buttons)) if isinstance(text, str)]
        if len(record.buttons) > ir.MAX_OPTIONS or any(len(text.encode()) > ir.MAX_TEXT_BYTES for text in texts):
            raise NotConstant("the message has more buttons or text than a choice may")
        self._button_flags.start_menu()
        conds = [self._cond(button.conditions) for button in record.buttons]
        if conds and all(conds):
            # A choice must always have an option, so the last button also shows when no other does.
            *others, last = filter(None, conds)
            conds[-1] = combine("any", last, combine("all", *map(negate, others))) if others else None
        buttons: list[tuple[Text, Cond | None]] = [
            (button.text if isinstance(button.text, str) else self.button_key(name, index), cond)
            for index, (button, cond) in enumerate(zip(record.buttons, conds, strict=True))
        ]
        text = record.text if isinstance(record.text, str) else self.key(name, "text")
        return Words(name, text, record.is_box, buttons)

    def _cond(self, conditions: tuple[Condition, ...]) -> Cond | None:
        alternatives = [combine("any", *map(self._button_flags.test, clause)) for clause in clauses_of(conditions)]
        return combine("all", *alternatives) if alternatives else None
