"""The words and buttons of a message, from the plugin or as key references."""

from typing import NamedTuple

from ...bytecode.values import shortest
from ...graph import ir
from ...graph.flags import holds
from ...graph.ir import Text
from ...names import shorten
from ...plugin.records import ButtonCondition, FormId
from ..form.cfg import Cond, Operand, Test, Var, combine, negate
from ..program.bindings import NotConstant
from ..program.scope import plain_name
from .outside import Outside, flag_title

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
        self._queries: dict[str, Var] = {}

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
        texts = [record.text, *(button.text for button in record.buttons)]
        if len(record.buttons) > ir.MAX_OPTIONS or any(len((t or "").encode()) > ir.MAX_TEXT_BYTES for t in texts):
            raise NotConstant
        conds = [self._cond(button.conditions) for button in record.buttons]
        if conds and all(conds):
            # A choice must always have an option, so the last button also shows when no other does.
            *others, last = filter(None, conds)
            conds[-1] = combine("any", last, combine("all", *map(negate, others))) if others else None
        buttons: list[tuple[Text, Cond | None]] = [
            (self.button_key(name, index) if button.text is None else button.text, cond)
            for index, (button, cond) in enumerate(zip(record.buttons, conds, strict=True))
        ]
        return Words(name, self.key(name, "text") if record.text is None else record.text, record.is_box, buttons)

    def _cond(self, conditions: tuple[ButtonCondition, ...]) -> Cond | None:
        groups: list[list[Cond]] = [[]]
        for condition in conditions:
            groups[-1].append(self._test(condition))
            if not condition.or_next:
                groups.append([])
        return combine("all", *(combine("any", *group) for group in groups if group)) if conditions else None

    def _test(self, condition: ButtonCondition) -> Test:
        first = condition.parameters[0] if condition.parameters else None
        reader = self.program.bindings.get(_FLAG_READERS.get(condition.function, ("", "")))
        subject = [self._name(condition.reference)] if condition.reference else []
        title = ".".join(["button", *subject, condition.function.lower(), *map(self._name, condition.parameters)])
        if isinstance(condition.value, FormId) or not abs(condition.value) < 1e38:
            return Test(self._query(f"{title}.{condition.op}.{self._name(condition.value)}", "Bool"), "eq", True)
        if reader and reader[1].reads and reader[1].type in ("int", "float") and isinstance(first, FormId):
            var = self.outside.game_value(
                flag_title(reader[1], lambda _: self._name(first)),
                reader[1].type,
                self.program.records.globals.get(first),
            )
        else:
            var = self._script_variable(condition) or self._query(title, "Float")
        if var.type == "Bool":
            # The game compares a bool as 0 or 1.
            if_false, if_true = (
                holds({"flag": "", "op": condition.op, "value": condition.value}, {"": n}) for n in (0, 1)
            )
            if if_false != if_true:
                return Test(var, "eq", if_true)
            var = self._query(title, "Float")
        return Test(var, condition.op, shortest(condition.value))

    def _script_variable(self, condition: ButtonCondition) -> Var | None:
        """The flag of the variable that the condition reads, if the script that has it was given."""
        if condition.function not in ("GetVMQuestVariable", "GetVMScriptVariable") or len(condition.parameters) != 2:
            return None
        owner, key = condition.parameters[0], str(condition.parameters[1]).lower()
        for item in self.program.scripts_on(owner):
            if key in item.variables and item.variables[key].type.lower() in ("bool", "int", "float"):
                return self.outside.variable_of(item, key)
        return None

    def _name(self, parameter: FormId | float | str) -> str:
        return self.program.form_name(parameter) or plain_name(str(parameter))

    def _query(self, title: str, type_name: str) -> Var:
        return self._queries.setdefault(title, Var("query", "", type_name, shorten(title)))
