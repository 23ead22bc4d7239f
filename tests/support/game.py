"""A stand-in for the game, which runs an installed Data folder in the interpreter.

It shares nothing with the code that makes mods: a box is whatever the plugin's record says, with the buttons whose
conditions hold. `load` puts another version in place under a running play, by the rules for saves in the Creation Kit's
wiki: running functions keep their code, and variables go by name.
"""

import re
from typing import NamedTuple

from pexgraph import GameObject, Interpreter, StopPlay, read_pex
from pexgraph.frontend.plugin.reader import open_plugins
from pexgraph.middle.plugin.ctda import read_conditions
from pexgraph.middle.plugin.tree import records_in
from pexgraph.middle.plugin.vmad import read_fragments, read_scripts

TYPES = {b"MESG": "Message", b"GLOB": "GlobalVariable", b"QUST": "Quest", b"BOOK": "Book", b"NOTE": "Holotape"}
_PARENTS = {"form", "objectreference"}


class Box(NamedTuple):
    text: str
    buttons: list[str]


class Vm(Interpreter):
    def can_be(self, value, type_name):
        return type_name.lower() in (value.type.lower(), *_PARENTS)

    def load(self, scripts, quest):
        before = {each.type: self.find_class(each.type).variables for each in quest}
        self.objects = {item.name.lower(): (script, item) for script in scripts for item in script.objects}
        self.classes = {}
        for instance in quest:
            now = self.find_class(instance.type)
            kept = [
                key
                for name, (key, _) in now.variables.items()
                if before[instance.type].get(name) == now.variables[name]
            ]
            values = now.defaults | {key: instance.variables[key] for key in kept}
            instance.variables.clear()
            instance.variables.update(values)


def scripts_in(folder):
    return [read_pex(path.read_bytes()) for path in sorted(folder.glob("**/*.pex"))]


class Game:
    """`reader` is given each box, and returns the position of a button among those shown."""

    def __init__(self, data, reader, random=None, others=(), encoding=None, max_steps=2_000_000):
        self.reader, self.others, self.encoding = reader, others, encoding
        self.values, self.inventory, self.stages = {}, {}, {}
        self.timers, self.can_fight = [], True
        self.log, self.notices, self.on_wait = [], [], lambda seconds: None
        natives = {
            "Game.GetFormFromFile": self._form,
            "Game.GetPlayer": lambda: GameObject("Actor", "player"),
            "Game.IsFightingControlsEnabled": lambda: self.can_fight,
            "RegisterForSingleUpdate": lambda quest, seconds: self.timers.append((quest, "OnUpdate")),
            "StartTimer": lambda quest, seconds, number: self.timers.append((quest, "OnTimer", number)),
            "Actor.AddItem": lambda _, item, count, silent: self._carry(item, count),
            "Actor.RemoveItem": lambda _, item, count, silent, to: self._carry(item, -count),
            "Actor.GetItemCount": lambda _, item: self.inventory.get(item.name, 0),
            "GlobalVariable.GetValue": lambda setting: self.values.get(setting.name, 0.0),
            "GlobalVariable.SetValue": lambda setting, value: self.values.update({setting.name: value}),
            "Quest.SetStage": lambda quest, stage: not self.stages.update({quest.name: stage}),
            "Quest.GetStage": lambda quest: self.stages.get(quest.name, 0),
            "Message.Show": self._show,
            "Debug.MessageBox": self.notices.append,
            "Debug.Trace": lambda text, severity: self.log.append(text),
            "Utility.Wait": lambda seconds: self.on_wait(seconds),
            "Utility.RandomFloat": lambda low, high: low + (high - low) * random(),
        }
        self.vm, self.quest = Vm([], natives, max_steps), []
        self.load(data)

    def load(self, data):
        (path,) = data.glob("*.esp")
        plugins = open_plugins([path, *self.others], self.encoding)
        self.records = {record.form: record for plugin in plugins for record in records_in(plugin.members)}
        self.vm.load(scripts_in(data), self.quest)
        (self.quest_form,) = (f for f, r in self.records.items() if r.type == b"QUST" and f.plugin == path.name.lower())
        quest = self.records[self.quest_form]
        assert self._field(quest, b"DNAM")[0] & 1, "it starts with the game"
        for script in read_scripts(quest, self._field(quest, b"VMAD")):
            if all(each.type.lower() != script.name for each in self.quest):
                self.quest.append(self.vm.new(script.name, self.quest[0] if self.quest else None))
                if ("", "oninit", 0) in self.vm.find_class(script.name).functions:
                    self.vm.call(self.quest[-1], "OnInit")

    def use_item(self):
        """Reads the book that the player was given, or plays the holotape and picks its one item."""
        (item,) = (self.records[form] for form in self.inventory if form.plugin == self.quest_form.plugin)
        if item.type == b"BOOK":
            (script,) = read_scripts(item, self._field(item, b"VMAD"))
            return self.vm.call(self.vm.new(script.name), "OnRead")
        terminal = self.records[item.link(self._field(item, b"SNAM"))]
        (fragment,) = read_fragments(terminal, self._field(terminal, b"VMAD"))
        assert fragment.number == int.from_bytes(self._field(terminal, b"ITID"), "little")
        return self.vm.call(self.vm.new(fragment.script), fragment.function, None)

    def script(self, name):
        return next(each for each in self.quest if each.type == name)

    @staticmethod
    def _field(record, wanted):
        return next(data for name, data in record.fields() if name == wanted)

    def _form(self, local_id, plugin):
        form = plugin.lower(), local_id
        if form == self.quest_form:
            return self.quest[0]
        record = self.records.get(form)
        return record and GameObject(TYPES.get(record.type, "MiscObject"), record.form)

    def _carry(self, item, count):
        self.inventory[item.name] = max(0, self.inventory.get(item.name, 0) + count)

    def _show(self, message, *numbers):
        record, buttons = self.records[message.name], []
        for name, data in record.fields():
            if name == b"ITXT":
                buttons.append((record.text(name, data), []))
            elif name == b"CTDA":
                buttons[-1][1].extend(read_conditions(record, [(name, data)]))
        raw = self._field(record, b"DESC")
        template = record.text(b"DESC", raw)
        text = template % numbers[: len(re.findall("%[^%]", template.replace("%%", "")))]
        assert len(numbers) == 9 and self._field(record, b"DNAM") == b"\1\0\0\0", "it is a box"
        assert max(len(raw), len(raw) + len(text) - len(template)) <= 1023 and len(buttons) <= 10
        assert "<" not in text + "".join(label for label, _ in buttons)
        shown = [at for at, (_, conditions) in enumerate(buttons) if all(map(self._holds, conditions))]
        self.vm.steps = 0
        return shown[self.reader(Box(text, [buttons[at][0] for at in shown]))]

    def _holds(self, condition):
        assert (condition.function, condition.op) == ("GetGlobalValue", "eq")
        assert self.records[condition.parameters[0]].type == b"GLOB"
        return self.values.get(condition.parameters[0], 0.0) == condition.value


class Presses:
    """A reader who presses the buttons with these labels, and leaves when they run out."""

    def __init__(self, *labels):
        self.labels, self.boxes = list(labels), []

    def __call__(self, box):
        self.boxes.append(box)
        if box.buttons == ["Continue"]:
            return 0
        if not self.labels:
            raise StopPlay
        return box.buttons.index(self.labels.pop(0))

    @property
    def lines(self):
        return [box.text for box in self.boxes if box.buttons == ["Continue"]]


class Hosted:
    """The same for a story compiled to PEX, with `reader` in the place of PexGraphHost."""

    def __init__(self, folder, reader):
        self.notices, self.on_wait = [], lambda seconds: None
        natives = {
            "PexGraphHost.Say": lambda speaker, text: reader(Box(text, ["Continue"])),
            "PexGraphHost.Choose": lambda prompt, options, enabled: reader(Box(prompt, list(options))),
            "PexGraphHost.Perform": lambda op, args: self.notices.append(args),
            "Utility.Wait": lambda seconds: self.on_wait(seconds),
        }
        self.vm, self.quest = Vm([], natives), []
        self.load(folder)

    def load(self, folder):
        self.vm.load(scripts := scripts_in(folder), self.quest)
        for script in scripts:
            if script.name != "PexGraphHost" and all(each.type != script.name for each in self.quest):
                self.quest.append(self.vm.new(script.name, self.quest[0] if self.quest else None))

    def script(self, name):
        return next(each for each in self.quest if each.type == name)
