"""The exact lift, and the way back to the same bytes."""

import json
from itertools import product
from random import Random

import networkx as nx
import pytest
from golden import ROOT
from packs import EXACT, GRAPHS, PAPYRUS, PLUGIN, answers, assembled, back_from, codes, compile_to, put, tree
from random_scripts import random_script

import pexgraph
from pexgraph import Options, control_flow_graph, read_pex
from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.bytecode.games import GAMES
from pexgraph.middle.bytecode.script import Instruction
from pexgraph.middle.bytecode.values import literal, name
from pexgraph.middle.graph import ir

COMPILED = ROOT / "corpus/expected/papyrus"
FORMS = ["pex", "pas", "ir", "story"]


def round_trip(script, folder, form="ir"):
    """Returns the pack."""
    source = put(folder / "Door.pex", script)
    compile_to(source, form, folder / "pack", EXACT)
    assert back_from(folder / "pack") == source.read_bytes()
    return folder / "pack"


def run_function(script):
    return script.objects[0].states[0].functions[-1]


@pytest.mark.parametrize("form", ["ir", "story"])
@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_random_scripts_come_back_as_the_same_bytes(game, form, tmp_path):
    rng, seen = Random(f"{game.name} {form}"), set()
    for number in range(30):
        script = random_script(rng, game)
        seen |= {instruction.op for _, function in script.functions() for instruction in function.code}
        assert pexgraph.check(round_trip(script, tmp_path / str(number), form)).errors == []
    assert seen == set(ops.OPCODES[: game.last_opcode + 1])


FLOWS = {
    "self-jump": ("top: | JUMP top", {(0, 0)}),
    "conditional self-jump": ("top: | JUMPT b top | RETURN 1", {(0, 0), (0, 1)}),
    "jump to the end": ("JUMPF n end | NOOP | end:", {(0, 1), (0, 2), (1, 2)}),
    "jump to the next": ("JUMP next | next: | JUMPT b last | last: | NOOP", {(0, 1), (1, 2)}),
    "dead code": ("RETURN 1 | NOOP | RETURN 2 | dead: | JUMP dead", {(2, 2)}),
    "literal conditions": ('JUMPT true a | a: | JUMPF none z | JUMPF "s" z | z:', {(0, 1), (1, 2), (1, 3), (2, 3)}),
    "irreducible loop": ("JUMPT b two | one: | NOOP | two: | JUMPT who one", {(0, 1), (0, 2), (1, 2), (2, 1), (2, 3)}),
}


@pytest.mark.parametrize("form", ["ir", "story"])
@pytest.mark.parametrize(("code", "edges"), FLOWS.values(), ids=FLOWS)
def test_any_control_flow(code, edges, form, tmp_path):
    script = assembled(code)
    assert pexgraph.check(round_trip(script, tmp_path, form)).ok
    graph = control_flow_graph(run_function(script))
    assert isinstance(graph, nx.DiGraph) and set(graph.edges) == edges
    assert [step for block in sorted(graph) for step in graph.nodes[block]["code"]] == run_function(script).code


def test_a_branch_is_an_edge_condition(tmp_path):
    pack = round_trip(assembled("JUMPF n zero | RETURN 1 | zero: | RETURN 0"), tmp_path)
    graph = json.loads((pack / GRAPHS / "door.run.json").read_bytes())
    assert graph["nodes"]["b0"]["body"] == [{"op": "pex:jmpf", "args": {"value": {"var": "n"}, "flag": "papyrus:cond"}}]
    assert graph["edges"] == [
        {"from": "b0", "to": "b2", "when": {"flag": "papyrus:cond", "op": "eq", "value": False}},
        {"from": "b0", "to": "b1"},
    ]
    assert b"jmpf" not in (pack / "pex/door.json").read_bytes()


@pytest.mark.parametrize("form", ["ir", "story"])
def test_more_blocks_than_a_graph_may_have(form, tmp_path):
    script, count = assembled(), ir.MAX_NODES + 50
    # Each leads on, or back to the start, so that edges cross between the graphs both ways.
    jumps = [Instruction(ops.JMPT, (name("b"), literal(-at))) for at in range(count)]
    run_function(script).code[:0] = jumps
    pack = round_trip(script, tmp_path, form)
    assert sorted(path.stem for path in (pack / GRAPHS).glob("door.run*")) == ["door.run", "door.run@-part2"]
    assert pexgraph.check(pack).ok


def test_more_instructions_than_a_node_may_have(tmp_path):
    script = assembled("RETURN i")
    run_function(script).code[:0] = [Instruction(ops.IADD, (name("i"), name("i"), literal(1)))] * (
        ir.MAX_NODE_STEPS + 5
    )
    pack = round_trip(script, tmp_path)
    nodes = json.loads((pack / GRAPHS / "door.run.json").read_bytes())["nodes"]
    assert [len(node["body"]) for node in nodes.values()] == [ir.MAX_NODE_STEPS, 6]


@pytest.mark.parametrize("form", ["ir", "story"])
def test_texts_names_and_arguments_past_their_budgets(form, tmp_path):
    script = assembled(f'CALLSTATIC Debug Trace ::NoneVar "{"é" * 32_000}" {"1 " * 5000}', name="名" * 300)
    run_function(script).name = "Run" * 300
    assert pexgraph.check(round_trip(script, tmp_path, form)).ok


@pytest.mark.parametrize(("first", "second"), [*product(FORMS, FORMS)])
def test_every_pair_of_forms(first, second, tmp_path):
    compile_to(COMPILED, first, tmp_path / "first", EXACT)
    compile_to(tmp_path / "first", second, tmp_path / "second", EXACT)
    compile_to(COMPILED, second, tmp_path / "direct", EXACT)
    compile_to(tmp_path / "second", "pex", tmp_path / "back")
    assert tree(tmp_path / "second") == tree(tmp_path / "direct")
    assert tree(tmp_path / "back") == tree(COMPILED)


def test_a_ported_pack_changes_form_without_loss(tmp_path):
    compile_to(PAPYRUS, "ir", tmp_path / "ir", Options(plugins=[PLUGIN]))
    compile_to(tmp_path / "ir", "story", tmp_path / "story")
    for form in ("ir", "story"):
        compile_to(tmp_path / form, "pex", tmp_path / f"from-{form}")
    assert tree(tmp_path / "from-ir") == tree(tmp_path / "from-story") != {}


def test_wrapped_graphs_are_pack_entries_and_compile_back(tmp_path):
    source = put(tmp_path / "Door.pex", assembled())
    compile_to(source, "ir", tmp_path / "bare", EXACT)
    compile_to(source, "ir", tmp_path / "wrapped", Options(exact=True, wrap=True))
    bare, wrapped = (json.loads((tmp_path / p / GRAPHS / "door.run.json").read_bytes()) for p in ("bare", "wrapped"))
    assert wrapped == {"id": "papyrus:door.run", "value": bare}
    assert back_from(tmp_path / "wrapped") == source.read_bytes()


def test_another_namespace_needs_no_option_to_come_back(tmp_path):
    source = put(tmp_path / "Door.pex", assembled("JUMPT n end | NOOP | end:"))
    compile_to(source, "story", tmp_path / "pack", Options(exact=True, namespace="my.mod"))
    assert (tmp_path / "pack/data/script/graphs/my.mod/door.run.story").exists()
    assert back_from(tmp_path / "pack") == source.read_bytes()


def test_a_script_with_no_code_is_only_a_sidecar(tmp_path):
    script = assembled()
    script.objects[0].states[0].functions.clear()
    assert list(tree(round_trip(script, tmp_path))) == ["pex/door.json"]


@pytest.mark.parametrize("mode", ["exact", "ported"])
def test_a_stored_format_1_pack_still_compiles(mode, tmp_path):
    """These packs stand for those that users have kept, so they are never written anew."""
    stored = ROOT / "tests/format_1"
    assert codes(compile_to(stored / mode, "pex", tmp_path)) == []
    made, original = tree(tmp_path), tree(stored / "pex")
    assert made.keys() == original.keys()
    if mode == "exact":
        assert made == original
    assert answers(made["Door.pex"], [0, 1, 5]) == answers(original["Door.pex"], [0, 1, 5]) == [0, 1, 16]
    shown = []
    for files in (made, original):
        log, buttons = [], iter([0, 0, 1, 1, 2])
        natives = {
            "Show": lambda *args, buttons=buttons: next(buttons),
            "SetValue": lambda variable, value, log=log: log.append((variable.name, value)),
            "SetValueInt": lambda variable, value, log=log: log.append((variable.name, value)),
        }
        machine = pexgraph.Interpreter([read_pex(files["TollBridge.pex"])], natives | {"TollBridge.ShowGateMenu": id})
        bridge = machine.new("TollBridge")
        for prop in machine.objects["tollbridge"][1].properties:
            machine.set(bridge, prop.name, pexgraph.GameObject(prop.type, prop.name))
        machine.call(bridge, "ShowCustomsMenu")
        shown.append(log)
    assert shown[0] == shown[1] != []
