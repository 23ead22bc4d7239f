"""Papyrus's functions on aliases, references and actors."""

from ....plugin.forms import AliasId, FormId
from ...form.blocks import when
from ...form.logic import compare, negate
from ...form.statements import Set
from ...form.terms import is_off
from ...scripts.calls import ExternalCall
from ...scripts.frame import Branch, Frame
from ...scripts.values import AliasFill, Unknown, Value, owner_of
from ..events.dispatch import Events
from ..events.kinds import ACTIVATION, DEATH
from ..state import NO_RANK

_CONTENTS = ("getreference", "getref", "getactorreference", "getactorref", "getlocation")
_FILLING = ("forcerefto", "forcerefifempty", "forcelocationto", "clear", "trytoclear")
# The condition function that asks the same, and how many arguments it takes.
_QUESTIONS = {
    "isdead": "GetDead",
    "isdisabled": "GetDisabled",
    "getgoldamount": "GetGold",
    "issneaking": "IsSneaking",
    "isplayerteammate": "GetPlayerTeammate",
    "islocked": "GetLocked",
    "isininterior": "IsInInterior",
    "getlevel": "GetLevel",
    "isincombat": "IsInCombat",
    "is3dloaded": "HasLoaded3D",
}
_QUESTIONS_OF_ONE = {
    "getitemcount": "GetItemCount",
    "isinfaction": "GetInFaction",
    "getfactionrank": "GetFactionRank",
    "hasperk": "HasPerk",
    "hasspell": "HasSpell",
    "haskeyword": "HasKeyword",
    "isinlocation": "GetInCurrentLoc",
    "getrelationshiprank": "GetRelationshipRank",
    "isequipped": "GetEquipped",
    "getdistance": "GetDistance",
    **dict.fromkeys(("getav", "getactorvalue", "getvalue"), "GetActorValue"),
}
# The question whose answer each changes, and its new answer; None where that is the call's last argument.
_CHANGES: dict[str, tuple[str, bool | None]] = {
    "addperk": ("HasPerk", True),
    "removeperk": ("HasPerk", False),
    "addspell": ("HasSpell", True),
    "removespell": ("HasSpell", False),
    "addkeyword": ("HasKeyword", True),
    "removekeyword": ("HasKeyword", False),
    **dict.fromkeys(("setav", "setactorvalue", "forceav", "forceactorvalue", "setvalue"), ("GetActorValue", None)),
    "setrelationshiprank": ("GetRelationshipRank", None),
}
_SWITCHES = {"setplayerteammate": "GetPlayerTeammate", "lock": "GetLocked"}


class ObjectCalls:
    def __init__(self, events: Events) -> None:
        self.events, self.rules, self.state, self.mod = events, events.rules, events.state, events.mod
        self.questions, self.operators, self.player = self.rules.questions, self.rules.operators, events.names.player

    def call(self, frame: Frame, call: ExternalCall) -> Value:
        if isinstance(call.target, AliasId):
            return self._of_alias(frame, call, call.target)
        if not isinstance(call.target, FormId | AliasFill):
            return NotImplemented
        who, args = self.state.actor(call.target), [*map(owner_of, call.args)]
        answer = self._ask(call.name, who, args)
        return self._change(frame, call.name, who, args) if answer is NotImplemented else answer

    def _of_alias(self, frame: Frame, call: ExternalCall, alias: AliasId) -> Value:
        held = self.state.reference(alias)
        if call.name in _CONTENTS:
            return held
        if call.name in _FILLING:
            is_empty = negate(self.operators.truth(held)) if call.name == "forcerefifempty" else True
            slot = self.state.alias_slot(alias)
            frame.emit(*when(is_empty, *self.rules.slots.write(slot, owner_of(call.args[0]) if call.args else None)))
            return True
        if not call.name.startswith("tryto"):
            return NotImplemented
        inner = call._replace(name=call.name.removeprefix("tryto"))

        def attempt(thing: Value) -> None:
            if thing is not None and self.call(frame, inner._replace(target=owner_of(thing))) is NotImplemented:
                frame.effect()

        frame.each(held, attempt, "none")
        return self.operators.truth(held)

    def _ask(self, name: str, who: Value, args: list[Value]) -> Value:
        if name in _QUESTIONS or name == "isenabled":
            answer = self.questions.ask(_QUESTIONS.get(name, "GetDisabled"), who)
            return negate(answer) if name == "isenabled" else answer
        if name in _QUESTIONS_OF_ONE and args and isinstance(args[0], FormId | AliasFill | str):
            return self.questions.ask(_QUESTIONS_OF_ONE[name], who, args[0])
        match name:
            case "getbaseobject" | "getactorbase" | "getleveledactorbase":
                return self.state.base(who)
            case "getsex":
                return self.operators.cast(self.questions.ask("GetIsSex", who, 1), "int")
            case "getname" | "getdisplayname":
                return self.events.names.title(who)
            case "getlinkedref" if self.mod.is_own(who) and (fields := self.mod.fields(who)):
                # The keyword comes first, and old records have none.
                keyword = args[0] if args else None
                links = [data for data in fields.each(b"XLKR") if len(data) in (4, 8)]
                keyed = {fields.record.link(d) if d[4:] and any(d[:4]) else None: d[-4:] for d in links}
                return fields.record.link(keyed[keyword]) if keyword in keyed else NotImplemented
        return NotImplemented

    def _change(self, frame: Frame, name: str, who: Value, args: list[Value]) -> Value:
        state, source = self.state, frame.source
        if name in ("enable", "disable", "enablenowait", "disablenowait", "delete", "deletewhenable"):
            # A base object stands for all its copies, of which there may be more.
            is_one = type(who) is AliasFill or self.mod.base(who) or self.mod.type_of(who) in (b"", b"NPC_")
            is_copy = self.events.stand_in(state.base(who)) == who and name.startswith("delete")
            return (
                frame.emit(Set(state.disabled(who), not name.startswith("enable"), source))
                if is_one and not is_copy
                else NotImplemented
            )
        if name in ("kill", "killsilent", "killessential") and who != self.player:
            return frame.branch(
                [Branch(is_off(state.dead(who)), lambda: self._kill(frame, who)), Branch(True, lambda: None)]
            )
        if name == "resurrect":
            return frame.emit(Set(state.dead(who), False, source))
        if name in _SWITCHES and args:
            return frame.emit(*frame.store(self.questions.answer(_SWITCHES[name], who), args[0], source))
        if not args or args[0] is None or type(args[0]) is Unknown:
            return NotImplemented
        match name:
            case "additem" | "removeitem" if args[1:]:
                return self._move(frame, who, name == "additem", args)
            case "addtofaction":
                rank = state.rank(who, args[0])
                frame.effect()
                return frame.emit(*when(compare("le", rank, NO_RANK), Set(rank, 0)))
            case "removefromfaction" | "setfactionrank":
                return frame.emit(*frame.store(state.rank(who, args[0]), args[1] if args[1:] else NO_RANK, source))
            case "activate":
                frame.effect()
                if not (args[1:] and args[1] is True):  # which asks for the game's own handling alone
                    self.events.send(frame, who, ACTIVATION, args[:1])
                return True
            case "placeatme" | "placeactoratme":
                frame.effect()
                return self.events.stand_in(args[0])
            case "modav" | "modactorvalue" | "modvalue" if args[1:]:
                flag = self.questions.answer("GetActorValue", who, args[0])
                return frame.emit(*frame.store(flag, self.operators.calculate("+", flag, args[1], "float"), source))
        if name in _CHANGES and (args[1:] or _CHANGES[name][1] is not None):
            question, answer = _CHANGES[name]
            flag = self.questions.answer(question, who, args[0])
            frame.emit(*frame.store(flag, args[1] if answer is None else answer, source))
            return True
        return NotImplemented

    def _kill(self, frame: Frame, who: Value) -> None:
        frame.emit(Set(self.state.dead(who), True, frame.source))
        self.events.send(frame, who, DEATH, [None])

    def _move(self, frame: Frame, holder: Value, is_gain: bool, args: list[Value]) -> None:
        item, number, other = args[0], args[1], args[3] if args[3:] and not is_gain else None
        for one, sign in ((holder, "+" if is_gain else "-"), (other, "+")):
            if isinstance(one, FormId | AliasFill):
                count = self.state.count(self.state.actor(one), item)
                frame.emit(*frame.store(count, self.operators.calculate(sign, count, number, "int"), frame.source))
                if sign == "+" and one == self.player:
                    self.events.receive(frame, item, None if is_gain else holder)
