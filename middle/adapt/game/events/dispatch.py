"""Offers what can happen to scripted objects, and sends the events that scripts themselves cause."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ....plugin.forms import AliasId, FormId
from ....plugin.tree import PLACED
from ...form.draft import Offer, Section, dotted, slug, words_in
from ...form.logic import all_of, any_of, compare, negate
from ...form.statements import Block, Call, Routine, Set, Statement
from ...form.terms import Condition, Flag, Kind, calculate, is_off, is_on
from ...scripts.frame import Branch, Frame
from ...scripts.values import SCALARS, AliasFill, Instance, OneOf, Unknown, Value, owner_of
from ..menus import Menus
from . import kinds
from .kinds import ANY, DEATH, LOOTING, PICKUP, PLAYER, READING, RECEIVING, EventKind
from .stock import Stock

MENU_SCRIPT = "ski_configbase"
_CARRIED = frozenset(b"MISC BOOK WEAP ARMO ALCH INGR KEYM SCRL SLGM AMMO NOTE LIGH".split())
_REMOTE = "::remote_"
_MAX_TRIED = 12
_RANK = 80_000


class Listener(NamedTuple):
    instance: Instance
    event: str
    is_stock: bool


class Events:
    def __init__(self, menus: Menus, stock: Stock) -> None:
        self.menus, self.stock, self.rules = menus, stock, menus.rules
        self.mod, self.draft, self.names, self.state = menus.mod, menus.draft, menus.names, menus.rules.state
        self.program = self.rules.program
        self._held: list[tuple[Offer, Value]] = []
        self._given: set[Value] = set()

    @cached_property
    def _listeners(self) -> dict[tuple[Value, EventKind], list[Listener]]:
        found: dict[tuple[Value, EventKind], list[Listener]] = {}
        for instance in self.program.attached:
            if (thing := self._thing(instance)) is None or MENU_SCRIPT in self.program.lineage(instance.script):
                continue
            stock = [Listener(instance, event, True) for event in self.stock.events(instance)]
            own = (Listener(instance, event, False) for event in self.program.functions(instance.script))
            for listener in stock or own:
                if event_kind := self._happening(listener):
                    found.setdefault((thing, event_kind), []).append(listener)
        scripted = {self.state.base(thing) for thing, event_kind in found if event_kind is READING}
        books = (book for book in self.mod.own(b"BOOK") if self.mod.is_new(book) and self.menus.book(book))
        found |= {(book, READING): [] for book in books if book not in scripted}
        return found

    def _thing(self, instance: Instance) -> Value:
        """What a player would say that it is on; None if other instances stand for this one."""
        owner = instance.owner
        if isinstance(owner, AliasId):
            held = self.state.reference(owner)
            return owner if held is None or type(held) in (OneOf, Unknown) else held
        base = self.mod.base(owner)
        if base and not self.mod.scripts(owner):
            return owner if self.mod.type_of(base) not in _CARRIED and self.mod.placed[base][0] == owner else None
        return None if owner in self.mod.placed and self.mod.type_of(owner) not in _CARRIED else owner

    def stand_in(self, base: Value) -> Value:
        """The object whose scripts stand for those of any new copy of it."""
        placed = self.mod.placed.get(base, []) if isinstance(base, FormId) else []
        return placed[0] if placed and self.mod.scripts(base) and self.mod.type_of(base) not in _CARRIED else base

    def _happening(self, listener: Listener) -> EventKind | None:
        instance, event, _ = listener
        if event == "oninit" and self._is_there_from_the_start(instance):
            return None
        if known := kinds.BY_EVENT.get(event):
            return known
        if event in kinds.NOT_OFFERED or not event.startswith(("on", _REMOTE)) or self.program.is_called(event):
            return None
        code = next(iter(self.program.functions(instance.script).get(event, {}).values()), None)
        words = words_in(code.function.name.removeprefix(_REMOTE) if code else event)
        if "On" not in words and "on" not in words[:1] and code:
            return None
        name = " ".join(words[words.index("On") + 1 :] if "On" in words else words).lower()
        return EventKind(slug(name), f"{{0}}: {name}", (event,), (), f"{{0}}: {name} ({{1}})")

    def _is_there_from_the_start(self, instance: Instance) -> bool:
        owner = instance.owner
        return isinstance(owner, AliasId) or self.mod.type_of(owner) in (b"QUST", b"MGEF") or self._is_placed(owner)

    def _is_placed(self, owner: object) -> bool:
        return self.mod.type_of(owner) in PLACED

    def opening(self) -> Iterator[Statement]:
        for instance in self.program.attached:
            if self._is_placed(instance.owner) and self._thing(instance) is not None:
                yield from self.rules.send(instance, "oninit")

    def send(self, frame: Frame, thing: Value, event_kind: EventKind, args: list[Value]) -> None:
        """To the scripts of an object, but for the one that causes it."""
        for one in dict.fromkeys([thing, self.state.base(thing)]):
            for listener in self._listeners.get((one, event_kind), ()):
                if listener.instance is not frame.instance:
                    self._deliver(frame, listener, args)

    def receive(self, frame: Frame, item: Value, giver: Value) -> None:
        """A script has given it to the player."""
        self._given.add(self.state.base(item))
        frame.emit(Set(self._taken(item), True))
        self.send(frame, item, PICKUP, [self.names.player, giver])

    def _deliver(self, frame: Frame, listener: Listener, args: list[Value]) -> None:
        instance, quest = listener.instance, self._quest(listener.instance)

        def deliver() -> None:
            outer, frame.within = frame.within, quest or frame.within
            if listener.is_stock:
                frame.emit(*self.stock.handle(instance, listener.event, frame.within))
            else:
                self.rules.calls.method(frame, instance, listener.event, args)
            frame.within = outer

        is_running = is_on(self.state.running(quest)) if quest and quest != frame.within else True
        frame.branch([Branch(is_running, deliver), Branch(True, lambda: None)], "none")

    def _quest(self, instance: Instance) -> FormId | None:
        owner = instance.owner
        return owner.quest if isinstance(owner, AliasId) else owner if self.mod.type_of(owner) == b"QUST" else None

    def timer(self, instance: Value, event: str, number: Value = None, word: str = "due") -> Flag:
        owner = owner_of(instance)
        name = dotted(
            "timer", self.names.id(owner), "hours" * ("gametime" in event), number or "", word * (word != "due")
        )
        return self.draft.flag((owner, event, number or 0, word), name, False, Kind.OWN)

    def offer(self) -> None:
        for (thing, event_kind), listeners in self._listeners.items():
            listeners.sort(key=lambda listener: event_kind.events.index(listener.event))
            args = self._arguments(event_kind, listeners)
            watched = {at: arg for at, arg in enumerate(args) if type(arg) in (Unknown, FormId)}
            self.rules.operators.watched = {id(arg): {} for arg in watched.values()}
            body = self._happen(thing, event_kind, listeners, args)
            seen, self.rules.operators.watched = self.rules.operators.watched, {}
            tried = [(at, value) for at, arg in watched.items() for value in seen[id(arg)] if value not in args]
            if event_kind.is_timer:
                timer = listeners[0].instance.owner, listeners[0].event
                tried = sorted((0, own[2]) for own in self.rules.slots.discoveries.timers if own[:2] == timer)
            vague = [at for at, _ in tried if args[at:] and type(args[at]) is Unknown]
            others = [self._other(event_kind, arg) if vague or event_kind is PICKUP else arg for arg in args]
            if not (vague and event_kind in (PICKUP, LOOTING, RECEIVING)):  # or the object could be taken to no effect
                body = body if others == args else self._happen(thing, event_kind, listeners, others)
                self._offer(thing, event_kind, listeners, (0, None), body)
            for at, value in tried[:_MAX_TRIED]:
                own = [*others[:at], value, *others[at + 1 :]]
                self._offer(thing, event_kind, listeners, (at, value), self._happen(thing, event_kind, listeners, own))

    def finish(self) -> None:
        """What a script gives to the player is not to be read or worn before then."""
        for offer, thing in self._held:
            if self.state.base(thing) in self._given:
                offer.condition = all_of(offer.condition, compare("gt", self.state.count(self.names.player, thing), 0))

    def _other(self, event_kind: EventKind, arg: Value) -> Value:
        """An unknown object that is none of those that the script names."""
        if type(arg) is not Unknown or arg.type in SCALARS:
            return arg
        return None if event_kind is PICKUP else AliasFill(AliasId(None, 0))

    def _arguments(self, event_kind: EventKind, listeners: list[Listener]) -> list[Value]:
        codes = (self.program.functions(each.instance.script).get(each.event, {}).values() for each in listeners)
        parameters = max((code.function.params for own in codes for code in own), key=len, default=[])
        args: list[Value] = []
        for at, (name, type_name) in enumerate(parameters):
            given = event_kind.args[at] if at < len(event_kind.args) else ANY
            # A new object, so that its comparisons can be told from any other's.
            value = FormId(*self.names.player) if given == PLAYER else Unknown((name,), type_name.lower())
            args.append(value if given in (PLAYER, ANY) else given)
        return args

    def _happen(self, thing: Value, event_kind: EventKind, listeners: list[Listener], args: list[Value]) -> Block:
        quests = {self._quest(listener.instance) for listener in listeners}
        frame, state = Frame(self.rules.operators, quests.pop() if len(quests) == 1 else None), self.state
        player = self.names.player
        if event_kind is DEATH and thing != player:
            frame.emit(Set(state.dead(thing), True))
        elif event_kind is PICKUP and args[:1] in ([], [player]):
            frame.emit(*self._move(thing, 1), Set(self._taken(thing), True))
        elif event_kind in (LOOTING, RECEIVING) and args and type(args[0]) is FormId:
            frame.emit(*self._move(args[0], 1 if (event_kind is LOOTING) != (thing == player) else -1))
            frame.emit(Set(self._taken(thing, args[0]), True))
        elif event_kind is READING and (book := self.menus.book(state.base(thing))):
            frame.emit(Call(book))
        for listener in listeners:
            if not event_kind.is_timer:
                self._deliver(frame, listener, args)
                continue
            number = args[0] if args and type(args[0]) is int else None
            due = self.timer(listener.instance, listener.event, number)
            if listener is listeners[0]:
                frame.emit(Set(due, is_on(self.timer(listener.instance, listener.event, number, "repeats"))))
            self._deliver(frame, listener, [number or 0])
        return tuple(frame.out)

    def _move(self, item: Value, number: int) -> Block:
        count = self.state.count(self.names.player, item)
        return (Set(count, calculate("+", count, number)),)

    def _taken(self, thing: Value, *item: Value) -> Flag:
        flag = self.state.of_thing(thing, "taken", False, Kind.OWN, "taken", *item)
        flag.is_quiet = True
        return flag

    def _offer(
        self, thing: Value, event_kind: EventKind, listeners: list[Listener], argument: tuple[int, Value], body: Block
    ) -> None:
        """`argument` is the one that is tried, and its position."""
        at, tried = argument
        is_put = event_kind is PICKUP and tried is not None and at == 0
        names, quests = self.names, [self._quest(listener.instance) for listener in listeners]
        quest = next(filter(None, quests), None)
        condition = any_of(*(is_on(self.state.running(own)) if own else True for own in quests), not listeners)
        script = self.names.script(listeners[0].instance) if listeners else "books"
        home = self.state.home(quest) or self.draft.home(script, script, names.spaced(script))
        labels = event_kind.label, "Put {0} in {1}" if is_put else event_kind.tried_label
        labels = kinds.OWN_LABELS.get(event_kind.name, labels) if thing == names.player else labels
        label = labels[tried is not None].format(self._title(thing), names.title(tried))
        name = slug(f"{event_kind.name} {names.id(thing)} {'' if tried is None else names.id(tried)}", 48)
        routine = Routine(name, home, body, is_pinned=True, rank=_RANK)
        is_object = isinstance(thing, AliasFill) or self.mod.type_of(thing) not in (b"QUST", b"MGEF")
        presence = self.state.is_present(thing) if is_object and not event_kind.is_timer else True
        if not event_kind.needs_presence and is_object:
            presence = negate(self.state.is_disabled(thing))
        condition = all_of(condition, is_put or self._is_possible(thing, event_kind, listeners, tried))
        offer = Offer(Section.ACT, label, routine, condition, presence, self.draft.titles[home], is_event=True)
        offer.aliases = [each.instance.owner for each in listeners if isinstance(each.instance.owner, AliasId)]
        if event_kind.is_timer:
            offer.own_flags = [
                self.timer(listeners[0].instance, listeners[0].event, tried, w) for w in ("due", "repeats")
            ]
        self.draft.offers.append(offer)
        if event_kind.name in ("read", "equip", "unequip"):
            self._held.append((offer, thing))

    def _is_possible(self, thing: Value, event_kind: EventKind, listeners: list[Listener], tried: Value) -> Condition:
        if event_kind.is_timer:
            return is_on(self.timer(listeners[0].instance, listeners[0].event, tried))
        is_filled = self.rules.operators.truth(self.state.reference(thing))
        is_player = thing == self.names.player
        if event_kind is PICKUP:
            is_one_of_many = self.mod.type_of(thing) in _CARRIED and not self._quest(listeners[0].instance)
            return all_of(is_filled, is_one_of_many or is_off(self._taken(thing)))
        if event_kind in (LOOTING, RECEIVING) and type(tried) is FormId:
            is_given = (event_kind is LOOTING) == is_player
            has_it = compare("gt", self.state.count(self.names.player, tried), 0)
            return all_of(is_filled, has_it if is_given else is_player or is_off(self._taken(thing, tried)))
        return is_filled

    def _title(self, thing: Value) -> str:
        return self.names.title(self._spells.get(thing, thing))

    @cached_property
    def _spells(self) -> dict[Value, FormId]:
        """What has each magic effect, and a name that players know."""
        forms = (form for form in self.mod.own(b"SPEL", b"SCRL", b"ALCH") if self.mod.full_name(form))
        return {effect: form for form in forms for effect in self.mod.links(form, b"EFID")}
