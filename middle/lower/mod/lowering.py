"""A story's code for a mod.

Its texts are in the plugin, which an update replaces, so old code must not go on showing them. Wherever the play has
waited, the code returns an address that the lock file keeps for that statement.
"""

from collections import Counter
from typing import Any, NamedTuple

from ...bytecode import opcodes as ops
from ...bytecode.script import Script
from ...bytecode.values import FALSE, TRUE, Value, literal
from ...diagnostics import Diagnostic, JsonPath, Place, warning
from ...graph import core, ir
from ...graph.ir import Document, Edge, Json, is_always_open
from ...lock.model import FIRST_MESSAGE, LAST_LIGHT_FORM, Stop
from ...lock.numbers import FormIds
from ...lock.pins import LockUpdate
from ...rich.link import Linked
from ..code import Label
from ..flow import can_be_disabled
from ..shape import shape_script
from ..story.lowering import Forms, StoryLowering
from .boxes import Boxes
from .choices import ChoiceEmitter, Local, Offered
from .host import WAIT, ModHost
from .menus import MenuOption, Menus
from .model import StoryMod
from .texts import Pieces, Texts, pieces


class CompiledMod(NamedTuple):
    story_scripts: list[Script]
    own_scripts: list[Script]
    warnings: list[Diagnostic]


class _Tally:
    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.first: Place | None = None

    def add(self, what: str, document: Document, path: JsonPath) -> None:
        self.counts[what] += 1
        self.first = self.first or document.place(*path)

    def __str__(self) -> str:
        return ", ".join(f"{what} ({count:,})" for what, count in self.counts.most_common())


def lower_mod(story: Linked, mod: StoryMod, pins: LockUpdate, forms: Forms) -> CompiledMod:
    """Fills in `mod`, and the lock of `pins`."""
    lowering = _ModLowering(story, mod, pins, forms)
    scripts = lowering.run()
    main = lowering.state.scripts[ir.namespace_of(lowering.main)]
    own = lowering.mod_host.scripts(lowering.edition, main.name, lowering.main)
    for script in (*scripts, *own):
        shape_script(script)
    mod.quest_scripts, mod.was_full = [mod.host, *(script.name for script in scripts)], pins.lock.plugin == "full"
    pins.lock.plugin = "light" if mod.is_light else "full"
    if pins.old.plugin == "light" and not mod.is_light:
        room = LAST_LIGHT_FORM - FIRST_MESSAGE + 1
        message = f"the story has outgrown a light plugin's {room:,} messages, so older saves will start it anew"
        remedy = "to keep those saves, restore the lock file, and move a part of the story to a mod of its own"
        lowering.warnings.append(warning("UPDATE_NOT_LIGHT", message, remedy=remedy))
    pins.lock.start = lowering.main
    if pins.old.start not in ("", lowering.main):
        message = f"the book or holotape now starts {lowering.main}, where it started {pins.old.start}"
        lowering.warnings.append(warning("UPDATE_START", message, remedy="to fix the start, name that graph main"))
    return CompiledMod(scripts, own, lowering.warnings + lowering.omissions())


class _ModLowering(StoryLowering):
    def __init__(self, story: Linked, mod: StoryMod, pins: LockUpdate, forms: Forms) -> None:
        self.mod, self.mod_host = mod, ModHost(mod)
        super().__init__(story, mod.game, pins, forms, self.mod_host)
        self.stops = pins.stops(self.addresses)
        texts, form_ids = Texts(story, mod.encoding), FormIds(form for s in self.stops.values() for form in s.forms)
        self.boxes = Boxes(mod, texts, form_ids, self.expressions, self.jump_if)
        self.menus = Menus(texts, mod.game, mod.wording.more)
        self.left_out, self.replaced = _Tally(), _Tally()

    def omissions(self) -> list[Diagnostic]:
        kinds = (
            ("MOD_CHARACTER", "the game cannot be given every character, so some texts have others", self.replaced),
            ("MOD_LEFT_OUT", "a message box has only text, so the mod leaves out these", self.left_out),
        )
        return [warning(code, f"{cause}: {tally}", tally.first) for code, cause, tally in kinds if tally.first]

    def _stop(self, *more: str | int) -> Stop:
        return self.stops[self.document.graph["id"], *self.path, *more]

    def _resume_at(self, stop: Stop) -> None:
        assert stop.address
        self.boundary()
        self.code.place(self.entry_points.setdefault(stop.address, Label()))

    def _pause(self, stop: Stop) -> None:
        self.code.emit(ops.RETURN, literal(stop.address))
        self._resume_at(stop)

    def _pieces(self, text: Any, path: JsonPath | None = None) -> Pieces:
        """Checks it while its place is known, if that is not the statement's."""
        found, statement, texts = pieces(text), self.path, self.boxes.texts
        self.locate(*path or statement)
        strings = (case.value for cases in texts.unknowns(found).values() for case in cases)
        for words in (each for each in (*found, *strings) if isinstance(each, str)):
            texts.plain(words)
            for character, other in texts.stand_ins(words).items():
                self.replaced.add(f"{other!r} for {character!r}", self.document, self.path)
        self.locate(*statement)
        return found

    def jump_if(self, condition: Any, truth: bool, label: Label) -> None:
        if isinstance(condition, Local):
            self.code.jump_if(condition.variable, truth, label)
        else:
            super().jump_if(condition, truth, label)

    def say(self, args: Json) -> None:
        if "voice" in args:
            self.left_out.add("voice", self.document, self.path)
        speaker = self._pieces(args.get("speaker"))
        self.boxes.start(stop := self._stop())
        self.in_choice = True
        self.boxes.tell(self._pieces(args["text"]), speaker)
        self.in_choice = False
        self._pause(stop)

    def wait(self, time: Value) -> None:
        self.code.call(self.mod.host, WAIT, time, dest=self.code.temp("Bool"))
        self.code.jump_if(self.code.temp("Bool"), True, goes_on := Label())
        self.stop()
        self.code.place(goes_on)
        self._pause(self._stop())

    def call(self, callee: int) -> None:
        super().call(callee)
        self._pause(self._stop())

    def perform(self, op: str, args: Json) -> None:
        self.left_out.add(op.removeprefix(core.PREFIX), self.document, self.path)

    def require(self, op: str, args: Json) -> None:
        message = f"nobody provides {op}, which {self.here} requires"
        self.warn("MOD_UNKNOWN_COMMAND", f"{message}: the story will stop there", "mark it optional")
        self.fail(message, "SCRIPT_UNKNOWN_COMMAND")

    def choice(self, args: Json) -> bool:
        code, routes = self.code, [self.routes.get(option["edge"]) for option in args["options"]]
        own, stops = self._stop(), [self._stop("args", "options", at) for at in range(len(routes))]
        self.boxes.start(own)
        self._pause(own)
        self.in_choice = True
        offered = [self._offered(at, option, routes[at], stops[at]) for at, option in enumerate(args["options"])]
        self.require_an_option([each.is_open for each in offered])
        assert own.address
        ChoiceEmitter(
            self.boxes, self.menus, self.edition, own.address, self._pieces(args.get("prompt")), offered
        ).write()
        self.in_choice, onward = False, Label()
        for route, stop in zip(routes, stops, strict=True):
            self._resume_at(stop)
            self.take(*route) if route else code.jump(onward)
        code.place(onward)
        return None in routes

    def _offered(self, number: int, option: Json, route: tuple[int, Edge] | None, stop: Stop) -> Offered:
        assert stop.address
        code, text = self.code, self._pieces(option["text"], (*self.path, "args", "options", number))
        if route is None or is_always_open(route[1]):
            return Offered(MenuOption(number, text, False, False), stop.address, TRUE, TRUE, None)
        can_disable, edge, hidden, closed = can_be_disabled(route), route[1], Label(), Label()
        is_shown = is_open = code.local("Bool", f"canPick{number + 1}")
        code.emit(ops.ASSIGN, is_open, FALSE)
        if can_disable:
            is_shown = code.local("Bool", f"isShown{number + 1}") if edge.get("once") else TRUE
        if is_shown not in (TRUE, is_open):
            code.emit(ops.ASSIGN, is_shown, FALSE)
        self.unless_open(*route, hidden, closed)
        code.emit(ops.ASSIGN, is_open, TRUE)
        code.place(closed)
        if is_shown not in (TRUE, is_open):
            code.emit(ops.ASSIGN, is_shown, TRUE)
        code.place(hidden)
        hint = (
            self._pieces(edge["unmetText"], ("edges", route[0], "unmetText"))
            if can_disable and "unmetText" in edge
            else None
        )
        return Offered(MenuOption(number, text, is_shown != TRUE, can_disable), stop.address, is_shown, is_open, hint)
