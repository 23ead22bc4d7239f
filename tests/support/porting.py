"""Small scripts in a short notation, ported to a pack that can be read, played, edited and compiled back."""

import json
import re

import plugins
from packs import GRAPHS, compile_to, put
from playing import Recorder

import pexgraph
from pexgraph import Interpreter, Options, read_pex

IF = ' | JUMPF ::b no | SAY "yes" | RETURN None | no: | SAY "no"'  # ends a function, and tells what is in ::b
STOPS = "SCRIPT_UNKNOWN_COMMAND"  # what a play gives where it needs a provider

_LOCALS = {"::NoneVar": "None", "::b": "Bool", "::c": "Bool", "::i": "Int", "::j": "Int", "::f": "Float"}
_LOCALS |= {"::s": "String", "::who": "Actor", "k": "Int"}
_FUNCTION = re.compile(r"(static )?(?:(\w+)\.)?(\w+)\((.*?)\) ?(\w*): *(.*)")


def pas(text, name="Door", parent="Quest"):
    """Assembly from lines of these kinds. `SAY "text"` is short for a call of Debug.Notification.

    var NAME TYPE [VALUE]
    prop NAME TYPE [VALUE]                 whose variable is ::NAME_var
    const NAME TYPE VALUE                  a read-only property
    auto STATE
    [static ][STATE.]NAME(TYPE NAME, ...) [TYPE]: INSTRUCTION | INSTRUCTION
        | INSTRUCTION
    """
    variables, properties, states, auto = [], [], {"": []}, ""
    for line in re.sub(r"\n *\|", " |", text).strip().splitlines():
        if function := _FUNCTION.fullmatch(line.strip()):
            states.setdefault(function[2] or "", []).append(_function(*function.groups()))
            continue
        kind, member, type_name, value = [*line.split(None, 3), "None", "None"][:4]
        if kind == "auto":
            auto = member
        elif kind == "const":
            getter = f".function get\n.return {type_name}\n.code\nRETURN {value}\n.endCode\n.endFunction"
            properties.append(f".property {member} {type_name}\n{getter}\n.endProperty")
        else:
            variable = member if kind == "var" else f"::{member}_var"
            variables.append(f".variable {variable} {type_name}\n.initialValue {value}\n.endVariable")
            properties += [f".property {member} {type_name} auto\n.autoVar {variable}\n.endProperty"] * (kind == "prop")
    lines = [f".objectTable\n.object {name} {parent}\n.autoState {auto}", ".variableTable", *variables]
    lines += [".endVariableTable\n.propertyTable", *properties, ".endPropertyTable\n.stateTable"]
    lines += ["\n".join([f".state {state}", *functions, ".endState"]) for state, functions in states.items()]
    return "\n".join([*lines, ".endStateTable\n.endObject\n.endObjectTable\n"])


def _function(static, _, name, params, returns, code):
    """Each instruction is on a source line of its own, from 1."""
    code = re.sub(r"\bSAY ", "CALLSTATIC Debug Notification ::NoneVar ", code)
    lines = [f".function {name} {static or ''}\n.return {returns or 'None'}\n.paramTable"]
    lines += [".param {1} {0}".format(*param.split()) for param in params.split(",") if param]
    lines += [".endParamTable\n.localTable", *(f".local {local} {kind}" for local, kind in _LOCALS.items())]
    lines += [".endLocalTable\n.code"]
    parts = enumerate(filter(None, map(str.strip, code.split("|"))), 1)
    lines += [part if part.endswith(":") else f"{part} ;@line {number}" for number, part in parts]
    return "\n".join([*lines, ".endCode\n.endFunction"])


def mod(*records, version=plugins.SKYRIM, flags=0, masters=(), **scripts):
    """A plugin with these records, and a quest for each script, with its properties."""
    quests = [
        plugins.record("QUST", (len(masters) << 24) + 0xF00 + at, f"{name}Quest", plugins.vmad({name: properties}))
        for at, (name, properties) in enumerate(scripts.items())
    ]
    return plugins.plugin(*records, *quests, version=version, flags=flags, masters=masters)


class Port:
    """The script Door, with `others` by name, ported to .story files."""

    def __init__(self, folder, text, plugin=None, bindings=None, **others):
        self.scripts, self.pack = folder / "scripts", folder / "pack"
        for name, source in {"Door": text, **others}.items():
            put(self.scripts / f"{name}.pas", source if source.startswith(".objectTable") else pas(source, name))
        self.options = Options(
            plugins=[put(folder / "Mod.esp", plugin)] if plugin else [],
            bindings=bindings and put(folder / "bindings.toml", bindings),
        )
        self.result = compile_to(self.scripts, "story", self.pack, self.options)
        self.report = json.loads((self.pack / "porting-report.json").read_bytes())

    def path(self, graph):
        return self.pack / GRAPHS / f"{graph}.story"

    def story(self, graph="door.run"):
        return self.path(graph).read_text("utf-8")

    def graph(self, graph="door.run"):
        return pexgraph.read_story(self.path(graph).read_bytes(), graph, "papyrus")[0].graph

    def function(self, name="Door.Run"):
        """Its part of the report."""
        return next(f for script in self.report["scripts"] for f in script["functions"] if f["name"] == name)

    def status(self, name="Door.Run"):
        return self.function(name)["status"]

    def play(self, flags=None, choices=(), graph="door.run", seed=0):
        """What a stock engine shows: lines, menus as lists, and a fault's code. Keeps the `events` and the `flags`."""
        stage = Recorder(choices, patience=100)
        result = pexgraph.play(self.pack, stage, graph=f"papyrus:{graph}", flags=flags, seed=seed)
        assert result.graph and len(result.diagnostics) == bool(result.fault), result.diagnostics
        self.events = stage.events
        self.flags = {flag.removeprefix("papyrus:"): value for flag, value in result.flags.items()}
        shown = [e.get("options") or e["text"] for e in stage.events if e["event"] in ("say", "choice")]
        return shown + [result.fault] * bool(result.fault)

    def edit(self, old, new, graph="door.run"):
        assert old in self.story(graph), self.story(graph)
        put(self.path(graph), self.story(graph).replace(old, new))

    def back(self):
        return pexgraph.compile(self.pack, "pex", self.pack.with_name("back"))

    def script_back(self, warnings=()):
        result = self.back()
        assert [d.code for d in result.diagnostics] == list(warnings), result.diagnostics
        return read_pex(next(path for path in result.written if path.stem == "Door").read_bytes())

    def verify(self, **more):
        return pexgraph.verify([self.scripts, self.pack], self.options, **more)


def run(script, *args, natives=None, properties=None):
    """Calls Run in the interpreter. Returns its lines, its result and the variables that it leaves."""
    said = []
    machine = Interpreter([script], {"Debug.Notification": said.append} | (natives or {}), max_steps=20_000)
    instance = machine.new(script.name)
    instance.variables.update({f"door.::{name.lower()}_var": value for name, value in (properties or {}).items()})
    result = machine.call(instance, "Run", *args)
    assert machine.errors == []
    return said, result, {key.removeprefix("door."): value for key, value in instance.variables.items()}
