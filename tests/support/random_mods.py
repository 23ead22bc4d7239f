"""Seeded random small mods. `random_mod` describes one, and `write_mod` makes its plugin and its compiled scripts.

A record goes by its editor id. Every text is different, so a line shows where it came from.
"""

from dataclasses import dataclass, field, replace
from itertools import count
from random import Random
from typing import NamedTuple

import plugins
import quest_records as records
from plugins import Ref

from pexgraph import read_pas, write_pex

# Papyrus. A constant is itself, and a block is a list.


class Form(NamedTuple):
    """A property that holds this record."""

    name: str
    type: str


class Name(NamedTuple):
    """A parameter, a local, a script's variable or `self`."""

    name: str
    type: str = "Int"


class Member(NamedTuple):
    """A whole-number property of another script."""

    owner: object
    name: str
    type: str = "Int"


class Op(NamedTuple):
    """Also "not" and "as", which have no right side, and "[]"."""

    op: str
    left: object
    right: object
    type: str


class Call(NamedTuple):
    """A string as `owner` is "Parent", or the script of a global function."""

    owner: object
    function: str
    args: tuple = ()
    type: str = "None"


class Assign(NamedTuple):
    target: object
    value: object


class If(NamedTuple):
    test: object
    then: list
    otherwise: list = ()


class While(NamedTuple):
    test: object
    body: list


class Return(NamedTuple):
    value: object = None


class Function(NamedTuple):
    body: list
    params: tuple = ()
    type: str = "None"
    is_global: bool = False


@dataclass
class Script:
    name: str
    parent: str
    variables: dict = field(default_factory=dict)  # {Name: starting value}. One that is named ::X_var is a property.
    functions: dict = field(default_factory=dict)  # by (state, name)
    auto_state: str = ""


# The plugin.


class Condition(NamedTuple):
    asks: str
    about: tuple
    op: str = "=="
    value: object = 1  # or a global's name
    or_next: bool = False


class Attached(NamedTuple):
    script: str
    values: dict  # by variable


@dataclass
class Entry:
    text: str | None
    when: list
    completes: bool
    fragment: str | None


@dataclass
class Alias:
    reference: str
    script: Attached | None = None


@dataclass
class Quest:
    name: str
    priority: int
    starts_enabled: bool
    repeats_stages: bool
    runs_once: bool
    stages: dict  # {number: entries}
    start_up: int | None
    shut_down: int | None
    objectives: dict
    aliases: list
    when: list = ()
    script: Attached | None = None
    fragments: str | None = None


@dataclass
class Line:
    name: str
    responses: list
    when: list
    prompt: str | None = None
    once: bool = False
    goodbye: bool = False
    continues: bool = False
    links: list = ()
    scene: str | None = None
    sets_stage: int | None = None
    fragments: str | None = None  # a script, with Begin or End or both


@dataclass
class Topic:
    name: str
    quest: str
    kind: str  # "top", "blocking", "linked", "greeting" or "scene"
    prompt: str | None
    priority: int
    lines: list
    branch: str | None = None


@dataclass
class Phase:
    when: list
    alias: int
    topic: str | None
    exchanges: list  # of (the player's topic, the reply's)
    begin: str | None
    end: str | None


@dataclass
class Scene:
    name: str
    quest: str
    begins_with_quest: bool
    stops_quest: bool
    phases: list = ()
    fragments: str | None = None


@dataclass
class Item:
    label: str
    when: list
    shows: str | None
    submenu: str | None
    fragment: str | None


@dataclass
class Terminal:
    name: str
    bodies: list  # of (text, conditions)
    items: list
    fragments: str
    is_submenu: bool


@dataclass
class Reference:
    name: str
    is_actor: bool
    disabled: bool
    event: str | None = None  # the one that its script, or an alias's, waits for
    script: Attached | None = None


class Message(NamedTuple):
    text: str
    buttons: list  # of (label, conditions)


@dataclass
class Mod:
    is_fallout: bool
    globals: dict = field(default_factory=dict)
    items: tuple = ("Coin", "Herb")
    lists: dict = field(default_factory=dict)
    references: dict = field(default_factory=dict)
    quests: dict = field(default_factory=dict)
    topics: dict = field(default_factory=dict)
    scenes: dict = field(default_factory=dict)
    terminals: dict = field(default_factory=dict)
    messages: dict = field(default_factory=dict)
    scripts: dict = field(default_factory=dict)


PLAYER = Call("Game", "GetPlayer", (), "Actor")
COUNT, LEVEL, FUEL, USES = Name("::Count_var"), Name("::Level_var"), Name("::Fuel_var"), Name("uses")
SETTING, WORDS, TARGET = Name("::Setting_var"), Name("::Words_var", "String"), Name("::Target_var", "GlobalVariable")
STEPS, CHOSEN, IS_SET = Name("::Steps_var", "Int[]"), Name("chosen", "GlobalVariable"), Name("isSet", "Bool")
COMPARISONS = ("==", "==", "!=", "<", "<=", ">", ">=")
EVENT_PARAMS = {"OnDeath": "Actor", "OnActivate": "ObjectReference", "OnTriggerEnter": "ObjectReference"}


def random_mod(seed):
    return _Author(seed).mod


def number(op, left, right):
    return Op(op, left, right, "Int")


def truth(op, left, right=None):
    return Op(op, left, right, "Bool")


def cast(value, type_name):
    return Op("as", value, None, type_name)


def notify(text):
    return Call("Debug", "Notification", (text,))


@dataclass
class _Scope:
    """What the function that is being written can use."""

    script: Script
    quest: Quest | None = None  # that it belongs to
    own_quest: object = None  # the expression for that
    numbers: list = ()  # that it may read
    writable: list = ()
    is_calm: bool = False  # It leaves quests, scenes and lives alone, and so does all that it calls.
    after_stage: int = -1
    gives_number: bool = False


class _Helper(NamedTuple):
    quest: str | None
    name: str
    params: int
    type: str
    is_calm: bool


class _Author:
    def __init__(self, seed):
        self.rng = rng = Random(seed)
        self.serial, self.helpers = count(1), []
        self.mod = mod = Mod(is_fallout=rng.random() < 0.35)
        mod.globals = {name: rng.randrange(3) for name in ("Mood", "Tally", "Luck")}
        mod.lists = {"Dials": rng.sample(list(mod.globals), rng.randint(2, 3))}
        for name in ("Ada", "Bram", "Cora")[: rng.randint(2, 3)]:
            mod.references[name] = Reference(name, True, rng.random() < 0.05)
        for name in ("Gate", "Lever", "Well", "Altar")[: rng.randint(2, 4)]:
            mod.references[name] = Reference(name, False, rng.random() < 0.1)
        self.actors = [name for name, item in mod.references.items() if item.is_actor]
        self.priorities = rng.sample(range(1, 100), 99)
        for name in ("Errand", "Feud", "Hunt")[: rng.randint(1, 3)]:
            self.outline_quest(name)
        self.write_helpers()
        for quest in mod.quests.values():
            self.write_stages(quest)
            self.write_dialogue(quest)
        for scene in mod.scenes.values():
            self.write_scene(scene)
        self.write_objects()
        if mod.is_fallout:
            self.write_terminal("Console", 2)

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, items):
        return self.rng.choice(list(items))

    def weighted(self, **weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def fresh(self, stem):
        return f"{stem}{next(self.serial)}"

    def words(self, kind):
        return f"{kind} {next(self.serial)}."

    def script(self, name, parent, variables=None):
        self.mod.scripts[name] = Script(name, parent, variables or {})
        return self.mod.scripts[name]

    # Records

    def outline_quest(self, name):
        """All that another quest's code can name."""
        rng, mod = self.rng, self.mod
        start_up, shut_down = 5 if self.chance(0.6) else None, 90 if self.chance(0.4) else None
        numbers = [start_up, *(10, 20, 30, 40)[: rng.randint(2, 4)], shut_down]
        mod.quests[name] = quest = Quest(
            name,
            priority=self.priorities.pop(),
            starts_enabled=not mod.quests or self.chance(0.5),
            repeats_stages=self.chance(0.3),
            runs_once=self.chance(0.2),
            stages={stage: [] for stage in numbers if stage},
            start_up=start_up,
            shut_down=shut_down,
            objectives={index: self.words("Objective") for index in (1, 2)},
            aliases=[Alias(actor) for actor in rng.sample(self.actors, 2)],
        )
        script = self.script(f"{name}Script", "Quest", {COUNT: 0, LEVEL: rng.randrange(3), FUEL: 0, STEPS: None})
        script.variables |= {CHOSEN: None, IS_SET: self.chance(0.5)}
        values = {STEPS: [rng.randrange(4) for _ in range(rng.randint(1, 3))]}
        quest.script = Attached(script.name, values | ({LEVEL: rng.randrange(4)} if self.chance(0.5) else {}))
        for _ in range(self.pick((0, 1, 1, 2))):
            scene = Scene(self.fresh("Scene"), name, self.chance(0.15), self.chance(0.1))
            mod.scenes[scene.name] = scene

    def conditions(self, share=0.5):
        found = []
        while len(found) < 3 and self.chance(share):
            found.append(self.condition()._replace(or_next=self.chance(0.4)))
        return [*found[:-1], found[-1]._replace(or_next=False)] if found else []

    def condition(self):
        quest, op, yes = self.pick(self.mod.quests.values()), self.pick(COMPARISONS), self.rng.randrange(2)
        match asks := self.weighted(stage=3, done=3, value=4, variable=3, items=2, dead=1, running=1, completed=0.5):
            case "stage":
                return Condition(asks, (quest.name,), op, self.pick(quest.stages))
            case "done":
                return Condition(asks, (quest.name, self.pick(quest.stages)), "==", yes)
            case "value":
                value = self.pick(self.mod.globals) if self.chance(0.15) else self.rng.randrange(3)
                return Condition(asks, (self.pick(self.mod.globals),), op, value)
            case "variable":
                return Condition(asks, (quest.name, self.pick((COUNT, LEVEL)).name), op, self.rng.randrange(3))
            case "items":
                return Condition(asks, (self.pick(self.mod.items),), op, self.rng.randrange(3))
            case "dead":
                return Condition(asks, (self.pick(self.actors),), "==", yes)
        return Condition(asks, (quest.name,), self.pick(("==", "!=")), yes)

    def speakers(self, quest):
        found = [
            Condition("alias", (self.rng.randrange(2),)) if self.chance(0.4) else Condition("id", (actor,))
            for actor in self.rng.sample(self.actors, 2 if self.chance(0.25) else 1)
        ]
        return [*(item._replace(or_next=True) for item in found[:-1]), found[-1]]

    def fragment(self, scope, share, name=None, size=2):
        if not self.chance(share):
            return None
        name = name or self.fresh("Fragment_")
        scope.script.functions["", name] = Function(self.block(scope, size))
        return name

    def owned_scope(self, stem, parent, quest):
        script = self.script(self.fresh(stem), parent)
        return _Scope(script, quest, Call(Name("self", script.name), "GetOwningQuest", (), "Quest"))

    def write_stages(self, quest):
        script = self.script(f"QF_{quest.name}", "Quest")
        quest.fragments = script.name
        for stage, entries in quest.stages.items():
            is_calm = stage == quest.shut_down and self.chance(0.7)
            scope = _Scope(script, quest, Name("self", script.name), is_calm=is_calm, after_stage=stage)
            for _ in range(self.pick((1, 1, 1, 2, 3))):
                text = self.words("Entry") if self.chance(0.7) else None
                when = self.conditions(0.6 if entries else 0.15)
                entries.append(Entry(text, when, stage >= 30 and self.chance(0.25), self.fragment(scope, 0.75)))

    def line(self, quest, when):
        responses = [self.words("Line") for _ in range(self.pick((1, 1, 2)))]
        line = Line(self.fresh("Info"), responses, when, once=self.chance(0.2))
        scope = self.owned_scope("TIF", "TopicInfo", quest)
        if any([self.fragment(scope, 0.15, "Begin"), self.fragment(scope, 0.45, "End")]):
            line.fragments = scope.script.name
        else:
            del self.mod.scripts[scope.script.name]
        # The rules do not say whether the stage or the end fragment comes first.
        if self.mod.is_fallout and ("", "End") not in scope.script.functions and self.chance(0.25):
            line.sets_stage = self.settable_stage(quest)
        return line

    def topic(self, quest, kind, branch=None):
        name, prompt = self.fresh("Topic"), self.words("Topic") if kind in ("top", "blocking", "linked") else None
        branch = f"{name}Branch" if kind in ("top", "blocking") else branch
        self.mod.topics[name] = topic = Topic(name, quest.name, kind, prompt, self.priorities.pop(), [], branch)
        for left in reversed(range(self.pick((1, 1, 2, 3)))):
            named = self.speakers(quest) if kind != "scene" and (kind != "linked" or self.chance(0.3)) else []
            topic.lines.append(self.line(quest, named + self.conditions(0.7 if left or kind == "blocking" else 0.25)))
        return topic

    def write_dialogue(self, quest):
        quest.when = self.conditions(0.12)
        if self.mod.is_fallout:
            scenes = [scene.name for scene in self.mod.scenes.values() if scene.quest == quest.name]
            for line in self.topic(quest, "greeting").lines:
                line.scene = self.pick(scenes) if scenes and self.chance(0.7) else None
            return
        if self.chance(0.4):
            self.topic(quest, "greeting")
        for kind in ["top"] * self.rng.randint(1, 3) + ["blocking"] * self.chance(0.35):
            topics = [self.topic(quest, kind)]
            topics += [self.topic(quest, "linked", topics[0].branch) for _ in range(self.pick((0, 0, 1, 2, 3)))]
            for at, topic in enumerate(topics):
                later = [item.name for item in topics[at + 1 :]]
                for line in topic.lines:
                    line.once |= kind == "blocking" and not at and self.chance(0.6)
                    line.prompt = self.words("Prompt") if self.chance(0.15) else None
                    if later and (line is topic.lines[-1] or self.chance(0.5)):
                        line.links = self.rng.sample(later, len(later))
                        line.continues = self.chance(0.3)
                    elif at and self.chance(0.15):
                        line.links = [self.pick(topics[1:]).name]
                    else:
                        line.goodbye = self.chance(0.25)

    def write_scene(self, scene):
        quest = self.mod.quests[scene.quest]
        scope, scene.phases = self.owned_scope("SF", "Scene", quest), []
        scene.fragments = scope.script.name
        self.fragment(scope, 0.3, "Begin", 1)
        self.fragment(scope, 0.5, "End")
        for _ in range(self.rng.randint(1, 3)):
            topic, exchanges = None, []
            if self.mod.is_fallout and self.chance(0.4):
                for _ in range(self.rng.randint(2, 3)):
                    asked = self.topic(quest, "scene")
                    for line in asked.lines:
                        line.prompt = self.words("Prompt")
                    exchanges.append((asked.name, self.topic(quest, "scene").name))
            elif self.chance(0.9):
                topic = self.topic(quest, "scene").name
            fragments = [self.fragment(scope, 0.25, size=1) for _ in range(2)]
            scene.phases.append(Phase(self.conditions(0.3), self.rng.randrange(2), topic, exchanges, *fragments))

    def write_terminal(self, name, depth):
        scope, items = _Scope(self.script(f"TERM_{name}", "Terminal")), []
        for _ in range(self.rng.randint(1, 3)):
            submenu = self.write_terminal(self.fresh("Page"), depth - 1) if depth and self.chance(0.25) else None
            shows = self.words("Page") if not submenu and self.chance(0.5) else None
            items.append(Item(self.words("Item"), self.conditions(0.3), shows, submenu, self.fragment(scope, 0.7)))
        bodies = [(self.words("Body"), self.conditions(0.6)) for _ in range(self.rng.randint(1, 2))]
        self.mod.terminals[name] = Terminal(name, bodies, items, scope.script.name, name != "Console")
        return name

    # Scripts

    def write_helpers(self):
        """Each calls only those before it."""
        util = self.script("Util", "")
        for _ in range(self.rng.randint(2, 5)):
            quest = self.pick(self.mod.quests.values()) if self.chance(0.8) else None
            params = tuple(Name(name) for name in ("a", "b")[: self.rng.randrange(3)])
            scope = self.quest_scope(quest) if quest else _Scope(util)
            scope.numbers, scope.is_calm = [*scope.numbers, *params, *params], self.chance(0.6)
            helper = _Helper(
                quest and quest.name, self.fresh("Help"), len(params), self.pick(("None", "Int")), scope.is_calm
            )
            if quest and self.chance(0.3):
                helper, params = helper._replace(params=0, type="None"), ()
                body = self.menu_by_tail_call(self.quest_scope(quest, scope.is_calm), helper.name)
            else:
                scope.writable, scope.gives_number = [*scope.writable, *params], helper.type == "Int"
                body = self.block(scope, 2)
                if self.chance(0.4):
                    body.insert(self.rng.randrange(len(body) + 1), self.early_return(scope))
                body += [Return(self.small(scope))] * (helper.type == "Int")
            scope.script.functions["", helper.name] = Function(body, params, helper.type, not quest)
            self.helpers.append(helper)
        for quest in self.mod.quests.values():
            self.fragment(self.quest_scope(quest, self.chance(0.7)), 0.3, "OnInit")

    def quest_scope(self, quest, is_calm=False):
        script = self.mod.scripts[quest.script.script]
        return _Scope(script, quest, Name("self", script.name), [COUNT, LEVEL], [COUNT, LEVEL], is_calm)

    def write_objects(self):
        """An object has one script that waits for an event, since the game does not say which of two runs first."""
        shared = self.write_shared_scripts(self.pick(("OnActivate", "OnTriggerEnter")))
        for reference in self.mod.references.values():
            reference.event = "OnDeath" if reference.is_actor else self.pick(("OnActivate", "OnTriggerEnter"))
            kind = self.weighted(alias=2, own=1, shared=0 if reference.is_actor else 4, none=2 * reference.is_actor)
            if kind == "none":
                reference.event = None
            elif kind == "shared":
                values = {SETTING: self.rng.randrange(4)} if self.chance(0.8) else {}
                values |= {WORDS: self.words("Sign"), TARGET: Form(self.pick(self.mod.globals), "GlobalVariable")}
                reference.event, reference.script = shared, Attached(self.pick(("Device", "FineDevice")), values)
            else:
                if kind == "alias":
                    quest = self.pick(self.mod.quests.values())
                    scope = self.owned_scope("Watcher", "ReferenceAlias", quest)
                    if not (holder := next((item for item in quest.aliases if item.reference == reference.name), None)):
                        quest.aliases.append(holder := Alias(reference.name))
                else:
                    parent = "Actor" if reference.is_actor else "ObjectReference"
                    scope, holder = _Scope(self.script(self.fresh("Thing"), parent)), reference
                holder.script = Attached(scope.script.name, {})
                scope.script.variables[USES], scope.numbers, scope.writable = 0, [USES], [USES]
                scope.script.functions["", reference.event] = self.event(reference.event, self.block(scope, 3))
                scope.is_calm = True
                self.fragment(scope, 0.2, "OnInit", 1)

    def event(self, name, body):
        who = Name("who", EVENT_PARAMS[name])
        if name != "OnDeath" and self.chance(0.4):
            body = [If(truth("==", who, cast(PLAYER, who.type)), body)]
        return Function(body, (who,))

    def write_shared_scripts(self, event):
        base = self.script("Device", "ObjectReference", {SETTING: 1, WORDS: "", TARGET: None, USES: 0})
        child = self.script("FineDevice", "Device")
        me, amount = Name("self", "Device"), Name("amount")
        scope = _Scope(base, numbers=[SETTING, USES], writable=[USES])
        inner = _Scope(base, numbers=[SETTING, USES, amount], writable=[USES])
        turn = Call(
            TARGET, "SetValueInt", (number("%", number("+", Call(TARGET, "GetValueInt", (), "Int"), amount), 4),)
        )
        base.functions["", "React"] = Function([notify(WORDS), turn, *self.block(inner, 1)], (amount,))
        inner = _Scope(child, numbers=[amount])
        override = self.block(inner, 1)
        if self.chance(0.8):
            override.insert(self.pick((0, len(override))), Call("Parent", "React", (self.small(inner),)))
        child.functions["", "React"] = Function(override, (amount,))
        base.auto_state = self.pick(("", "Ready"))
        states = [base.auto_state, "Spent", "Broken"][: self.rng.randint(1, 3)]
        for at, state in enumerate(states):
            body = self.block(scope, 1) + [Call(me, "React", (self.small(scope),))] * (not at or self.chance(0.5))
            leave = Call(me, "GotoState", (states[(at + 1) % len(states)],))
            if len(states) > 1 and (not at or self.chance(0.7)):
                body.insert(
                    self.rng.randrange(len(body) + 1), If(self.test(scope), [leave]) if self.chance(0.3) else leave
                )
            base.functions[state, event] = self.event(event, body if not at or self.chance(0.85) else [])
            for change in ("OnBeginState", "OnEndState"):
                if at and self.chance(0.3):
                    params = (Name("other", "String"),) * self.mod.is_fallout
                    base.functions[state, change] = Function([notify(self.words("Change"))], params)
            if at and self.chance(0.4):
                script = self.pick((base, child))
                script.functions[state, "React"] = Function([notify(self.words("Note"))], (amount,))
        child.auto_state = base.auto_state
        return event

    def menu(self, scope, after):
        """Shows a message, and runs a block and `after(is_last)` for the button. The last is always there."""
        name, pick, size = self.fresh("Menu"), Name(self.fresh("pick")), self.rng.randint(2, 3)
        buttons = [(self.words("Button"), self.conditions(0.3 * (at < size - 1))) for at in range(size)]
        self.mod.messages[name] = Message(self.words("Question"), buttons)
        chain = after(True)
        for at in reversed(range(size - 1)):
            chain = [If(truth("==", pick, at), self.block(scope, 1, 0) + after(False), chain)]
        return [Assign(pick, self.show(name)), *chain]

    def show(self, message, value=0.0):
        return Call(Form(message, "Message"), "Show", (value, *[0.0] * 8), "Int")

    def menu_by_tail_call(self, scope, name):
        again = [Call(scope.own_quest, name)]
        if self.chance(0.4):
            submenu = self.fresh("Submenu")
            inner = self.menu(scope, lambda is_last: again if is_last else [Call(scope.own_quest, submenu)])
            scope.script.functions["", submenu] = Function(inner)
            again = [Call(scope.own_quest, submenu)]
        return self.menu(scope, lambda is_last: again if not is_last and self.chance(0.8) else [])

    def early_return(self, scope):
        return If(self.test(scope), [Return(self.number(scope, 1) if scope.gives_number else None)])

    def menu_by_while(self, scope):
        is_open = Name(self.fresh("open"), "Bool")
        body = self.menu(scope, lambda is_last: [Assign(is_open, False)] if is_last or self.chance(0.2) else [])
        return [Assign(is_open, True), While(is_open, body)]

    def block(self, scope, size, depth=2):
        return [item for _ in range(self.rng.randint(1, size)) for item in self.statements(scope, depth)]

    def quest(self, scope):
        """One, and an expression for it."""
        quest = scope.quest if scope.quest and self.chance(0.7) else self.pick(self.mod.quests.values())
        return quest, scope.own_quest if quest is scope.quest and self.chance(0.8) else Form(quest.name, "Quest")

    def quest_script(self, scope, name):
        script = self.mod.quests[name].script.script
        if scope.script.name == script:
            return scope.own_quest
        if scope.quest and scope.quest.name == name and self.chance(0.6):
            return cast(cast(scope.own_quest, "Quest"), script)
        return Form(name, script) if self.chance(0.6) else cast(Form(name, "Quest"), script)

    def settable_stage(self, quest, after=-1):
        stages = [stage for stage in quest.stages if stage not in (quest.start_up, quest.shut_down)]
        later = [stage for stage in stages if stage > after]
        return self.pick(later if later and self.chance(0.8) else stages)

    def call_helper(self, scope, type_name=None):
        known = [item for item in self.helpers if type_name in (None, item.type) and item.is_calm >= scope.is_calm]
        if not known:
            return None
        helper = self.pick(known)
        owner = self.quest_script(scope, helper.quest) if helper.quest else "Util"
        return Call(owner, helper.name, tuple(self.number(scope, 0) for _ in range(helper.params)), helper.type)

    def statements(self, scope, depth):
        rng, mod, lively, nests = self.rng, self.mod, not scope.is_calm, depth > 0
        quest, it = self.quest(scope)
        kind = self.weighted(
            note=3, tell=0.7, value=3, variable=3, objective=1.5, item=1.5, helper=2.5, enable=0.3, stage=5 * lively,
            start=0.8 * lively, stop=0.6 * lively, complete=0.2, scene=1.2 * lively, kill=0.1 * lively,
            branch=3 * nests, loop=0.9 * nests, menu=0.7 * nests, keep=1.5 * nests, leave=0.5,
            choose=3 * (CHOSEN in scope.script.variables), toggle=IS_SET in scope.script.variables,
            activate=0.3 * lively,
        )  # fmt: skip
        match kind:
            case "tell":
                shown = number("+", number("%", self.number(scope, 1), 5), 5)
                if self.chance(0.5):
                    return [notify(Op("&", self.words("Sum") + " ", cast(shown, "String"), "String"))]
                mod.messages[name := self.fresh("Notice")] = Message(self.words("Sum") + " %.0f", [])
                return [self.show(name, cast(shown, "Float"))]
            case "value":
                return [self.change_global(scope, self.some_global())]
            case "variable":
                target = Member(self.quest_script(scope, quest.name), self.pick(("Count", "Level")))
                target = self.pick(scope.writable) if scope.writable and self.chance(0.7) else target
                return [Assign(target, number("+", target, 1) if self.chance(0.4) else self.small(scope))]
            case "objective":
                function = self.weighted(SetObjectiveDisplayed=2, SetObjectiveCompleted=1)
                args = (self.pick(quest.objectives), True, False)
                return [Call(it, function, args if function == "SetObjectiveDisplayed" else args[:2])]
            case "item":
                args = (Form(self.pick(mod.items), "MiscObject"), rng.randint(1, 2), True)
                return [
                    Call(PLAYER, "AddItem", args) if self.chance(0.6) else Call(PLAYER, "RemoveItem", (*args, None))
                ]
            case "helper" if call := self.call_helper(scope):
                return [call]
            case "enable":
                reference = Form(self.pick(mod.references), "ObjectReference")
                return [Call(reference, self.weighted(Enable=2, Disable=1), (False,))]
            case "stage":
                stage = self.settable_stage(quest, scope.after_stage if quest is scope.quest else -1)
                call = Call(it, self.weighted(SetStage=4, SetCurrentStageID=1), (stage,), "Bool")
                if quest.repeats_stages and (stage <= scope.after_stage or self.chance(0.2)):
                    fuel = Member(self.quest_script(scope, quest.name), "Fuel")
                    return [If(truth("<", fuel, 3), [Assign(fuel, number("+", fuel, 1)), call])]
                return [call]
            case "start":
                return [Call(Form(self.pick(mod.quests), "Quest"), "Start", (), "Bool")]
            case "stop":
                return [
                    Call(it, "Stop"),
                    *[Call(it, "Start", (), "Bool")] * (scope.after_stage < 0 and self.chance(0.4)),
                ]
            case "complete":
                return [Call(it, "CompleteQuest")]
            case "scene" if mod.scenes and scope.script.parent != "Scene":
                return [Call(Form(self.pick(mod.scenes), "Scene"), "Start")]
            case "kill":
                return [Call(self.some_actor(scope), "Kill", (None,))]
            case "branch":
                otherwise = self.block(scope, 1, depth - 1) if self.chance(0.5) else []
                return [If(self.test(scope), self.block(scope, 2, depth - 1), otherwise)]
            case "keep":
                kept = Name(self.fresh("kept"))
                inner = replace(scope, numbers=[*scope.numbers, kept, kept], writable=[*scope.writable, kept])
                first, then = Assign(kept, self.number(scope, self.rng.randrange(2))), self.block(inner, 2, depth - 1)
                return [first, *then, Call(self.some_global(), "SetValueInt", (number("%", kept, 4),))]
            case "leave":
                return [self.early_return(scope)]
            case "choose":
                choose = Assign(CHOSEN, self.some_global())
                use = If(cast(CHOSEN, "Bool"), [self.change_global(scope, CHOSEN)], [notify(self.words("Note"))])
                return self.pick(([choose], [use, choose], [If(self.test(scope), [choose]), use]))
            case "toggle":
                value = self.pick((truth("not", IS_SET), self.test(scope)))
                return [If(IS_SET, [notify(self.words("Note"))]), Assign(IS_SET, value)]
            case "activate":
                thing = Form(self.pick(name for name in mod.references if name not in self.actors), "ObjectReference")
                return [Call(thing, "Activate", (cast(PLAYER, "ObjectReference"), False), "Bool")]
            case "loop":
                return self.loop(scope)
            case "menu":
                return self.menu_by_while(scope) if self.chance(0.5) else self.menu(scope, lambda is_last: [])
        return [notify(self.words("Note"))]

    def loop(self, scope):
        index = Name(self.fresh("i"))
        inner = replace(scope, numbers=[*scope.numbers, index, index])
        body = self.block(inner, 1, self.rng.randrange(2))
        match self.weighted(down=1, fixed=2, computed=1, listed=2, array=3 * (STEPS in scope.script.variables)):
            case "down":
                first, step = Assign(index, number("%", self.plain_number(scope), 4)), number("-", index, 1)
                return [first, While(truth(">", index, 0), [Assign(index, step), *body])]
            case "fixed":
                limit = self.rng.randint(1, 3)
            case "computed":
                limit = number("%", self.plain_number(scope), 3)
            case "listed":
                dials = Form("Dials", "FormList")
                limit = Call(dials, "GetSize", (), "Int")
                body.append(self.change_global(inner, cast(Call(dials, "GetAt", (index,), "Form"), "GlobalVariable")))
            case _:
                limit = number("length", STEPS, None)
                body.append(Assign(COUNT, number("%", number("+", COUNT, number("[]", STEPS, index)), 5)))
        return [Assign(index, 0), While(truth("<", index, limit), [*body, Assign(index, number("+", index, 1))])]

    def some_global(self):
        return Form(self.pick(self.mod.globals), "GlobalVariable")

    def some_actor(self, scope):
        if scope.script.name.startswith("QF_") and self.chance(0.5):
            alias = Form(f"{scope.quest.name}Alias{self.rng.randrange(2)}", "ReferenceAlias")
            return Call(alias, "GetActorReference", (), "Actor")
        return Form(self.pick(self.actors), "Actor")

    def change_global(self, scope, target):
        match self.weighted(whole=2, fraction=2, step=1):
            case "whole":
                return Call(target, "SetValueInt", (self.small(scope),))
            case "fraction":
                return Call(target, "SetValue", (cast(self.small(scope), "Float"),))
        return Call(target, "Mod", (self.pick((1.0, 1.0, -1.0)),), "Float")

    def small(self, scope):
        """What is stored stays far from the end of 32 bits, and near the values that are tested for."""
        return self.rng.randrange(4) if self.chance(0.4) else number("%", self.number(scope, 2), self.rng.randint(3, 5))

    def plain_number(self, scope):
        quest, it = self.quest(scope)
        match self.weighted(own=5 * bool(scope.numbers), value=3, member=2, items=1, stage=0.5):
            case "own":
                return self.pick(scope.numbers)
            case "value" if self.chance(0.5):
                return Call(self.some_global(), "GetValueInt", (), "Int")
            case "value":
                return cast(Call(self.some_global(), "GetValue", (), "Float"), "Int")
            case "member":
                return Member(self.quest_script(scope, quest.name), self.pick(("Count", "Level")))
            case "items":
                return Call(PLAYER, "GetItemCount", (Form(self.pick(self.mod.items), "MiscObject"),), "Int")
        return Call(it, "GetStage", (), "Int")

    def number(self, scope, depth):
        if depth and self.chance(0.2) and (call := self.call_helper(scope, "Int")):
            return call
        if depth and self.chance(0.6):
            op = self.pick("++-*/")
            right = self.pick((2, 3, -2)) if op == "/" else self.number(scope, depth - 1)
            return number(op, self.number(scope, depth - 1), right)
        return self.rng.randrange(4) if self.chance(0.3) else self.plain_number(scope)

    def test(self, scope, depth=1):
        quest, it = self.quest(scope)
        kind = self.weighted(compare=6, stage=1, done=2, quest=1, objective=0.7, dead=0.5, join=2 * depth, no=depth)
        match kind:
            case "compare":
                right = self.rng.randrange(3) if self.chance(0.7) else self.number(scope, 1)
                return truth(self.pick(COMPARISONS), self.number(scope, 1), right)
            case "stage":
                return truth(self.pick(COMPARISONS), Call(it, "GetStage", (), "Int"), self.pick(quest.stages))
            case "done":
                return Call(it, self.pick(("GetStageDone", "IsStageDone")), (self.pick(quest.stages),), "Bool")
            case "quest":
                return Call(it, self.pick(("IsRunning", "IsCompleted")), (), "Bool")
            case "objective":
                return Call(it, "IsObjectiveCompleted", (self.pick(quest.objectives),), "Bool")
            case "dead":
                return Call(self.some_actor(scope), "IsDead", (), "Bool")
            case "join":
                return truth(self.pick(("and", "or")), self.test(scope, 0), self.test(scope, 0))
        return truth("not", self.test(scope, 0))


# From the description to files.

MNEMONICS = {"+": "IADD", "-": "ISUBTRACT", "*": "IMULTIPLY", "/": "IDIVIDE", "%": "IMOD", "&": "STRCAT"}
MNEMONICS |= {"==": "COMPAREEQ", "<": "COMPARELT", "<=": "COMPARELTE", ">": "COMPAREGT", ">=": "COMPAREGTE"}
MNEMONICS |= {"[]": "ARRAYGETELEMENT", "length": "ARRAYLENGTH", "not": "NOT", "as": "CAST"}
# Skyrim's compiler puts these in every script.
STATE_FUNCTIONS = """.function GetState\n.return String\n.code\nRETURN ::State\n.endCode\n.endFunction
.function GotoState\n.paramTable\n.param newState String\n.endParamTable
.localTable\n.local ::NoneVar None\n.endLocalTable\n.code\nCALLMETHOD onEndState self ::NoneVar
ASSIGN ::State newState\nCALLMETHOD onBeginState self ::NoneVar\n.endCode\n.endFunction"""


def constant(value):
    return f'"{value}"' if isinstance(value, str) else str(value)


def property_name(variable):
    return variable.name.removeprefix("::").removesuffix("_var")


def table(kind, lines):
    return [f".{kind}", *lines, f".end{kind.split()[0]}"]


class _Compiler:
    """Gives a script's assembly, and the properties that hold the records which it names."""

    def __init__(self, script, mod, form_id):
        self.script, self.mod, self.form_id, self.forms, self.serial = script, mod, form_id, {}, count()

    def text(self):
        script, states = self.script, {self.script.auto_state: []}
        states[""] = [] if self.mod.is_fallout else [STATE_FUNCTIONS]
        for (state, name), function in script.functions.items():
            states.setdefault(state, []).extend(self.function(name, function))
        variables, properties = [], []
        for variable, value in (script.variables | dict.fromkeys(self.forms)).items():
            flags = f".userFlags {2 * (variable in (COUNT, LEVEL))}"
            variables += table(f"variable {variable.name} {variable.type}", [flags, f".initialValue {constant(value)}"])
            if variable.name.startswith("::"):
                head = f"property {property_name(variable)} {variable.type} auto"
                properties += table(head, [f".autoVar {variable.name}"])
        lines = [f".userFlags {2 * (COUNT in script.variables)}", f".autoState {script.auto_state}"]
        lines += table("variableTable", variables) + table("propertyTable", properties)
        lines += table("stateTable", [line for state, code in states.items() for line in table(f"state {state}", code)])
        head = [f".info ;pexgraph game {'fallout4' if self.mod.is_fallout else 'skyrim'}", ".endInfo"]
        head += table("userFlagsRef", [".flag hidden 0", ".flag conditional 1"])
        return "\n".join(head + table("objectTable", table(f"object {script.name} {script.parent}", lines)))

    def function(self, name, function):
        self.code, self.locals, self.is_global = [], {Name("::NoneVar", "None"): None}, function.is_global
        self.params = function.params
        self.block(function.body)
        lines = [f".return {function.type}"]
        lines += table("paramTable", [f".param {item.name} {item.type}" for item in function.params])
        lines += table("localTable", [f".local {item.name} {item.type}" for item in self.locals])
        return table(f"function {name}{' static' * function.is_global}", lines + table("code", self.code))

    def emit(self, *words):
        self.code.append(" ".join(words))

    def temp(self, type_name):
        if type_name == "None":
            return "::NoneVar"
        self.locals[name := Name(f"::temp{next(self.serial)}", type_name)] = None
        return name.name

    def block(self, statements):
        for statement in statements:
            first, second = f"label{next(self.serial)}", f"label{next(self.serial)}"
            match statement:
                case Assign(Member(owner, name), value):
                    value = self.value(value)
                    self.emit("PROPSET", name, self.value(owner), value)
                case Assign(target, value):
                    if target not in self.script.variables and target not in self.params:
                        self.locals[target] = None
                    self.emit("ASSIGN", target.name, self.value(value))
                case If(test, then, otherwise):
                    self.emit("JUMPF", self.value(test), first)
                    self.block(then)
                    self.code += [f"JUMP {second}", f"{first}:"]
                    self.block(otherwise)
                    self.emit(f"{second}:")
                case While(test, body):
                    self.emit(f"{first}:")
                    self.emit("JUMPF", self.value(test), second)
                    self.block(body)
                    self.code += [f"JUMP {first}", f"{second}:"]
                case Return(value):
                    self.emit("RETURN", self.value(value))
                case _:
                    self.value(statement)

    def value(self, expression):
        match expression:
            case Name(name):
                return name
            case Form(name, type_name) if self.is_global:
                # A global function has no properties.
                found = Call("Game", "GetFormFromFile", (self.form_id(name) & 0xFFFFFF, "Random.esp"), "Form")
                return self.value(cast(found, type_name))
            case Form(name, type_name):
                self.forms[variable := Name(f"::{name}{type_name}Of{self.script.name}_var", type_name)] = expression
                return variable.name
            case Member(owner, name):
                self.emit("PROPGET", name, self.value(owner), result := self.temp("Int"))
            case Op("!=", left, right):
                return self.value(truth("not", truth("==", left, right)))
            case Op("and" | "or" as op, left, right):
                result, done = self.temp("Bool"), f"label{next(self.serial)}"
                self.emit("CAST", result, self.value(left))
                self.emit("JUMPF" if op == "and" else "JUMPT", result, done)
                self.emit("CAST", result, self.value(right))
                self.emit(f"{done}:")
            case Op(op, left, right, type_name):
                operands = [self.operand(left, right), *([] if right is None else [self.value(right)])]
                self.emit(MNEMONICS[op], result := self.temp(type_name), *operands)
            case Call(owner, function, args, type_name):
                if owner == "Parent":
                    head = "CALLPARENT", function
                elif isinstance(owner, str):
                    head = "CALLSTATIC", owner, function
                else:
                    head = "CALLMETHOD", function, self.value(owner)
                values = [self.value(item) for item in args]
                self.emit(*head, result := self.temp(type_name), *values)
            case _:
                return constant(expression)
        return result

    def operand(self, left, right):
        """Copies a variable that the right side might change, so that an expression is read from left to right."""
        if isinstance(left, Name) and left.type == "Int" and isinstance(right, Call | Op):
            self.emit("ASSIGN", copy := self.temp("Int"), left.name)
            return copy
        return self.value(left)


class _Plugin:
    def __init__(self, mod):
        self.mod, self.build = mod, records.fallout4 if mod.is_fallout else records.skyrim
        self.ids, self.forms = {}, {}

    def id(self, name):
        return self.ids.setdefault(name, 0x01000800 + len(self.ids)) if name else 0

    def property_value(self, value):
        if not isinstance(value, Form):
            return value
        quest, _, alias = value.name.partition("Alias")
        return Ref(self.id(quest), int(alias or -1))

    def attached(self, item):
        if item is None:
            return None
        script, values = Attached(item, {}) if isinstance(item, str) else item
        values = values | self.forms[script] | self.forms.get(self.mod.scripts[script].parent, {})
        return {script: {property_name(variable): self.property_value(value) for variable, value in values.items()}}

    def begin_and_end(self, script):
        functions = self.mod.scripts[script].functions if script else ()
        found = {name.lower(): name for name in ("Begin", "End") if ("", name) in functions}
        return {"fragments": self.attached(script), **found}

    def when(self, conditions):
        return [self.condition(*item) for item in conditions]

    def condition(self, asks, about, op, value, or_next):
        value = Ref(self.id(value)) if isinstance(value, str) else value
        if asks == "variable":
            return records.variable_condition(self.id(about[0]), about[1], op, value, or_next)
        function = {
            "stage": plugins.GET_STAGE,
            "done": plugins.GET_STAGE_DONE,
            "value": plugins.GET_GLOBAL_VALUE,
            "items": plugins.GET_ITEM_COUNT,
            "dead": records.GET_DEAD,
            "running": records.GET_QUEST_RUNNING,
            "completed": records.GET_QUEST_COMPLETED,
            "id": records.GET_IS_ID,
            "alias": records.GET_IS_ALIAS_REF,
        }[asks]
        params = [self.id(item + "Base" * (asks == "id")) if isinstance(item, str) else item for item in about]
        reference = params.pop() if asks == "dead" else records.PLAYER * (asks == "items")
        run_on = plugins.REFERENCE if reference else 0
        return plugins.condition(function, op, value, *params, flags=or_next, run_on=run_on, reference=reference)

    def quest(self, quest):
        stages = []
        for stage, entries in quest.stages.items():
            built = [
                records.entry(item.text, when=self.when(item.when), flags=item.completes, run=item.fragment)
                for item in entries
            ]
            flags = {quest.start_up: records.START_UP, quest.shut_down: records.SHUT_DOWN}.get(stage, 0)
            stages.append(records.stage(stage, *built, flags=flags))
        flags = records.START_ENABLED * quest.starts_enabled | records.REPEATS_STAGES * quest.repeats_stages
        return self.build.quest(
            self.id(quest.name),
            quest.name,
            *stages,
            name=quest.name,
            flags=flags | records.RUNS_ONCE * quest.runs_once,
            priority=quest.priority,
            when=self.when(quest.when),
            objectives=[self.build.objective(*item) for item in quest.objectives.items()],
            aliases=[
                records.alias(at, item.reference, reference=self.id(item.reference), scripts=self.attached(item.script))
                for at, item in enumerate(quest.aliases)
            ],
            scripts=self.attached(quest.script),
            fragments=self.attached(quest.fragments),
        )

    def info(self, line):
        return self.build.info(
            self.id(line.name),
            *line.responses,
            when=self.when(line.when),
            flags=records.GOODBYE * line.goodbye | records.SAY_ONCE * line.once | records.CONTINUES * line.continues,
            prompt=line.prompt,
            leads_to=[self.id(name) for name in line.links],
            scene=self.id(line.scene),
            stages=line.sets_stage and (-1, line.sets_stage),
            **self.begin_and_end(line.fragments),
        )

    def topic(self, topic):
        form, quest, branch = self.id(topic.name), self.id(topic.quest), self.id(topic.branch)
        if flags := {"top": records.TOP_LEVEL, "blocking": records.BLOCKING}.get(topic.kind):
            yield self.build.branch(branch, topic.branch, quest, form, flags)
        subtype = {"scene": "SCEN", "greeting": "GREE" if self.mod.is_fallout else "HELO"}.get(topic.kind, "CUST")
        settings = {"prompt": topic.prompt, "branch": branch, "priority": topic.priority, "subtype": subtype}
        yield self.build.topic(form, topic.name, quest, *map(self.info, topic.lines), **settings)

    def scene(self, scene):
        phases, actions = [], []
        for at, phase in enumerate(scene.phases):
            phases.append(records.phase(when=self.when(phase.when), begin=phase.begin, end=phase.end))
            if phase.exchanges:
                pairs = [[self.id(name) for name in pair] for pair in phase.exchanges]
                actions.append(records.player_dialogue(phase.alias, at, *pairs))
            else:
                actions.append(
                    records.says(phase.alias, self.id(phase.topic), at) if phase.topic else records.timer(1, at)
                )
        flags = records.BEGINS_WITH_QUEST * scene.begins_with_quest | records.STOPS_QUEST * scene.stops_quest
        flags |= records.HAS_PLAYER_DIALOGUE * any(phase.exchanges for phase in scene.phases)
        form, quest, fragments = self.id(scene.name), self.id(scene.quest), self.begin_and_end(scene.fragments)
        return self.build.scene(form, scene.name, quest, phases, actions, flags=flags, **fragments)

    def terminal(self, terminal):
        items = [
            records.terminal_item(
                at,
                item.label,
                shows=item.shows,
                submenu=self.id(item.submenu),
                when=self.when(item.when),
                run=item.fragment,
            )
            for at, item in enumerate(terminal.items, 1)
        ]
        name, bodies = terminal.name, [(text, self.when(when)) for text, when in terminal.bodies]
        return self.build.terminal(
            self.id(name), name, name, *items, bodies=bodies, fragments=self.attached(terminal.fragments)
        )

    def records(self):
        mod, build, placed = self.mod, self.build, []
        yield from (plugins.glob(self.id(name), name, value) for name, value in mod.globals.items())
        yield from (build.misc(self.id(name), name, name) for name in mod.items)
        yield from (build.form_list(self.id(name), name, *map(self.id, items)) for name, items in mod.lists.items())
        for name, (text, buttons) in mod.messages.items():
            yield plugins.message(self.id(name), name, text, *(plugins.button(a, *self.when(b)) for a, b in buttons))
        for name, item in mod.references.items():
            base = self.id(f"{name}Base"), f"{name}Base", name
            yield build.npc(*base) if item.is_actor else build.named("ACTI", *base)
            settings = {
                "kind": "ACHR" if item.is_actor else "REFR",
                "flags": records.INITIALLY_DISABLED * item.disabled,
            }
            placed.append(build.placed(self.id(name), name, base[0], scripts=self.attached(item.script), **settings))
        yield build.cell(self.id("Yard"), "Yard", "Yard", *placed)
        yield from map(self.quest, mod.quests.values())
        yield from (record for topic in mod.topics.values() for record in self.topic(topic))
        yield from map(self.scene, mod.scenes.values())
        yield from map(self.terminal, mod.terminals.values())


def write_mod(mod, folder):
    (folder / "Scripts").mkdir(parents=True)
    plugin = _Plugin(mod)
    for name, script in mod.scripts.items():
        compiler = _Compiler(script, mod, plugin.id)
        assembled = read_pas(compiler.text().encode(), f"{name}.pas")
        assert not assembled.findings, assembled.findings
        (folder / "Scripts" / f"{name}.pex").write_bytes(write_pex(assembled.script))
        plugin.forms[name] = compiler.forms
    (folder / "Random.esp").write_bytes(plugin.build.plugin(*plugin.records()))
