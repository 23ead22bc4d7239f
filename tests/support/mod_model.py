"""The game's rules in docs/adapting.md, run on what random_mods describes. It shares no code with adapt.

It talks to a `screen`, which has `say(speaker, text)` and `choose(prompt, labels, may_leave)`, which gives a label.
"""

import operator
from collections import Counter
from copy import copy
from dataclasses import dataclass, field
from functools import partial

from random_mods import Assign, Call, Form, If, Member, Name, Op, Return, While

LEAVE = "(Leave)"
VERBS = {"OnDeath": "Kill", "OnActivate": "Use", "OnTriggerEnter": "Go to"}
MAX_DEPTH, MAX_SCENE_ROUNDS = 30, 4


def divide(left, right):
    return int(left / right)


OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": divide, "&": operator.add}
OPERATORS |= {"%": lambda left, right: left - divide(left, right) * right, "[]": operator.getitem}
OPERATORS |= {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le}
OPERATORS |= {">": operator.gt, ">=": operator.ge}
CASTS = {"Int": int, "Float": float, "String": str}


def owners_in(quest):
    return [quest.name, *((quest.name, at) for at in range(len(quest.aliases)))]


class Unspecified(Exception):
    """The rules do not say what happens next."""


class _Returned(Exception):
    pass


@dataclass
class _Frame:
    """`me` is a record's name, or (quest, alias). `quest` is the one whose fragment or event began the calls."""

    me: object
    script: str
    quest: str | None
    locals: dict = field(default_factory=dict)
    has_stopped_quest: bool = False


class Game:
    def __init__(self, mod, screen):
        self.mod, self.screen, self.depth, self.used = mod, screen, 0, Counter()
        # All that changes, by (kind, whose, ...).
        self.state = {("value", name): value for name, value in mod.globals.items()}
        self.state |= {("disabled", name): item.disabled for name, item in mod.references.items()}
        self.attached = {name: item.script for name, item in (mod.quests | mod.references).items() if item.script}
        for quest in mod.quests.values():
            self.attached |= {(quest.name, at): item.script for at, item in enumerate(quest.aliases) if item.script}

    def fork(self, screen):
        other = copy(self)
        other.state, other.screen, other.used = dict(self.state), screen, Counter()
        return other

    def get(self, *key):
        return self.state.get(key, 0)

    def flags(self):
        found = {f"global.{name.lower()}": self.get("value", name) for name in self.mod.globals}
        for name, quest in self.mod.quests.items():
            found[f"stage.{name.lower()}"] = self.get("stage", name)
            found |= {f"stage.{name.lower()}.done.{stage}": self.get("done", name, stage) for stage in quest.stages}
        return found

    # The hub

    def begin(self):
        enabled = [quest for quest in self.mod.quests.values() if quest.starts_enabled]
        self.state |= {("running", quest.name): True for quest in enabled}
        for quest in enabled:
            if self.get("running", quest.name):
                self.open(quest, is_fresh=True)
        for name in self.mod.references:
            self.send(name, "OnInit")

    def reach_hub(self):
        for _ in range(MAX_SCENE_ROUNDS):
            for scene in self.mod.scenes.values():
                if self.get("playing", scene.name):
                    self.play_scene(scene)
                    if self.get("playing", scene.name):
                        raise Unspecified("a scene starts itself")
        if any(self.get("playing", name) for name in self.mod.scenes):
            raise Unspecified("scenes start each other without end")

    def actions(self):
        """What the player could do now, by the hub's label for it. Some of it may come to nothing."""
        found = {"Read the journal": (Game.read_journal,)}
        for name, reference in self.mod.references.items():
            if not self.get("disabled", name) and not self.get("dead", name):
                if reference.is_actor:
                    found[f"Talk to {name}"] = Game.talk, name
                if reference.event:
                    found[f"{VERBS[reference.event]} {name}"] = Game.happen, reference
        for name, terminal in self.mod.terminals.items():
            if not terminal.is_submenu:
                found[f"Use {name}"] = Game.use_terminal, terminal
        return found

    def do(self, label):
        method, *args = self.actions()[label]
        method(self, *args)

    def read_journal(self):
        for name, quest in self.mod.quests.items():
            if self.get("running", name) and not self.get("completed", name):
                if text := self.get("entry", name):
                    self.screen.say(name, text)
                for index, text in quest.objectives.items():
                    if self.get("displayed", name, index) and not self.get("achieved", name, index):
                        self.screen.say("Objective", text)

    def happen(self, reference, who="Player", own_quest=None):
        if self.get("happening", reference.name):
            raise Unspecified("an event sends itself")
        self.state["happening", reference.name] = True
        if reference.is_actor:
            self.state["dead", reference.name] = True
        self.used["event of a reference"] += self.send(reference.name, reference.event, who)
        for name, quest in self.mod.quests.items():
            for at, alias in enumerate(quest.aliases):
                if alias.reference == reference.name and (self.get("running", name) or name == own_quest):
                    self.require_running(name)
                    self.used["event of an alias"] += self.send((name, at), reference.event, who)
        self.state["happening", reference.name] = False

    # Quests

    def holds(self, conditions, speaker=None, quest=None):
        """OR binds tighter than AND."""
        passed = False
        for asks, about, op, value, or_next in conditions:
            match asks:
                case "id":
                    answer = speaker == about[0]
                case "alias":
                    answer = speaker == quest.aliases[about[0]].reference
                case "variable":
                    answer = self.variable(about[0], Name(about[1]))
                case _:
                    answer = self.get(asks, *about)
            passed |= OPERATORS[op](answer, self.get("value", value) if isinstance(value, str) else value)
            if not or_next:
                if not passed:
                    return False
                passed = False
        return True

    def require_running(self, name):
        if not self.get("running", name):
            raise Unspecified("a quest's own fragment takes it to be running")

    def start(self, quest):
        name = quest.name
        if self.get("stopping", name):
            raise Unspecified("a quest starts during its shut-down stage")
        if self.get("running", name):
            return
        if self.get("starting", name):
            raise Unspecified("a quest restarts as it starts")
        was_stopped = self.get("stopped", name)
        self.used["restart"] += was_stopped
        if was_stopped and not quest.runs_once:
            self.state = {key: value for key, value in self.state.items() if key[1] not in owners_in(quest)}
        self.state["running", name] = True
        self.open(quest, is_fresh=not (was_stopped and quest.runs_once))

    def open(self, quest, is_fresh):
        self.state["starting", quest.name] = True
        for owner in owners_in(quest) if is_fresh else ():
            self.send(owner, "OnInit")
        if quest.start_up:
            self.run_stage(quest, quest.start_up)
        self.state["starting", quest.name] = False
        for scene in self.mod.scenes.values():
            if scene.quest == quest.name and scene.begins_with_quest:
                self.state["playing", scene.name] = self.get("running", quest.name)

    def stop(self, quest):
        if not self.get("running", quest.name):
            return
        self.state |= {("running", quest.name): False, ("stopped", quest.name): True}
        self.state |= {("playing", name): False for name, scene in self.mod.scenes.items() if scene.quest == quest.name}
        if quest.shut_down:
            self.used["shut-down stage"] += 1
            self.state["stopping", quest.name] = True
            self.run_stage(quest, quest.shut_down)
            self.state["stopping", quest.name] = False

    def set_stage(self, quest, stage):
        self.used["stage that starts its quest"] += not self.get("running", quest.name)
        self.start(quest)
        if not self.get("running", quest.name):
            raise Unspecified("a quest stops as it starts")
        self.run_stage(quest, stage)

    def run_stage(self, quest, stage):
        name = quest.name
        if self.get("done", name, stage):
            if not quest.repeats_stages:
                return
            self.used["repeated stage"] += 1
        self.state |= {("done", name, stage): True, ("stage", name): max(stage, self.get("stage", name))}
        for entry in [entry for entry in quest.stages[stage] if self.holds(entry.when)]:
            if entry.text:
                self.state["entry", name] = entry.text
                self.screen.say("Journal", entry.text)
            if entry.completes:
                self.complete(quest)
            self.run_fragment(name, name, quest.fragments, entry.fragment)

    def complete(self, quest):
        if not self.get("completed", quest.name):
            self.state["completed", quest.name] = True
            self.screen.say(None, f"Quest completed: {quest.name}")

    # Dialogue

    def first_line(self, topic, speaker):
        quest = self.mod.quests[topic.quest]
        if not self.get("running", quest.name) or not self.holds(quest.when):
            return None
        unsaid = (line for line in topic.lines if not self.get("said", line.name, speaker))
        return next((line for line in unsaid if self.holds(line.when, speaker, quest)), None)

    def open_topics(self, topics, speaker):
        """{label: (topic, line)}"""
        lines = ((topic, self.first_line(topic, speaker)) for topic in topics)
        return {line.prompt or topic.prompt or line.name: (topic, line) for topic, line in lines if line}

    def opening(self, kind, speaker):
        topics = [topic for topic in self.mod.topics.values() if topic.kind == kind]
        topics.sort(key=lambda topic: -self.mod.quests[topic.quest].priority)
        return next(iter(self.open_topics(topics, speaker).values()), None)

    def talk(self, speaker):
        if first := self.opening("blocking", speaker) or self.opening("greeting", speaker):
            self.used[first[0].kind] += 1
            if not self.follow(*first, speaker):
                return
        topics = sorted((item for item in self.mod.topics.values() if item.kind == "top"), key=lambda it: -it.priority)
        while not self.opening("blocking", speaker) and (menu := self.open_topics(topics, speaker)):
            label = self.screen.choose(None, [*menu, "Goodbye"], False)
            if label == "Goodbye" or not self.follow(*menu[label], speaker):
                return

    def follow(self, topic, line, speaker):
        """Speaks a line and those that it leads to. False if that ends the conversation."""
        while True:
            self.speak(topic, line, speaker)
            if line.scene:
                self.used["scene after a line"] += 1
                self.play_scene(self.mod.scenes[line.scene])
            if line.goodbye or line.scene:
                self.used["goodbye"] += line.goodbye
                return False
            if not (menu := self.open_topics([self.mod.topics[name] for name in line.links], speaker)):
                return True
            self.used["invisible continue" if line.continues else "links"] += 1
            label = next(iter(menu)) if line.continues else self.screen.choose(None, list(menu), True)
            if label == LEAVE:
                return False
            topic, line = menu[label]

    def speak(self, topic, line, speaker):
        if line.once:
            self.used["say once"] += 1
            self.state["said", line.name, speaker] = True
        self.run_fragment(line.name, topic.quest, line.fragments, "Begin")
        for text in line.responses:
            self.screen.say(speaker, text)
        self.run_fragment(line.name, topic.quest, line.fragments, "End")
        if line.sets_stage:
            self.require_running(topic.quest)
            self.set_stage(self.mod.quests[topic.quest], line.sets_stage)

    def speak_topic(self, name, speaker):
        if line := self.first_line(self.mod.topics[name], speaker):
            self.speak(self.mod.topics[name], line, speaker)

    # Scenes and terminals

    def play_scene(self, scene):
        quest = self.mod.quests[scene.quest]
        if not self.get("running", quest.name):
            return
        self.state["playing", scene.name] = True
        self.used["scene"] += 1
        for answer in self.scene_parts(scene, quest):
            if answer == LEAVE:
                self.state["playing", scene.name] = False
                return
            if not self.get("playing", scene.name):
                self.used["stopped scene"] += 1
                break
        is_finished, self.state["playing", scene.name] = self.get("playing", scene.name), False
        self.run_fragment(scene.name, quest.name, scene.fragments, "End")
        if scene.stops_quest and is_finished:
            self.stop(quest)

    def scene_parts(self, scene, quest):
        """Yields after each part, since any of them may stop the scene."""
        run = partial(self.run_fragment, scene.name, quest.name, scene.fragments)
        yield run("Begin")
        for phase in scene.phases:
            if not self.holds(phase.when):
                self.used["skipped phase"] += 1
                continue
            yield run(phase.begin)
            actor, replies = quest.aliases[phase.alias].reference, dict(phase.exchanges)
            if phase.topic:
                yield self.speak_topic(phase.topic, actor)
            if menu := self.open_topics([self.mod.topics[name] for name in replies], "Player"):
                self.used["player dialogue"] += 1
                yield (label := self.screen.choose(None, list(menu), True))
                yield self.speak(*menu[label], "Player")
                yield self.speak_topic(replies[menu[label][0].name], actor)
            yield run(phase.end)

    def use_terminal(self, terminal):
        while True:
            if body := next((text for text, when in terminal.bodies if self.holds(when)), None):
                self.screen.say(None, body)
            items = {item.label: item for item in terminal.items if self.holds(item.when)}
            label = self.screen.choose(None, [*items, "(Back)" if terminal.is_submenu else "(Log off)"], False)
            if not (item := items.get(label)):
                return
            self.used["terminal"] += 1
            if item.shows:
                self.screen.say(None, item.shows)
            self.run_fragment(terminal.name, None, terminal.fragments, item.fragment)
            if item.submenu:
                self.use_terminal(self.mod.terminals[item.submenu])

    # Scripts

    def lineage(self, script):
        while script in self.mod.scripts:
            yield self.mod.scripts[script]
            script = self.mod.scripts[script].parent

    def variable(self, owner, name):
        script, values = self.attached[owner]
        declared = next(item.variables[name] for item in self.lineage(script) if name in item.variables)
        value = self.state.get(("variable", owner, name), values.get(name, declared))
        return value.name if isinstance(value, Form) else value

    def state_of(self, owner):
        return self.state.get(("state", owner), self.mod.scripts[self.attached[owner].script].auto_state)

    def find(self, owner, function, script=None):
        """The current state of any script in the line comes before the empty state of all."""
        if owner not in self.attached:
            return None
        scripts = list(self.lineage(script or self.attached[owner].script))
        places = ((item, (state, function)) for state in (self.state_of(owner), "") for item in scripts)
        return next(((item.name, item.functions[key]) for item, key in places if key in item.functions), None)

    def send(self, owner, event, *args):
        if found := self.find(owner, event):
            quest = owner[0] if isinstance(owner, tuple) else owner
            self.run(owner, quest if quest in self.mod.quests else None, *found, args)
        return bool(found)

    def has_fragment(self, script, function):
        return script and ("", function) in self.mod.scripts[script].functions

    def run_fragment(self, me, quest, script, function):
        if self.has_fragment(script, function):
            self.run(me, quest, script, self.mod.scripts[script].functions["", function], ())

    def run(self, me, quest, script, function, args):
        if self.depth > MAX_DEPTH:
            raise Unspecified("calls go on without end")
        self.depth += 1
        try:
            self.block(function.body, _Frame(me, script, quest, dict(zip(function.params, args, strict=False))))
        except _Returned as returned:
            return returned.args[0]
        finally:
            self.depth -= 1

    def block(self, statements, frame):
        for statement in statements:
            match statement:
                case Assign(Member(owner, name), value):
                    value = self.value(value, frame)
                    self.state["variable", self.value(owner, frame), Name(f"::{name}_var")] = value
                case Assign(name, value):
                    value = self.value(value, frame)
                    if name in self.mod.scripts[frame.script].variables:
                        self.state["variable", frame.me, name] = value
                    else:
                        frame.locals[name] = value
                case If(test, then, otherwise):
                    self.block(then if self.value(test, frame) else otherwise, frame)
                case While(test, body):
                    while self.value(test, frame):
                        self.used["loop"] += 1
                        self.block(body, frame)
                case Return(value):
                    raise _Returned(self.value(value, frame))
                case _:
                    self.value(statement, frame)

    def value(self, expression, frame):
        match expression:
            case Form(name):
                return name
            case Name("self"):
                return frame.me
            case Name():
                return frame.locals[expression] if expression in frame.locals else self.variable(frame.me, expression)
            case Member(owner, name):
                return self.variable(self.value(owner, frame), Name(f"::{name}_var"))
            case Op("and", left, right):
                return self.value(left, frame) and self.value(right, frame)
            case Op("or", left, right):
                return self.value(left, frame) or self.value(right, frame)
            case Op("not", left):
                return not self.value(left, frame)
            case Op("length", left):
                return len(self.value(left, frame))
            case Op("as", left, _, type_name):
                return CASTS.get(type_name, lambda same: same)(self.value(left, frame))
            case Op(op, left, right):
                result = OPERATORS[op](self.value(left, frame), self.value(right, frame))
                return result if op in "&[]" else (result + 2**31) % 2**32 - 2**31
            case Call(owner, function, args):
                return self.call(self.value(owner, frame), function, [self.value(item, frame) for item in args], frame)
        return expression

    def call(self, owner, function, args, frame):
        if owner == "Parent":
            self.used["parent"] += 1
            return self.run(frame.me, None, *self.find(frame.me, function, self.mod.scripts[frame.script].parent), args)
        if owner == "Util":
            return self.run(None, frame.quest, owner, self.mod.scripts[owner].functions["", function], args)
        if found := self.find(owner, function):
            self.used["result"] += found[1].type != "None"
            self.used["call to another script"] += owner != frame.me
            return self.run(owner, frame.quest, *found, args)
        if owner in self.mod.quests:
            return self.call_quest(self.mod.quests[owner], function, args, frame)
        return self.call_native(owner, function, args, frame)

    def call_quest(self, quest, function, args, frame):
        name = quest.name
        if function in ("SetStage", "SetCurrentStageID", "Start", "Stop", "IsRunning") and frame.quest == name:
            if not frame.has_stopped_quest:
                self.require_running(name)
            frame.has_stopped_quest |= function == "Stop"
        match function, *args:
            case "SetStage" | "SetCurrentStageID", stage:
                self.used["stage from a stage"] += frame.script.startswith("QF_")
                self.set_stage(quest, stage)
            case ("Start",):
                self.start(quest)
            case ("Stop",):
                self.stop(quest)
            case ("CompleteQuest",):
                self.complete(quest)
            case "SetObjectiveDisplayed", index, *_:
                if not self.get("displayed", name, index) and not self.get("achieved", name, index):
                    self.state["displayed", name, index] = True
                    self.screen.say("Objective", quest.objectives[index])
            case "SetObjectiveCompleted", index, _:
                self.state["achieved", name, index] = True
            case "IsObjectiveCompleted", index:
                return self.get("achieved", name, index)
            case "GetStageDone" | "IsStageDone", stage:
                return self.get("done", name, stage)
            case _:
                return self.get(
                    {"GetStage": "stage", "IsRunning": "running", "IsCompleted": "completed"}[function], name
                )
        return None

    def call_native(self, owner, function, args, frame):
        match function, *args:
            case "Notification", text:
                self.screen.say(None, text)
            case "Show", shown, *_:
                return self.show(self.mod.messages[owner], shown)
            case ("GetPlayer",):
                return "Player"
            case ("GetOwningQuest",):
                return frame.quest
            case ("GetActorReference",):
                self.require_running(frame.quest)
                return self.mod.quests[frame.quest].aliases[int(owner[-1])].reference
            case ("GetValue" | "GetValueInt",):
                return self.get("value", owner)
            case "SetValue" | "SetValueInt" | "Mod", value:
                self.state["value", owner] = int(value) + self.get("value", owner) * (function == "Mod")
            case "GetItemCount", item:
                return self.get("items", item)
            case "AddItem" | "RemoveItem", item, number, *_:
                self.state["items", item] = max(
                    0, self.get("items", item) + number * (1 if function == "AddItem" else -1)
                )
            case ("GetSize",):
                return len(self.mod.lists[owner])
            case "GetAt", index:
                self.used["form list"] += 1
                return self.mod.lists[owner][index]
            case "Enable" | "Disable", _:
                self.state["disabled", owner] = function == "Disable"
            case ("IsDead",):
                return self.get("dead", owner)
            case "Kill", killer:
                if not self.get("dead", owner):
                    self.happen(self.mod.references[owner], killer, frame.quest)
            case "Activate", who, _:
                if self.mod.references[owner].event == "OnActivate":
                    self.happen(self.mod.references[owner], who, frame.quest)
            case ("Start",):
                self.state["playing", owner] = self.get("running", self.mod.scenes[owner].quest)
            case "GotoState", state:
                self.used["state"] += 1
                self.send(owner, "OnEndState")
                self.state["state", owner] = state
                self.send(owner, "OnBeginState")
            case _:
                raise NotImplementedError(function)
        return None

    def show(self, message, shown):
        if not message.buttons:
            self.screen.say(None, message.text % shown)
            return 0
        self.used["message"] += 1
        labels = [label for label, when in message.buttons]
        passing = [label for label, when in message.buttons if self.holds(when)]
        return labels.index(self.screen.choose(message.text, passing, False))
