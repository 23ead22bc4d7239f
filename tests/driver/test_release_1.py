"""A program or a batch file that was written against release 1 keeps working.

`release_1.txt` is `public_surface()` of that release, one fact a line. Later releases add facts and lose none, so the
file is never written anew.
"""

import dataclasses
import inspect
from importlib.metadata import entry_points
from pathlib import Path

import click
import pytest
from golden import ROOT

import pexgraph
import pexgraph.cli
import pexgraph.runtime.player

SCRIPTS = ROOT / "corpus/expected/papyrus"
STORY = ROOT / "tests/format_1/ferry/story/main.story"
NOWHERE = type(pexgraph.Diagnostic("CODE", "message").place)()


def parameter_facts(name, function):
    """A new optional parameter adds a fact. Any other change to the signature takes one away."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    yield f"{name}({', '.join(required)})"
    for position, p in enumerate(parameters):
        where = "" if p.kind is p.KEYWORD_ONLY else f" {position}"
        # Not by its repr, since a place may gain fields.
        spelled = f"{p.name}=Place()" if p.default == NOWHERE else p.replace(annotation=p.empty)
        yield f"{name}: {p.kind.description}{where}: {spelled}"


def member_facts(name, instance):
    kind = type(instance)
    if hasattr(kind, "_fields"):  # callers unpack it, so it cannot even grow
        yield f"{name} unpacks to {', '.join(kind._fields)}"
    built_in = {member for base in kind.__mro__ if base.__module__ == "builtins" for member in dir(base)}
    for member in dir(instance):
        if not member.startswith("_") and member not in built_in:
            is_method = inspect.isfunction(value := getattr(kind, member, None))
            yield from parameter_facts(f"{name}.{member}", value) if is_method else [f"{name}.{member}"]


def command_facts(name, command):
    parameters = [parameter.to_info_dict() for parameter in command.params]
    yield f"{name} needs {' '.join(p['opts'][-1] for p in parameters if p['required']) or 'nothing'}"
    for p in parameters:
        takes = "nothing" if p.get("is_flag") else "values" if p["multiple"] or p["nargs"] < 0 else "a value"
        default = f", by default {p['default']}" if p["default"] else ""
        yield from (f"{name} {flag} takes {takes}{default}" for flag in p["opts"])
        yield from (f"{name} {p['opts'][-1]} {choice}" for choice in p["type"].get("choices", ()))


def parts_of(value):
    """The records that a script is made of."""
    if dataclasses.is_dataclass(value):
        yield value
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    elif hasattr(value, "_fields"):
        yield value
    for part in value if isinstance(value, list | tuple) else ():
        yield from parts_of(part)


def instances(folder):
    """One of each class that the API exports or returns."""
    scripts = [pexgraph.read_pex(path.read_bytes()) for path in sorted(SCRIPTS.glob("*.pex"))]
    structs = ROOT / "corpus/papyrus/SupplyLocker.pas"
    diagnostic = pexgraph.Diagnostic("CODE", "message")
    exported = [
        *(diagnostic, diagnostic.place, pexgraph.PexgraphError(), pexgraph.StopPlay(), pexgraph.Options()),
        *(
            pexgraph.Result(),
            pexgraph.Stage(),
            pexgraph.Option("text", True, None),
            pexgraph.GameObject("type", "name"),
        ),
        *(pexgraph.Player({}, pexgraph.Stage()), pexgraph.Interpreter([])),
    ]
    return {type(item).__name__: item for item in (*exported, *parts_of(scripts))} | {
        "compile()": pexgraph.compile([], "ir", folder),
        "check()": pexgraph.check([]),
        "fmt()": pexgraph.fmt([]),
        "play()": pexgraph.play([], pexgraph.Stage()),
        "verify()": pexgraph.verify([]),
        "view()": pexgraph.view([], folder / "page.html"),
        "read_pas()": pexgraph.read_pas(structs.read_bytes(), structs.name),
        "read_story()[0]": (document := pexgraph.read_story(STORY.read_bytes(), STORY.name)[0]),
        "read_ir()": pexgraph.read_ir(pexgraph.write_ir(document.graph), "main.json"),
    }


def public_surface(folder):
    for name in pexgraph.__all__:
        item = getattr(pexgraph, name)
        if inspect.isclass(item) and issubclass(item, Exception):
            yield f"{name} is an exception"
        if item is not pexgraph.StopPlay:  # it has only Exception's signature
            yield from parameter_facts(name, item)
    for name, instance in instances(folder).items():
        yield from member_facts(name, instance)
    yield from command_facts("pexgraph", pexgraph.cli.cli)
    for name, command in pexgraph.cli.cli.commands.items():
        yield from command_facts(f"pexgraph {name}", command)


def test_nothing_of_release_1_is_lost(tmp_path):
    promised = Path(__file__).with_name("release_1.txt").read_text("utf-8").splitlines()
    assert promised and sorted(set(promised) - set(public_surface(tmp_path))) == []


def test_the_names_outside_the_top_module():
    assert pexgraph.runtime.player.StopPlay is pexgraph.StopPlay
    (script,) = entry_points(group="console_scripts", name="pexgraph")
    assert script.value == "pexgraph.cli:main" and script.load() is pexgraph.cli.main


@pytest.mark.parametrize(
    ("later", "is_compatible"),
    [
        (lambda a, b=1, new=2, *, c=3: 0, True),
        (lambda a, b=1, *, new=2, c=3: 0, True),
        (lambda a, new=2, b=1, *, c=3: 0, False),
        (lambda a, b=1, *, new, c=3: 0, False),
        (lambda a, b=2, *, c=3: 0, False),
        (lambda a, *, b=1, c=3: 0, False),
        (lambda a, /, b=1, *, c=3: 0, False),
        (lambda renamed, b=1, *, c=3: 0, False),
        (lambda a, b=1: 0, False),
    ],
)
def test_a_function_may_gain_only_optional_parameters(later, is_compatible):
    promised = set(parameter_facts("f", lambda a, b=1, *, c=3: 0))
    assert (promised <= set(parameter_facts("f", later))) == is_compatible


@pytest.mark.parametrize(
    ("later", "is_compatible"),
    [
        ([click.Option(["-t", "--to"], type=click.Choice(["ir", "pex", "new"])), click.Option(["--new"])], True),
        ([click.Option(["--to"], type=click.Choice(["ir", "pex"]))], False),
        ([click.Option(["-t", "--to"], type=click.Choice(["ir"]))], False),
        ([click.Option(["-t", "--to"], type=click.Choice(["ir", "pex"]), required=True)], False),
        ([click.Option(["-t", "--to"], type=click.Choice(["ir", "pex"]), default="ir")], False),
    ],
)
def test_a_command_may_gain_only_optional_flags_and_choices(later, is_compatible):
    first = [click.Option(["-t", "--to"], type=click.Choice(["ir", "pex"]))]
    promised, actual = (set(command_facts("c", click.Command("c", params=params))) for params in (first, later))
    assert (promised <= actual) == is_compatible
