"""What conditions and scripts ask the game. Both come to the same flags."""

import re
from collections.abc import Callable, Iterable

from ...bytecode.games import SKYRIM
from ...bytecode.script import property_name
from ...plugin.conditions import RANDOM_PERCENT, clauses_of
from ...plugin.conditions import Condition as Ctda
from ...plugin.forms import AliasId, FormId
from ..form.draft import dotted
from ..form.logic import all_of, any_of, compare, negate
from ..form.statements import Roll
from ..form.terms import Condition, Flag, Kind, is_on, read
from ..scripts.values import SCALARS, OneOf, Slot, Unknown, Value, cases_of, owner_of
from .state import NO_RANK, State

_IS_YES_OR_NO = re.compile(
    r"(?:Get)?(?:PC)?(?:Is|In|Has|Can|Would|Should|Does|Exists)(?![a-z])|.*Has[A-Z]\w*(?<!Count)$"
)
_YES_OR_NO = ("GetPlayerTeammate", "GetLocked", "GetTalkedToPC", "GetEquipped", "GetDetected", "GetLocationCleared")
IDENTITIES = ("GetIsID", "GetIsReference", "GetIsAliasRef")
# Skyrim's conditions give an actor value by number, and its scripts by name.
_FIRST_VALUES = """Aggression Confidence Energy Morality Mood Assistance OneHanded TwoHanded Marksman Block Smithing
    HeavyArmor LightArmor Pickpocket Lockpicking Sneak Alchemy Speechcraft Alteration Conjuration Destruction Illusion
    Restoration Enchanting Health Magicka Stamina"""
_ACTOR_VALUES = dict(enumerate(_FIRST_VALUES.split())) | {67 + n: f"Variable{n:02}" for n in range(1, 11)}
_ACTOR_VALUES[95] = "WaitingForPlayer"
_MAX_APART = 4  # speakers who each have flags of their own for one line's conditions
_FEMALE = 1


def over(value: Value, test: Callable[[Value], Condition]) -> Condition:
    """Whether the test holds of whichever object it is."""
    results = [(condition, test(own)) for condition, own in cases_of(value)]
    if all(result == results[0][1] for _, result in results):
        return results[0][1]
    if sum(result is not False for _, result in results) <= sum(result is not True for _, result in results):
        return any_of(*(all_of(condition, result) for condition, result in results))
    return all_of(*(any_of(negate(condition), result) for condition, result in results))


class Questions:
    def __init__(self, state: State) -> None:
        self.state, self.mod, self.names, self.slots = state, state.mod, state.names, state.slots
        self.operators = state.slots.operators

    def condition(
        self, conditions: Iterable[Ctda], subject: Value = None, rolls: list[Roll] | None = None
    ) -> Condition:
        """`rolls` gains those that must come first. Without it, whatever is left to chance holds."""
        who = self.names.player if subject is None else subject
        return all_of(*(any_of(*(self._test(own, who, rolls) for own in clause)) for clause in clauses_of(conditions)))

    def _test(self, condition: Ctda, subject: Value, rolls: list[Roll] | None) -> Condition:
        wanted = condition.value
        value: Value = self.operators.cast(wanted, "float") if not isinstance(wanted, FormId) else None
        if isinstance(wanted, FormId):
            # One whose record is not here is mostly a constant, of a value that is not known.
            is_known = self.mod.global_variable(wanted) or condition.function == RANDOM_PERCENT
            value = self.state.global_variable(wanted) if is_known else Unknown((self.names.id(wanted),), "float")
        if condition.function == RANDOM_PERCENT:
            if rolls is None:
                return True
            flag = Flag(dotted("chance"), 0, Kind.LOCAL)
            rolls.append(Roll(flag, 0, 99))
            return compare(condition.op, flag, value)
        if condition.function in ("GetStage", "GetStageDone"):
            self.state.stages_asked.setdefault(condition.parameters[0], set()).add((*condition.parameters, value)[1])
        who = {"": subject, "target": self.names.player}.get(condition.run_on)
        if who is None:
            is_named = condition.run_on in ("reference", "alias") and condition.reference
            who = self.state.reference(condition.reference) if is_named else Unknown((condition.run_on,))
        if len(cases_of(who)) > _MAX_APART and condition.function not in (*IDENTITIES, "GetIsVoiceType"):
            who = Unknown(("speaker",))

        def test(one: Value) -> Condition:
            answer = self.ask(condition.function, one, *condition.parameters)
            op = "eq" if condition.op == "ne" else condition.op
            holds = self.operators.compare(op, self.operators.cast(answer, "float"), value)
            return negate(holds) if condition.op == "ne" else holds

        return over(who, test)

    def ask(self, function: str, who: Value, *args: Value) -> Value:
        """`function` is a condition's. `who` is no OneOf."""
        state, first = self.state, args[0] if args else None
        if isinstance(first, FormId) and (answer := self._of_record(function, first, *args[1:])) is not None:
            return answer
        if who is None:  # an alias that is empty
            return 0
        who = state.actor(who)
        if function in IDENTITIES:
            return over(state.reference(first), lambda other: self._is(who, state.actor(other)))
        match function:
            case "GetDead":
                return is_on(state.dead(who))
            case "GetDisabled":
                return state.is_disabled(who)
            case "GetItemCount" | "GetGold":
                return self._count(who, state.reference(first) if args else self.names.money)
            case "GetFactionRank":
                return state.rank(who, first)
            case "GetInFaction" | "GetPCInFaction":
                return compare("gt", state.rank(self.names.player if "PC" in function else who, first), NO_RANK)
            case "IsInDialogueWithPlayer" | "IsSceneActionComplete":
                return True
            case "IsTalking":
                return False
            case "GetVMScriptVariable" if self.mod.game is not SKYRIM:
                return self._variable(who, str(args[1]))
        if (known := self._trait(function, who, first)) is not None:
            return known
        return read(self.answer(function, who, *args))

    def answer(self, function: str, who: Value, *args: Value) -> Flag:
        """The flag for a question that only the game can answer."""
        if function.startswith("GetPCIs"):
            function, who = function.replace("PC", ""), self.names.player
        if function.endswith("ActorValue") and type(args[0]) is int:
            args = (_ACTOR_VALUES.get(args[0], args[0]),)
        if function == "GetIsSex":
            function, args = "GetIsFemale" if args[0] == _FEMALE else "GetIsMale", ()
        is_bool = _IS_YES_OR_NO.match(function) or function in _YES_OR_NO
        about = (self.names.id(arg) for arg in args if arg is not None and arg != 0)
        words = self.names.id(who), function.removeprefix("Get"), *about
        return self.operators.answer(Unknown(words, "bool" if is_bool else "float"))

    def _of_record(self, function: str, form: FormId, *args: Value) -> Value:
        state = self.state
        match function:
            case "GetGlobalValue":
                flag = state.global_variable(form)
                flag.kind = Kind.SHARED if flag.kind is Kind.OWN else flag.kind  # even one for debugging hides words
                return flag
            case "GetStage":
                return state.stage(form)
            case "GetStageDone" if type(args[0]) is int:
                return is_on(state.stage_done(form, args[0]))
            case "GetQuestRunning":
                return is_on(state.running(form))
            case "GetQuestCompleted":
                return is_on(state.outcome(form, "completed"))
            case "IsScenePlaying":
                return is_on(state.playing(form))
            case "GetDeadCount" if state.actor(form) != form:
                return is_on(state.dead(state.actor(form)))
            case "GetVMQuestVariable" | "GetVMScriptVariable":
                return self._variable(form, str(args[0]))
        return None

    def _is(self, who: Value, other: Value) -> bool:
        return other is not None and other in (who, self.state.base(who))

    def _count(self, holder: Value, item: Value) -> Value:
        if type(item) is OneOf:
            return OneOf(tuple((condition, self._count(holder, own)) for condition, own in item.cases))
        return 0 if item is None else self.state.count(holder, item)

    def _trait(self, function: str, who: Value, value: Value) -> Value:
        """What an actor's own record says."""
        if function == "GetIsSex" and value != _FEMALE:
            return negate(self.operators.truth(self.ask(function, who, _FEMALE)))
        if function == "IsInList" and self.mod.is_own(value) and isinstance(who, FormId):
            return not {who, self.state.base(who)}.isdisjoint(self.mod.links(value, b"LNAM"))
        base = self.state.base(who)
        fields = self.mod.fields(base) if self.mod.type_of(base) == b"NPC_" and who != self.names.player else None
        if function == "GetIsVoiceType" and fields is None:
            return who == value or (None if type(who) is not Unknown and self.mod.type_of(who) != b"VTYP" else False)
        if fields is None or function not in ("GetIsSex", "GetIsRace", "GetIsVoiceType"):
            return None
        if function == "GetIsSex":
            return bool(fields.number(b"ACBS") & _FEMALE)
        own = self.mod.link(base, b"RNAM" if function == "GetIsRace" else b"VTCK")
        return own and (own == value or own in self.mod.links(value, b"LNAM"))

    def _variable(self, owner: Value, name: str) -> Value:
        owner, key = owner_of(owner), name.lower()
        instances = self.slots.program.instances(owner) if isinstance(owner, FormId | AliasId) else []
        for instance in instances:
            if slot := self.slots.member(instance, key):
                value = self.slots.read(slot)
                if slot.type in SCALARS and value is not slot.start:
                    self.slots.flag(slot).kind = Kind.SHARED
                return value if slot.type in SCALARS else self.operators.truth(value)
        # Its script was not given, so anything may change it.
        name = property_name(name)
        start = next((each.properties[name.lower()] for each in instances if name.lower() in each.properties), 0)
        start = self.operators.cast(start, "float") if isinstance(start, int | float) else 0
        flag = self.slots.flag(Slot((owner, key), dotted(self.names.id(owner), name), "float", start))
        flag.kind = Kind.WORLD
        return flag
