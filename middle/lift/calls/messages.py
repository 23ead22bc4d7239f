"""The words and buttons of a message, from the plugin or as key references."""

from typing import NamedTuple

from ...graph import ir
from ...graph.ir import Text
from ...names import shorten
from ...plugin.conditions import Condition, Question, Variable, translate
from ...plugin.forms import FormId
from ..form.conditions import Cond, Test, combine, negate
from ..form.variables import Operand, Var
from ..program.bindings import NotConstant
from ..program.scope import plain_name
from .outside import Outside, bound_flag_name

_FLAG_READERS = {"GetGlobalValue": ("globalvariable", "getvalue"), "GetStage": ("quest", "getstage")}


class Words(NamedTuple):
    name: str
    text: Text
    is_box: bool = True
    buttons: list[tuple[Text, Cond | None]] | None = None  # None where the record is not at hand


class Messages:
    def __init__(self, outside: Outside) -> None:
        self.outside, self.scope, self.program = outside, outside.scope, outside.program
        self.without_record: set[str] = set()  # the keys of those messages' texts
        self._words: dict[Operand | None, Words] = {}
        self._button_flags = _ButtonFlags(outside)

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
            raise NotConstant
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
        clauses = translate(conditions, self._button_flags)
        alternatives = [combine("any", *(Test(*test) for test in clause)) for clause in clauses]
        return combine("all", *alternatives) if alternatives else None


class _ButtonFlags:
    """The FlagNamer for buttons' conditions."""

    def __init__(self, outside: Outside) -> None:
        self.outside, self.program = outside, outside.program
        self._queries: dict[str, Var] = {}

    def variable(self, question: Question) -> Variable[Var] | None:
        var = self._bound_value(question) or self._quest_variable(question)
        return Variable(var, var.type == "Bool") if var else None

    def answer(self, question: Question) -> Var:
        return self._query(self._flag_name(question), "Float")

    def outcome(self, condition: Condition) -> Var:
        return self._query(
            f"{self._flag_name(condition.question)}.{condition.op}.{self._name(condition.value)}", "Bool"
        )

    def _bound_value(self, question: Question) -> Var | None:
        """The flag of a global or a stage, as the bindings name it for the scripts."""
        form = question.parameters[0] if question.parameters else None
        _, binding = self.program.bindings.get(_FLAG_READERS.get(question.function, ("", "")), ("", None))
        if not (binding and binding.reads and binding.type in ("int", "float") and isinstance(form, FormId)):
            return None
        flag_name = bound_flag_name(binding, lambda _: self._name(form))
        return self.outside.game_value(flag_name, binding.type, self.program.records.globals.get(form))

    def _quest_variable(self, question: Question) -> Var | None:
        """The flag of the variable that is asked for, if the script that has it was given."""
        if question.function != "GetVMQuestVariable":
            return None
        quest, key = question.parameters[0], str(question.parameters[1]).lower()
        for item in self.program.scripts_on(quest):
            if key in item.variables and item.variables[key].type.lower() in ("bool", "int", "float"):
                return self.outside.variable_of(item, key)
        return None

    def _flag_name(self, question: Question) -> str:
        subject = [self._name(question.reference)] if question.reference else []
        return ".".join(["button", *subject, question.function.lower(), *map(self._name, question.parameters)])

    def _name(self, parameter: FormId | float | str) -> str:
        return self.program.form_name(parameter) or plain_name(str(parameter))

    def _query(self, flag_name: str, type_name: str) -> Var:
        return self._queries.setdefault(flag_name, Var("query", "", type_name, shorten(flag_name)))
