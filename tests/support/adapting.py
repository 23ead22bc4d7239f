"""Builds a mod, adapts it, checks the story, and plays it by the labels of its options.

In a script's code, "; " ends an instruction, `$Name` is a property's variable, and `_` takes a result of None.
"""

import json
import re
from functools import cached_property
from itertools import count
from random import Random

import plugins
from assembling import function
from plugins import GET_GLOBAL_VALUE, GET_STAGE, Ref, condition
from quest_records import GET_IS_ID, TOP_LEVEL, OfQuest, skyrim

import pexgraph
from pexgraph import Options, Player, Stage, StopPlay

FIRST_FORM = 0x01000800
LOCALS = "i Int, j Int, f Float, b Bool, s String, o ObjectReference, who Actor, x Form, q Quest, ::NoneVar None"
_TYPES = {b"QUST": "Quest", b"GLOB": "GlobalVariable", b"MESG": "Message", b"SCEN": "Scene", b"FLST": "FormList"}
_TYPES |= {b"REFR": "ObjectReference", b"ACHR": "Actor", b"KYWD": "Keyword", b"FACT": "Faction"}
_TYPES |= {int: "Int", float: "Float", str: "String", bool: "Bool"}
_MAX_LINES = 2_000  # more than any test's story has, unless it spins


def say(text):
    return f'CALLSTATIC Debug Notification _ "{text}"'


def say_value(variable):
    return f"CAST s {variable}; CALLSTATIC Debug Notification _ s"


def either(test, then, otherwise="NOOP", label="a"):
    """`test` leaves its answer in `b`."""
    return f"{test}; JUMPF b {label}_else; {then}; JUMP {label}_end; {label}_else:; {otherwise}; {label}_end:"


def code(name, instructions, params="", returns="None", variables=""):
    """A function, with a source line for each instruction."""
    named = re.sub(r"\$(\w+)", r"::\1_var", re.sub(r"(?<= )_(?=[ ;]|$)", "::NoneVar", instructions))
    lines = (own if own.endswith(":") else f"{own} ;@line {at}" for at, own in enumerate(named.split("; "), 1))
    return function(name, "; ".join(lines), returns, params, f"{LOCALS}, {variables}")


def spoken_by(base):
    return condition(GET_IS_ID, "==", 1, base)


def global_is(form, value):
    return condition(GET_GLOBAL_VALUE, "==", value, form)


def stage_is(quest, number):
    return condition(GET_STAGE, "==", number, quest)


def codes(result):
    return [diagnostic.code for diagnostic in result.diagnostics]


class Reader(Stage):
    """`lines` has all that was shown, `last` what followed the last pick, and `options` the menu that it left at."""

    def __init__(self, labels):
        self.labels, self.lines, self.last, self.options, self.voices, self.waits = list(labels), [], [], [], [], []
        self.prompt, self.directions, self.flags = None, [], {}

    def say(self, speaker, text, voice):
        for kept in (self.lines, self.last):
            kept.append(f"{speaker}: {text}" if speaker else text)
        self.voices.append(voice)
        assert len(self.lines) < _MAX_LINES

    def wait(self, ms):
        self.waits.append(ms)
        assert len(self.waits) < _MAX_LINES

    def direct(self, op, args):
        self.directions.append((op, args))

    def choose(self, prompt, options):
        shown = [option.text for option in options if option.enabled]
        if not self.labels:
            self.prompt, self.options = prompt, shown
            raise StopPlay
        label, self.last = self.labels.pop(0), []
        __tracebackhide__ = True
        assert label in shown, f"{label!r} is not among {shown}, after {self.lines}"
        return next(at for at, option in enumerate(options) if option.enabled and option.text == label)

    @property
    def offers(self):
        """The hub's options, without those that are not the mod's."""
        return [label for label in self.options if label not in ("Read the journal", "Change the world", "Stop")]


class Story:
    def __init__(self, folder, result, namespace):
        self.folder, self.result, self.namespace = folder, result, namespace
        self.files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.story")}
        self.files = {name: data for name, data in sorted(self.files.items()) if not name.startswith(".")}
        self.text = b"".join(self.files.values()).decode()
        self.report = json.loads((folder / "adapting-report.json").read_bytes())

    @cached_property
    def _player(self):
        """One for all plays, since linking takes longer than playing."""
        return Player([own for name, data in self.files.items() for own in pexgraph.read_story(data, name)], Stage())

    def play(self, *labels, seed=0, graph="main", **flags):
        """A flag's name has `__` for each dot."""
        reader, player = Reader(labels), self._player
        player.stage, player.random, player.flags, player.spent = reader, Random(seed).random, {}, set()
        player.set_flags({f"{self.namespace}:{name.replace('__', '.')}": value for name, value in flags.items()})
        try:
            player.play(f"{self.namespace}:{graph}")
        except StopPlay:
            assert reader.options
        assert reader.labels == [], f"the play ended after {reader.lines}"
        reader.flags = {name.partition(":")[2]: value for name, value in player.flags.items()}
        return reader

    def draws(self, *labels, plays=40):
        """What follows the last pick, for each of some seeds."""
        return [" ".join(self.play(*labels, seed=seed).last) for seed in range(plays)]

    def reachable(self, *labels):
        """The way to each option that is not a page of a long list, from the menu that the labels lead to."""
        found = {}
        for label in self.play(*labels).options:
            found |= self.reachable(*labels, label) if "…" in label else {label: (*labels, label)}
        return found

    def line_at(self, place):
        name, _, number = place.rpartition(":")
        return self.files[name].decode().split("\n")[int(number) - 1]

    def causes(self, kind):
        return [row["cause"] for row in self.report[kind]]

    def assert_sound(self):
        for result in (pexgraph.check(self.folder), pexgraph.fmt(self.folder, check=True)):
            assert result.ok and not result.diagnostics, [*map(str, result.diagnostics)]

    def assert_compiles(self):
        for form in ("ir", "pex"):
            result = pexgraph.compile(self.folder, form, self.folder.with_name(f"{self.folder.name}-{form}"))
            assert result.ok, [*map(str, result.errors)]


def adapted(inputs, output, warnings=(), namespace="t", **options):
    result = pexgraph.adapt(inputs, output, Options(namespace=namespace, **options))
    assert sorted(set(codes(result))) == sorted(warnings), [*map(str, result.diagnostics)]
    story = Story(output, result, namespace)
    story.assert_sound()
    return story


class Mod:
    """Each method that adds a record returns its form id."""

    def __init__(self, root, game=skyrim):
        self.root, self.folder, self.game = root, root / "mod", game
        self.records, self.placed, self.kinds, self.bases = [], [], {}, {}
        self.files = {"Fallout4.esm" if game.is_fallout else "Skyrim.esm": game.plugin(masters=[])}
        self._forms = count(FIRST_FORM)

    def form(self, kind=b""):
        """One for a record that is added later."""
        form = next(self._forms)
        self.kinds[form] = kind
        return form

    def add(self, build, *args, form=None, **named):
        form = form or self.form()
        record = build(form, *args, **named)
        self.kinds[form] = (record.data if isinstance(record, OfQuest) else record)[:4]
        (self.placed if self.kinds[form] in (b"REFR", b"ACHR") else self.records).append(record)
        return form

    def named(self, kind, editor_id, name=None, *fields, **named):
        return self.add(lambda form: self.game.named(kind, form, editor_id, name, *fields, **named))

    def quest(self, *stages, editor_id="Errand", **named):
        return self.add(self.game.quest, editor_id, *stages, **named)

    def setting(self, editor_id, value=0, kind="s"):
        return self.add(plugins.glob, editor_id, value, kind)

    def message(self, text, *buttons, **named):
        return self.add(plugins.message, f"Note{len(self.records)}", text, *buttons, **named)

    def actor(self, name, scripts=None, flags=0, **named):
        """The reference. Its base object is in `bases`."""
        base = self.add(self.game.npc, re.sub(r"\W", "", name), name, **named)
        placed = self.add(self.game.placed, "", base, kind="ACHR", scripts=scripts, flags=flags)
        self.bases[placed] = base
        return placed

    def says(self, actor):
        return spoken_by(self.bases[actor])

    def thing(self, name, scripts=None, **named):
        editor_id = re.sub(r"\W", "", name.title())
        base = self.named("ACTI", f"{editor_id}Base", name)
        return self.add(self.game.placed, editor_id, base, scripts=scripts, **named)

    def lever(self, name, instructions, *functions, **named):
        """A placed object, whose option "Use NAME" runs the code."""
        event = code("OnActivate", instructions, "akActionRef ObjectReference")
        script = re.sub(r"\W", "", name.title()) + "Script"
        return self.thing(name, self.script(script, "ObjectReference", event, *functions, **named))

    def line(self, *responses, form=None, **named):
        return self.game.info(form or self.form(b"INFO"), *responses, **named)

    def topic(self, quest, *lines, editor_id="", **named):
        return self.add(self.game.topic, editor_id, quest, *lines, **named)

    def branch(self, quest, prompt, *lines, flags=TOP_LEVEL, form=None, **named):
        """With its first topic."""
        first = self.form()
        form = self.add(self.game.branch, f"Branch{len(self.records)}", quest, first, flags, form=form)
        self.topic(quest, *lines, prompt=prompt, branch=form, form=first, **named)
        return form

    def script(self, name, parent, *functions, variables=(), states=None, **properties):
        """Gives what a record takes as `scripts`. A variable is as in "count Int 0"."""
        types = {own: self._type(value) for own, value in properties.items()}
        lines = [".info", f'.source "{name}.psc"', ".endInfo", ".objectTable", f".object {name} {parent}"]
        lines += [".variableTable"]
        for own in (*variables, *(f"::{own}_var {kind} None" for own, kind in types.items())):
            head, _, start = own.rpartition(" ")
            lines += [f".variable {head}", f".initialValue {start}", ".endVariable"]
        lines += [".endVariableTable", ".propertyTable"]
        lines += (f".property {own} {kind} auto\n.autoVar ::{own}_var\n.endProperty" for own, kind in types.items())
        lines += [".endPropertyTable", ".stateTable"]
        blocks = {"": "\n".join(functions)} | (states or {})
        lines += (f".state {state}\n{block}\n.endState" for state, block in blocks.items())
        self.files[f"Scripts/{name}.pas"] = "\n".join([*lines, ".endStateTable", ".endObject", ".endObjectTable"])
        return {name: self.values(**properties)}

    def values(self, **properties):
        """A number that is one of the mod's form ids stands for its record. A pair is a type and a value."""

        def value(own):
            if type(own) in (list, tuple):
                return [*map(value, own)] if type(own) is list else value(own[1])
            return Ref(own) if type(own) is int and own in self.kinds else own

        return {name: value(own) for name, own in properties.items()}

    def _type(self, value):
        if type(value) in (list, tuple):
            return f"{self._type(value[0])}[]" if type(value) is list else value[0]
        if isinstance(value, Ref):
            return "ReferenceAlias" if value.alias >= 0 else "Form"
        return _TYPES.get(self.kinds[value], "Form") if value in self.kinds else _TYPES[type(value)]

    def plugin(self, **named):
        cell = [self.game.cell(FIRST_FORM + 0x7FF, "Room", "Room", *self.placed)] if self.placed else []
        return self.game.plugin(*self.records, *cell, **named)

    def write(self):
        put(self.folder, {"Mod.esp": self.plugin()} | self.files)
        return self.folder

    def adapt(self, warnings=(), bindings=None, **options):
        if bindings:
            put(self.root, {"bindings.toml": bindings})
            options["bindings"] = self.root / "bindings.toml"
        return adapted(self.write(), self.root / "story", warnings, **options)


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return folder
