"""Small scripts, the packs made of them, and the command line in a process of its own."""

import json
import os
import subprocess
import sys

from golden import ROOT

import pexgraph
from pexgraph import Interpreter, Options, read_pas, read_pex, write_pex

PAPYRUS = ROOT / "corpus/papyrus"
PLUGIN = PAPYRUS / "TollBridge.esp"
GRAPHS = "data/script/graphs/papyrus"
EXACT = Options(exact=True)
COMMAND = [sys.executable, "-m", "pexgraph"]

_LOCALS = {"::NoneVar": "None", "b": "Bool", "c": "Bool", "i": "Int", "f": "Float", "s": "String", "who": "Actor"}


def assembled(code="RETURN 1", name="Door", returns="Int"):
    """A script with one function, `Run(Int n)`. The code's lines may be separated by ` | `."""
    declared = "\n".join(f".local {local} {kind}" for local, kind in _LOCALS.items())
    lines = code.replace(" | ", "\n")
    script = read_pas(
        f""".objectTable\n.object Door Quest
        .variableTable\n.variable total Int\n.initialValue 0\n.endVariable\n.endVariableTable
        .stateTable\n.state\n.function Run\n.return {returns}\n.paramTable\n.param n Int\n.endParamTable
        .localTable\n{declared}\n.endLocalTable\n.code\n{lines}\n.endCode
        .endFunction\n.endState\n.endStateTable\n.endObject\n.endObjectTable""".encode(),
        "Door.pas",
    ).script
    script.objects[0].name = name
    return script


def put(path, content):
    """Writes a script, text or bytes, with the folders above it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.encode() if isinstance(content, str) else content
    path.write_bytes(data if isinstance(data, bytes) else write_pex(content))
    return path


def tree(folder, with_record=False):
    """Every file below the folder, hidden ones too, with its bytes."""
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    return {name: data for name, data in files.items() if with_record or ".pexgraph/" not in name}


def codes(result):
    return [diagnostic.code for diagnostic in result.diagnostics]


def compile_to(inputs, form, output, options=None):
    result = pexgraph.compile(inputs, form, output, options)
    assert result.ok, "\n".join(map(str, result.errors))
    return result


def back_from(pack):
    """The bytes of the first script that the pack compiles to."""
    return compile_to(pack, "pex", pack.with_name(f"{pack.name}-back")).written[0].read_bytes()


def edit_json(path, change):
    data = json.loads(path.read_bytes())
    change(data)
    path.write_text(json.dumps(data))


def answers(data, arguments, natives=None):
    """What one instance of the compiled script returns from `Run`, for each argument in turn."""
    script = read_pex(data)
    machine = Interpreter([script], natives, max_steps=200_000)
    instance = machine.new(script.name)
    results = [machine.call(instance, "Run", argument) for argument in arguments]
    assert machine.errors == []
    return results


def command(*arguments, env=None, **more):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL} | more
    environment = os.environ | {"PYTHONIOENCODING": "utf-8"} | (env or {})
    finished = subprocess.run([*COMMAND, *map(str, arguments)], env=environment, timeout=120, **streams)
    assert b"Traceback" not in (finished.stderr or b""), finished.stderr.decode(errors="replace")
    return finished
