"""Papyrus's functions on quests and scenes."""

from functools import cached_property

from ....plugin.content.fields import Fields
from ....plugin.forms import AliasId, FormId
from ...form.blocks import first_of
from ...form.logic import all_of, any_of, compare, negate
from ...form.statements import Arm, Block, Set
from ...form.terms import Condition, is_off, is_on
from ...scripts.calls import ExternalCall
from ...scripts.frame import Branch, Frame
from ...scripts.values import Value
from ..quests import Quests
from ..state import DONE, FAILED, OPEN

CHOSEN = "the game decides which record this is, so it is left out"
_SETTING = ("setstage", "setcurrentstageid", "setstagenowait")
_OBJECTIVES = {"setobjectivedisplayed": OPEN, "setobjectivecompleted": DONE, "setobjectivefailed": FAILED}
_CHANGING = (*_SETTING, *_OBJECTIVES, "start", "stop", "completequest")


class QuestCalls:
    def __init__(self, quests: Quests) -> None:
        self.quests, self.state, self.mod, self.operators = quests, quests.state, quests.mod, quests.rules.operators

    def of_scene(self, frame: Frame, call: ExternalCall) -> Value:
        scene = call.target
        if not isinstance(scene, FormId):
            return frame.gap(CHOSEN) if call.name in ("start", "forcestart") else NotImplemented
        if call.name in ("start", "forcestart"):
            return frame.emit(*self.state.start_scene(scene, frame.within, frame.source))
        if call.name == "stop":
            return frame.emit(Set(self.state.playing(scene), False, frame.source))
        if call.name == "getowningquest":
            return self.mod.quest_of(scene) or NotImplemented
        return {"isplaying": is_on(self.state.playing(scene)), "isactioncomplete": True}.get(call.name, NotImplemented)

    def of_quest(self, frame: Frame, call: ExternalCall) -> Value:
        quest, name, args, state = call.target, call.name, call.args, self.state
        if not isinstance(quest, FormId):
            if name in _CHANGING:
                frame.gap(CHOSEN)
            return True if name in _CHANGING else NotImplemented
        if name in _CHANGING and not state.is_adapted(quest):
            frame.effect()
        if args and (
            name in (*_SETTING, *_OBJECTIVES, "getstagedone", "isstagedone") or name.startswith("isobjective")
        ):
            return self._by_number(frame, call)
        match name:
            case "getstage" | "getcurrentstageid":
                state.stages_asked.setdefault(quest, set())
                return state.stage(quest)
            case "isrunning" | "isactive" | "isstopped":
                return (is_off if name == "isstopped" else is_on)(state.running(quest))
            case "isstarting" | "isstopping":
                return False
            case "iscompleted":
                return is_on(state.outcome(quest, "completed"))
            case "getalias" if type(args[0]) is int:
                return AliasId(quest, args[0])
            case "modobjectiveglobal" if len(args) == 7 and isinstance(args[1], FormId):
                return self._count_up(frame, quest, *args)
            case "start":
                frame.emit(*self.quests.start(quest, frame.within))
            case "stop":
                frame.emit(*self.quests.stop(quest))
                frame.within = None if frame.within == quest else frame.within
            case "reset" if state.is_adapted(quest):
                frame.emit(*self.quests.reset(quest))
            case "completequest":
                frame.emit(*self.quests.conclude(quest, "completed"))
            case "completeallobjectives" | "failallobjectives":
                frame.emit(*self.quests.close_objectives(quest, DONE if name[0] == "c" else FAILED))
            case "updatecurrentinstanceglobal":
                pass
            case _:
                return NotImplemented
        return True

    def _by_number(self, frame: Frame, call: ExternalCall) -> Value:
        """Of a stage or an objective. A number that is known only in play is tested against each that the quest has."""
        number, record = call.args[0], self.mod.quest(call.target)
        if type(number) is int:
            return self._with_number(frame, call, number)
        if record is None:
            frame.gap("this number is known only in play, and the quest is not here to say what it can be")
            return False
        ways = [
            Branch(self.operators.compare("eq", number, own), lambda n=own: self._with_number(frame, call, n))  # type: ignore[misc]
            for own in (record.objectives if "objective" in call.name else record.stages)
        ]
        return frame.branch([*ways, Branch(True, lambda: False)], call.type)

    def _with_number(self, frame: Frame, call: ExternalCall, number: int) -> Value:
        quest, name, (_, *rest) = call.target, call.name, call.args
        if name in _SETTING:
            frame.emit(*self.quests.set_stage(quest, number, frame.within))
            return number in getattr(self.quests.record(quest), "stages", [number])
        if "objective" not in name:
            self.state.stages_asked.setdefault(quest, set()).add(number)
            return is_on(self.state.stage_done(quest, number))
        flag = self.state.objective(quest, number)
        if name not in _OBJECTIVES:
            return (
                compare("ne", flag, "")
                if "displayed" in name
                else compare("eq", flag, FAILED if "failed" in name else DONE)
            )
        is_so, outcome = self.operators.truth(rest[0] if rest else True), _OBJECTIVES[name]
        done: Block = self.quests.change_objective(quest, number, outcome, True)
        if outcome == OPEN:
            done = self.quests.show_objective(quest, number, rest[1:] == [True])
        undone = self.quests.change_objective(quest, number, outcome, False)
        return frame.emit(*first_of([Arm(is_so, done), Arm(True, undone)]))

    def _count_up(self, frame: Frame, quest: FormId, amount: Value, counter: FormId, *rest: Value) -> Condition:
        objective, target, is_up, completes, shows_again = rest
        flag, test = self.state.global_variable(counter), self.operators.compare
        frame.emit(*frame.store(flag, self.operators.calculate("+", flag, amount, "float")))
        if type(objective) is not int or objective < 0:
            return False
        is_up = self.operators.truth(is_up)
        is_met = any_of(all_of(is_up, test("ge", flag, target)), all_of(negate(is_up), test("le", flag, target)))
        is_met = all_of(test("gt", target, -1), is_met)
        closed = self.quests.change_objective(quest, objective, FAILED if completes is False else DONE, True)
        shown = self.quests.show_objective(quest, objective, True) if shows_again is not False else ()
        frame.emit(*first_of([Arm(is_met, closed), Arm(True, shown)]))
        return is_met

    def story_event(self, frame: Frame, call: ExternalCall) -> Value:
        """The story manager starts the first quest that waits for the keyword, and is not running."""
        if not (quests := self._by_keyword.get(call.target)):
            return NotImplemented
        arms = []
        for quest in filter(None, map(self.quests.record, quests)):
            told = self.quests.notify(quest, ("onstoryscript",), call.target, *call.args)
            arms.append(Arm(is_off(self.state.running(quest.form)), (*self.quests.start(quest.form), *told)))
        frame.emit(*first_of(arms))
        return True

    @cached_property
    def _by_keyword(self) -> dict[Value, list[FormId]]:
        found: dict[Value, list[FormId]] = {}
        for node in self.mod.own(b"SMQN"):
            keywords = [
                key for own in (node, self.mod.link(node, b"PNAM")) for key in self.mod.read(own, _keywords) or ()
            ]
            for keyword in keywords:
                found.setdefault(keyword, []).extend(self.mod.links(node, b"NNAM"))
        return found


def _keywords(fields: Fields) -> list[Value]:
    return [own.parameters[1] for own in fields.conditions(None) if own.function == "GetEventData"]
