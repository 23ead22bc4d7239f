"""The flags that buttons' conditions test."""

from collections.abc import Iterator
from functools import cached_property

from ...graph.comparisons import HOLDS
from ...names import UniqueNames, id_part, shorten
from ...plugin.conditions import RANDOM_PERCENT, Condition, Parameter, Question, percent_chance
from ...plugin.forms import AliasId, FormId
from ...sidecar import BUTTON_CHANCE
from ..form.conditions import Test, is_true
from ..form.variables import Var
from ..program.outline import Outline
from ..program.scope import plain_name
from .outside import ExternalFlags, bound_flag_name

_FLAG_READERS = {
    "GetGlobalValue": ("globalvariable", "getvalue"),
    "GetStage": ("quest", "getstage"),
    "GetStageDone": ("quest", "getstagedone"),
}
_VARIABLE_READERS = ("GetVMQuestVariable", "GetVMScriptVariable")
_LARGEST_COMPARAND = 1e38  # near the end of a 32-bit float's range
_CONDITIONAL = 1 << 1  # among a variable's user flags


class ButtonFlags:
    def __init__(self, outside: ExternalFlags) -> None:
        self.outside, self.program = outside, outside.program
        self._queries: dict[str, Var] = {}
        self._variables: dict[Question, Var | None] = {}
        self._drawn = UniqueNames()

    def start_menu(self) -> None:
        """Each of one menu's chances is drawn by itself, so each has its own flag."""
        self._drawn = UniqueNames()

    def test(self, condition: Condition) -> Test:
        op, value, question = condition.op, condition.value, condition.question
        is_drawn = condition.function == RANDOM_PERCENT  # anew for each condition
        if is_drawn or isinstance(value, FormId) or not abs(value) < _LARGEST_COMPARAND:  # NaN too
            return is_true(self._outcome(condition))
        var = self._variable(question)
        if var and var.type != "Bool":
            return Test(var, op, value)
        if var and HOLDS[op](0, value) != HOLDS[op](1, value):  # the game compares a bool as 0 or 1
            return Test(var, "eq", HOLDS[op](1, value))
        return Test(self._query(self._flag_name(question), "Float"), op, value)

    def _variable(self, question: Question) -> Var | None:
        """The flag that has the answer already, because scripts keep it there: a global's, or a quest's stage."""
        if question not in self._variables:
            self._variables[question] = self._bound_value(question) or self._script_variable(question)
        return self._variables[question]

    def _outcome(self, condition: Condition) -> Var:
        """A bool flag for whether the condition holds, where that is no comparison of a flag with a constant."""
        if (percent := percent_chance(condition)) is None:
            name = f"{self._flag_name(condition.question)}.{condition.op}.{self._name(condition.value)}"
            return self._query(name, "Bool")
        name = self._drawn.claim(f"{BUTTON_CHANCE}{percent}")
        var = self._queries.setdefault(name, Var("local", "", "Bool", name))
        self.outside.scope.chances[var] = percent
        return var

    def _bound_value(self, question: Question) -> Var | None:
        """The flag of a global or a stage, as the bindings name it for the scripts."""
        form = question.parameters[0] if question.parameters else None
        _, binding = self.program.bindings.get(_FLAG_READERS.get(question.function, ("", "")), ("", None))
        if not (binding and binding.reads and binding.type != "string" and isinstance(form, FormId)):
            return None
        names = [*map(self._name, question.parameters)]
        flag_name = bound_flag_name(binding, lambda at: names[0] if at == "object" else names[-1])
        return self.outside.game_value(flag_name, binding.type or "", self.program.records.globals.get(form))

    def _script_variable(self, question: Question) -> Var | None:
        """The flag of the variable that is asked for, if the script that has it was given.

        A script has one set of flags, so they cannot answer where buttons ask several objects that have it.
        """
        if question.function not in _VARIABLE_READERS or not (item := self._script(question)):
            return None
        key = _variable_key(question)
        rivals = (other for holder, other in self._asked.get(key, {}).items() if holder != _holder(question))
        return None if any(self._script(other) is item for other in rivals) else self.outside.variable_of(item, key)

    @cached_property
    def _asked(self) -> dict[str, dict[object, Question]]:
        """By variable and by what holds it, a question that some button of the mod has."""
        asked: dict[str, dict[object, Question]] = {}
        buttons = (button for message in self.program.records.messages.values() for button in message.buttons)
        for question in (
            c.question for button in buttons for c in button.conditions if c.function in _VARIABLE_READERS
        ):
            asked.setdefault(_variable_key(question), {})[_holder(question)] = question
        return asked

    def _script(self, question: Question) -> Outline | None:
        """The script in whose graphs the variable has its flag: the heir that writes it, or else its own."""
        key, found = _variable_key(question), []
        for lineage in self._lineages(question.parameters[0]):
            for at, item in enumerate(lineage):
                if (variable := item.variables.get(key)) and variable.type.lower() in ("bool", "int", "float"):
                    writer = next((heir for heir in lineage[:at] if key in heir.written), item)
                    found.append((bool(variable.user_flags & _CONDITIONAL), writer))
        # Several of an object's scripts may have one of that name, and the game looks at the conditional one.
        return max(found, key=lambda pair: pair[0])[1] if found else None

    def _lineages(self, holder: Parameter) -> Iterator[list[Outline]]:
        """Of the scripts on a quest or a reference. After Skyrim, GetVMScriptVariable names the script itself."""
        if isinstance(holder, str):
            yield self.program.lineage(holder)[0]
        elif isinstance(holder, FormId):
            owners = holder, self.program.records.bases.get(holder)
            for name, attachments in sorted(self.program.records.attachments.items()):
                if any(attachment.owner in owners for attachment in attachments):
                    yield self.program.lineage(name)[0]

    def _flag_name(self, question: Question) -> str:
        parameters = map(self._name, question.parameters)
        return ".".join(["button", *self._subject(question), question.function.lower(), *parameters])

    def _subject(self, question: Question) -> list[str]:
        """No record's name has an `@`, so the target is never taken for a reference that is called Target."""
        named = [self._name(question.reference)] if question.reference else []
        if not question.run_on or (named and question.run_on in ("reference", "alias")):
            return named
        return ["-".join([f"@{question.run_on.replace(' ', '-')}", *named])]

    def _name(self, parameter: Parameter) -> str:
        if isinstance(parameter, AliasId):
            return self._alias_name(parameter)
        return self.program.form_name(parameter) or plain_name(str(parameter))

    def _alias_name(self, alias: AliasId) -> str:
        if alias.quest is None:
            return f"@alias-{alias.alias}"
        names = {number: name.lower() for number, name in self.program.records.alias_names.get(alias.quest, {}).items()}
        name = names.get(alias.alias, "")
        is_clear = name and not name.isdigit() and [*names.values()].count(name) == 1
        return f"{self._name(alias.quest)}@{id_part(name) if is_clear else alias.alias}"

    def _query(self, flag_name: str, type_name: str) -> Var:
        return self._queries.setdefault(flag_name, Var("query", "", type_name, shorten(flag_name)))


def _variable_key(question: Question) -> str:
    return str(question.parameters[1]).lower()


def _holder(question: Question) -> object:
    """Equal for two questions of one object."""
    first = question.parameters[0]
    if not isinstance(first, str):
        return first
    return question.reference if question.run_on == "reference" else (question.run_on, question.reference)
