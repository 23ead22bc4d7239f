"""A mod's own scripts: the host, which shows its messages, and the one that starts it from a book or holotape.

They find records with `GetFormFromFile`. Properties would be frozen in saves, and a script has room for few.
"""

from ...bytecode import opcodes as ops
from ...bytecode.games import SKYRIM
from ...bytecode.script import GLOBAL, Function, Script, ScriptObject, State, TypedName
from ...bytecode.values import FALSE, TRUE, Value, literal, name
from ..builders import call_own, constant_function, find_form, function, player, script_of, truth
from ..code import Code, Label
from ..story.host import Host
from ..story.script import PLAY
from .model import FIRST_BUTTON, FRAGMENT, ITEM, PLAYS, QUEST, StoryMod
from .texts import MAX_NUMBERS

SAY, SHOW, OFFER, WAIT, LAUNCH = "Say", "Show", "Offer", "Wait", "Launch"  # a quest has a Start
ANY_EDITION = 0
MISSING, STALE = -1, -2  # what Show returns if it shows nothing

_GIVE = "GiveItem"
_OPENING_CHECK = 10.0  # seconds
_ADMIT, _EDITION, _COMPLAIN = "Admit", "Edition", "Complain"
_MOMENT = 0.1  # seconds; the clock stands still in menus, so this waits for the book or Pip-Boy to close


class ModHost(Host):
    def __init__(self, mod: StoryMod) -> None:
        self.mod = mod

    def script_name(self, namespace: str) -> str:
        """Two mods may each have a second namespace such as `common`."""
        main = self.mod.namespace
        return super().script_name(main if namespace == main else f"{main}__{namespace}")

    def admit(self, code: Code, refused: Label) -> None:
        code.call(self.mod.host, _ADMIT, dest=code.temp("Bool"))
        code.jump_if(code.temp("Bool"), False, refused)

    def report(self, code: Code, fault: str, message: str) -> None:
        code.call("Debug", "MessageBox", f"The story has stopped ({fault}): {message}".replace("<", "‹"))

    def functions(self) -> list[Function]:
        return []

    def scripts(self, edition: int, main_script: str, main_graph: str) -> list[Script]:
        mod, doc = self.mod, f"Shows the story {self.mod.namespace} in message boxes."
        functions = [*self._giving(), self._launch(main_script, main_graph), self._admit(), self._complain()]
        functions += [self._say(), self._show(), self._offer(), self._wait()]
        functions.append(constant_function(_EDITION, "Int", edition, "Changes whenever the story does.", GLOBAL))
        host = ScriptObject(mod.host, "Quest", states=[State("", functions)], doc=doc)
        return [script_of(item, mod.game, mod.plugin) for item in (host, self._starter())]

    def _find(self, code: Code, form: int | Value, type_name: str) -> Value:
        form_id = literal(form) if isinstance(form, int) else form
        return find_form(code, form_id, literal(self.mod.plugin), type_name, code.local(type_name, "record"))

    def _found(self, code: Code, form: int, type_name: str, failure: Value) -> Value:
        """Or else the function says that the plugin is missing, and returns `failure`."""
        code.jump_if(truth(code, record := self._find(code, form, type_name)), True, found := Label())
        code.call(self.mod.host, _COMPLAIN)
        code.emit(ops.RETURN, failure)
        code.place(found)
        return record

    def _complain(self) -> Function:
        code, cause = Code(), f"{self.mod.plugin} is missing, renamed, or not the one that came with these scripts"
        self.report(code, "MOD_PLUGIN", cause)
        return function(_COMPLAIN, code, flags=GLOBAL)

    def _giving(self) -> list[Function]:
        """A new game's opening empties the inventory, so the item is looked for again when the player can fight."""
        give, first, later, held, waiting = Code(), Code(), Code(), Label(), Label()
        item = self._found(give, ITEM, "Form", literal(None))
        give.emit(ops.CALLMETHOD, name("GetItemCount"), player(give), give.temp("Int"), item)
        give.compare(ops.CMP_GT, give.temp("Int"), literal(0), True, held)
        give.emit(ops.CALLMETHOD, name("AddItem"), player(give), give.temp("None"), item, literal(1), FALSE)
        give.place(held)
        first.call(self.mod.host, _GIVE)
        self._set_timer(first)
        later.call("Game", "IsFightingControlsEnabled", dest=later.temp("Bool"))
        later.jump_if(later.temp("Bool"), False, waiting)
        later.call(self.mod.host, _GIVE)
        later.emit(ops.RETURN, literal(None))
        later.place(waiting)
        self._set_timer(later)
        event, params = ("OnUpdate", []) if self.mod.game is SKYRIM else ("OnTimer", [TypedName("aiTimerID", "Int")])
        doc = "Gives the player what starts the story, if they lack it."
        return [
            function(_GIVE, give, doc=doc, flags=GLOBAL),
            function("OnInit", first),
            function(event, later, params=params),
        ]

    def _set_timer(self, code: Code) -> None:
        called, rest = ("RegisterForSingleUpdate", []) if self.mod.game is SKYRIM else ("StartTimer", [literal(0)])
        call_own(code, called, code.temp("None"), literal(_OPENING_CHECK), *rest)

    def _starter(self) -> ScriptObject:
        code = Code()
        code.call(self.mod.host, LAUNCH)
        if self.mod.game is SKYRIM:
            parent, event = "ObjectReference", function("OnRead", code)
        else:
            parent, event = "Terminal", function(FRAGMENT, code, params=[TypedName("akTerminalRef", "ObjectReference")])
        return ScriptObject(self.mod.starter, parent, states=[State("", [event])])

    def _launch(self, script: str, graph: str) -> Function:
        code, done = Code(), Label()
        self.admit(code, done)
        code.call(self.mod.host, WAIT, literal(_MOMENT), dest=code.temp("Bool"))
        code.jump_if(code.temp("Bool"), False, done)
        code.emit(ops.CAST, code.temp(script), self._find(code, QUEST, "Quest"))
        code.emit(ops.CALLMETHOD, name(PLAY), code.temp(script), code.temp("None"), literal(graph))
        code.place(done)
        return function(LAUNCH, code, doc="Plays the story, once the menus have closed.", flags=GLOBAL)

    def _admit(self) -> Function:
        code = Code()
        plays, count = self._found(code, PLAYS, "GlobalVariable", FALSE), code.temp("Float")
        code.emit(ops.CALLMETHOD, name("GetValue"), plays, count)
        code.emit(ops.FADD, count, count, literal(1.0))
        code.emit(ops.CALLMETHOD, name("SetValue"), plays, code.temp("None"), count)
        code.emit(ops.RETURN, TRUE)
        return function(_ADMIT, code, "Bool", doc="Counts a new play.", flags=GLOBAL)

    def _wait(self) -> Function:
        """A flag that said a play was running would stay set for good if the game dropped that play."""
        code, seconds = Code(), TypedName("seconds", "Float")
        plays, before = self._find(code, PLAYS, "GlobalVariable"), code.local("Float", "before")
        code.emit(ops.CALLMETHOD, name("GetValue"), plays, before)
        code.call("Utility", "Wait", name(seconds.name))
        code.emit(ops.CALLMETHOD, name("GetValue"), plays, code.temp("Float"))
        code.emit(ops.CMP_EQ, code.temp("Bool"), before, code.temp("Float"))
        code.emit(ops.RETURN, code.temp("Bool"))
        return function(WAIT, code, "Bool", [seconds], "False if a newer play has taken this one's place.", GLOBAL)

    def _offer(self) -> Function:
        code, params = Code(), [TypedName("button", "Int"), TypedName("isShown", "Bool")]
        code.emit(ops.IADD, code.temp("Int"), name("button"), literal(FIRST_BUTTON))
        setting = self._find(code, code.temp("Int"), "GlobalVariable")
        code.emit(ops.CAST, code.temp("Float"), name("isShown"))
        code.emit(ops.CALLMETHOD, name("SetValue"), setting, code.temp("None"), code.temp("Float"))
        return function(
            OFFER, code, params=params, doc="Sets the global that a button's condition tests.", flags=GLOBAL
        )

    def _say(self) -> Function:
        code, zeros = Code(), [literal(0.0)] * MAX_NUMBERS
        code.call(self.mod.host, SHOW, name("formId"), literal(ANY_EDITION), *zeros, dest=code.temp("Int"))
        return function(SAY, code, params=[TypedName("formId", "Int")], flags=GLOBAL)

    def _show(self) -> Function:
        """A line that an update has removed is passed over. A menu's buttons may have moved, so it is not shown."""
        code, show, current = Code(), Label(), Label()
        numbers = [TypedName(f"number{at + 1}", "Float") for at in range(MAX_NUMBERS)]
        box = self._find(code, name("formId"), "Message")
        code.compare(ops.CMP_EQ, name("madeFor"), literal(ANY_EDITION), True, show)
        code.call(self.mod.host, _EDITION, dest=code.temp("Int"))
        code.compare(ops.CMP_EQ, name("madeFor"), code.temp("Int"), True, current)
        code.emit(ops.RETURN, literal(STALE))
        code.place(current)
        code.jump_if(truth(code, box), True, show)
        code.call(self.mod.host, _COMPLAIN)
        code.place(show)
        code.jump_if(truth(code, box), True, found := Label())
        code.emit(ops.RETURN, literal(MISSING))
        code.place(found)
        code.emit(ops.CALLMETHOD, name("Show"), box, code.temp("Int"), *(name(each.name) for each in numbers))
        code.emit(ops.RETURN, code.temp("Int"))
        params = [TypedName("formId", "Int"), TypedName("madeFor", "Int"), *numbers]
        return function(SHOW, code, "Int", params, "Returns the position of the button that was pressed.", GLOBAL)
