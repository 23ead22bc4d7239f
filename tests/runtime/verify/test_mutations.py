"""Every small change to a ported graph of these scripts changes what it does, so `verify` must notice each."""

import json
from copy import deepcopy

import pytest
from packs import GRAPHS, codes, compile_to, put
from plugins import GET_GLOBAL_VALUE, Ref, button, condition, glob, message
from porting import IF, Port, mod

SCRIPTS = {
    "whole numbers": """
        prop Knocks Int 4
        Run(Int n): COMPAREGT ::b n 250 | JUMPF ::b low | COMPARELTE ::b ::Knocks_var -17 | JUMPF ::b low
            | IADD ::Knocks_var ::Knocks_var 3 | SAY "High." | RETURN None
            | low: | COMPAREEQ ::b n 9 | JUMPF ::b done | ASSIGN ::Knocks_var 40 | done:
    """,
    "a float": f"Run(Float heat): COMPAREGTE ::b heat 36.5{IF}",
    "a string": f'prop Mood String "Calm"\nRun(String word): ASSIGN ::Mood_var "Wary" | COMPAREEQ ::b word "Pal"{IF}',
    "a query": f"Run(): CALLSTATIC Game GetGold ::i | COMPARELT ::b ::i 1000{IF}",
    "a roll": f"Run(): CALLSTATIC Utility RandomInt ::i 1 100 | COMPARELTE ::b ::i 40{IF}",
    "a loop": 'Run(): go: | COMPARELT ::b k 3 | JUMPF ::b done | SAY "Knock." | IADD k k 1 | JUMP go | done:',
    "a menu": """
        prop Menu Message
        prop Paid GlobalVariable
        Run(): CALLMETHOD Show ::Menu_var ::i | JUMPT ::i no | CALLMETHOD SetValue ::Paid_var ::NoneVar 1.0
            | CALLSTATIC Utility Wait ::NoneVar 0.5 | RETURN None | no: | SAY "Pity."
    """,
}
PLUGIN = mod(
    message(0x800, "Ask", "Pay?", button("Yes", condition(GET_GLOBAL_VALUE, "<", 70, 0x801)), "No"),
    glob(0x801, "Paid", 0),
    Door={"Menu": Ref(0x800), "Paid": Ref(0x801)},
)
NEIGHBOURS = {"gt": "ge", "ge": "gt", "lt": "le", "le": "lt", "eq": "ge", "ne": "eq", "set": "add", "add": "set"}


def changes(item):
    """For one object of a graph, each as (key, new value)."""
    for key in item.keys() & {"value", "weight", "ms", "text", "prompt"}:
        value = item[key]
        if isinstance(value, bool):
            yield key, not value
        elif isinstance(value, str):
            yield key, value.swapcase()
        else:
            yield from ((key, value + step) for step in (-1, 1))
    if item.get("op") in NEIGHBOURS and not isinstance(item["value"], str):
        yield "op", NEIGHBOURS[item["op"]]
    if "from" in item and item["to"] != "end":  # a play with no open edge ends too
        yield "once", True


def objects(data):
    if isinstance(data, dict):
        yield data
    if isinstance(data, dict | list):
        for child in data.values() if isinstance(data, dict) else data:
            yield from objects(child)


def mutants(graph):
    for at, item in enumerate(objects(graph)):
        for key, value in sorted(changes(item), key=str):
            mutant = deepcopy(graph)
            [*objects(mutant)][at][key] = value
            yield f"{key}={value!r} in {item}", mutant


@pytest.mark.parametrize("text", SCRIPTS.values(), ids=SCRIPTS)
def test_every_mutant_is_noticed(tmp_path, text):
    port = Port(tmp_path, text, PLUGIN)
    compile_to(port.scripts, "ir", port.pack, port.options)
    assert port.verify().diagnostics == []
    path = port.pack / GRAPHS / "door.run.json"
    noticed = {}
    for change, mutant in mutants(json.loads(path.read_bytes())):
        put(path, json.dumps(mutant))
        noticed[change] = "VERIFY_DIFFERS" in codes(port.verify())
    assert len(noticed) >= 6
    assert [change for change in noticed if not noticed[change]] == []
