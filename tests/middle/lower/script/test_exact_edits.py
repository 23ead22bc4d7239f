"""An edit to an exact graph is in the compiled script, which is run to see."""

import json
import struct
from random import Random

import pytest
from packs import EXACT, GRAPHS, answers, assembled, back_from, codes, compile_to, edit_json, put

import pexgraph
from pexgraph import read_pex
from pexgraph.middle.bytecode.opcodes import RETURN
from pexgraph.middle.bytecode.script import Function, Instruction
from pexgraph.middle.bytecode.values import literal

# b0 tests, b1 is for small numbers, b2 for the rest, and b3 returns.
CODE = """COMPARELT b n 10 ;@line 1
JUMPF b large ;@line 1
ASSIGN s "small" ;@line 2
JUMP done ;@line 2
large:
ASSIGN s "large" ;@line 4
done:
RETURN s ;@line 6"""


class Door:
    def __init__(self, folder):
        self.original = put(folder / "Door.pex", assembled(CODE, returns="String")).read_bytes()
        self.pack = folder / "pack"
        compile_to(folder / "Door.pex", "ir", self.pack, EXACT)
        self.path = self.pack / GRAPHS / "door.run.json"
        self.graph = json.loads(self.path.read_bytes())
        self.edges = self.graph["edges"]

    def body(self, node):
        return self.graph["nodes"][node]["body"]

    def compiled(self):
        self.path.write_text(json.dumps(self.graph))
        return back_from(self.pack)

    def answers(self, arguments=(3, 30), natives=None):
        return answers(self.compiled(), arguments, natives)

    def lines(self):
        return [step.line for step in read_pex(self.compiled()).objects[0].states[0].functions[-1].code]

    def fault(self):
        self.path.write_text(json.dumps(self.graph))
        result = pexgraph.compile(self.pack, "pex", self.pack.parent / "refused")
        assert not (self.pack.parent / "refused").exists()
        assert result.errors[0].code in codes(pexgraph.check(self.pack))
        return result.errors[0].code, result.errors[0].place.path


@pytest.fixture
def door(tmp_path):
    return Door(tmp_path)


def append(text, **more):
    return {"op": "pex:strcat", "args": {"dest": "s", "a": {"var": "s"}, "b": text, **more}}


def set_flag(flag, op, value):
    return {"op": "core:set", "args": {"ops": [{"flag": flag, "op": op, "value": value}]}}


def test_unedited(door):
    assert door.answers() == ["small", "large"] and door.compiled() == door.original


def test_a_number(door):
    door.body("b0")[0]["args"]["b"] = 50
    assert door.answers() == ["small", "small"]
    assert sum(a != b for a, b in zip(door.compiled(), door.original, strict=True)) == 1


def test_a_string_replaces_the_old_one_in_the_table(door):
    door.body("b1")[0]["args"]["value"] = "tiny é"
    assert door.answers() == ["tiny é", "large"]
    before, after = (set(read_pex(data).layout.strings) for data in (door.original, door.compiled()))
    assert (before - after, after - before) == ({"small"}, {"tiny é"})


def test_an_instruction_moves_jumps_lines_and_the_size(door):
    door.body("b1")[1:1] = [append("!"), append("?", line=3)]
    assert door.answers() == ["small!?", "large"]
    assert door.lines() == [1, 1, 2, 2, 3, 2, 4, 6]
    data = door.compiled()
    script = read_pex(data)
    head = struct.pack(">HH", 1, script.layout.strings.index("Door"))  # one object, and its name
    sizes = [(at + 4, int.from_bytes(data[at + 4 : at + 8])) for at in range(len(data)) if data.startswith(head, at)]
    assert any(at + size == len(data) for at, size in sizes)


def test_a_removed_instruction(door):
    door.body("b2").clear()
    assert door.answers() == ["small", ""] and door.lines() == [1, 1, 2, 2, 6]


@pytest.mark.parametrize("node", ["aside", "b99", "b01"])
def test_a_node(door, node):
    door.graph["nodes"][node] = {"body": [append("!")]}
    next(edge for edge in door.edges if edge["from"] == "b2")["to"] = node
    door.edges.append({"from": node, "to": "b3"})
    assert door.answers() == ["small", "large!"]


def test_a_node_after_code_that_ran_off_the_end(door):
    door.body("b3")[0] = {"op": "pex:nop"}
    door.graph["nodes"]["extra"] = {"body": [{"op": "pex:return", "args": {"value": "fell in"}}]}
    assert "fell in" not in door.answers()


def test_another_entry(door):
    door.graph["entry"] = "b2"
    assert door.answers() == ["large", "large"]


@pytest.mark.parametrize(
    "negate",
    [lambda w: w | {"value": True}, lambda w: w | {"op": "ne"}, lambda w: {"not": w}],
    ids=["value", "ne", "not"],
)
def test_a_negated_condition(door, negate):
    door.edges[0]["when"] = negate(door.edges[0]["when"])
    assert door.answers() == ["large", "small"]


def test_the_edges_decide_and_not_the_jump(door):
    door.body("b0")[-1]["op"] = "pex:jmpt"
    assert door.answers() == ["small", "large"]


def test_a_retargeted_edge(door):
    next(edge for edge in door.edges if edge["from"] == "b1")["to"] = "b2"
    assert door.answers() == ["large", "large"]


def test_a_removed_edge(door):
    del door.edges[0]
    assert door.answers() == ["small", "small"]


def test_a_later_node_reads_the_truth_again(door):
    door.graph["nodes"]["again"] = {"body": [append("!")]}
    door.graph["nodes"]["join"] = {"body": []}
    for edge in door.edges:
        edge["to"] = edge["to"].replace("b3", "join")
    door.edges += [{"from": "join", "to": "again", "when": door.edges[0]["when"]}, {"from": "join", "to": "b3"}]
    door.edges.append({"from": "again", "to": "b3"})
    assert door.answers() == ["small", "large!"]


def test_a_jump_that_keeps_its_truth_in_another_flag(door):
    door.body("b0").insert(0, set_flag("my:small", "set", False))
    door.body("b0")[-1]["args"]["flag"] = "my:small"
    del door.edges[0]
    door.body("b3")[0]["args"]["value"] = {"flag": "my:small"}
    assert [str(answer) for answer in door.answers()] == ["True", "False"]


def test_the_order_of_keys_means_nothing(door):
    rng = Random(1)

    def shuffled(data):
        if isinstance(data, dict):
            return {key: shuffled(data[key]) for key in rng.sample(list(data), len(data))}
        return [*map(shuffled, data)] if isinstance(data, list) else data

    sidecar = door.pack / "pex/door.json"
    for _ in range(5):
        door.graph = shuffled(door.graph)
        sidecar.write_text(json.dumps(shuffled(json.loads(sidecar.read_bytes()))))
        assert door.compiled() == door.original


def test_core_instructions_call_the_game_and_bring_the_host(door):
    door.body("b2")[:0] = [{"op": "core:say", "args": {"text": "Big."}}, {"op": "core:wait", "args": {"ms": 250}}]
    log = []
    natives = {"PexGraphHost.Say": lambda *args: log.append(args), "Utility.Wait": log.append}
    assert door.answers(natives=natives) == ["small", "large"] and log == [("", "Big."), 0.25]
    assert (door.pack.with_name("pack-back") / "PexGraphHost.pex").exists()


def test_a_new_flag_is_a_variable_that_lasts(door):
    door.body("b0").insert(0, set_flag("papyrus:visits", "add", 1))
    door.edges.insert(0, {"from": "b0", "to": "b2", "when": {"flag": "papyrus:visits", "op": "ge", "value": 3}})
    assert door.answers([1, 1, 1]) == ["small", "small", "large"]


def test_an_edge_that_is_taken_once(door):
    door.edges[0]["once"] = True
    assert door.answers([30, 30]) == ["large", "small"]


def test_a_new_local_is_declared_from_its_type(door):
    door.body("b3")[:0] = [
        {"op": "pex:cast", "args": {"dest": "digits", "value": {"var": "n"}, "type": "String"}},
        append({"var": "digits"}),
    ]
    assert door.answers() == ["small3", "large30"]


def test_a_new_local_never_shares_a_name_with_a_temporary(door):
    door.body("b0").insert(0, set_flag("my:visits", "add", 1))
    door.edges.insert(0, {"from": "b0", "to": "b2", "when": {"flag": "my:visits", "op": "ge", "value": 2}})
    for number in range(20):
        door.body("b3").insert(
            0, {"op": "pex:assign", "args": {"dest": f"::temp{number}", "value": "", "type": "String"}}
        )
    assert door.answers([1, 1]) == ["small", "large"]
    assert codes(pexgraph.check(door.pack)) == []


def test_a_story_takes_edits_too(tmp_path):
    compile_to(put(tmp_path / "Door.pex", assembled(CODE, returns="String")), "story", tmp_path / "pack", EXACT)
    path = tmp_path / "pack" / GRAPHS / "door.run.story"
    put(path, path.read_text().replace('"small"', '"wee"').replace("== false", "== true"))
    assert answers(back_from(tmp_path / "pack"), [3, 30]) == ["large", "wee"]


def test_an_edge_to_a_functions_entry_is_a_call(door):
    script = read_pex(door.original)
    script.objects[0].states[0].functions.append(
        Function("Other", "String", code=[Instruction(RETURN, (literal("other"),))])
    )
    compile_to(put(door.pack.with_name("Door.pex"), script), "ir", door.pack, EXACT)
    edge = next(edge for edge in door.edges if edge["from"] == "b2")
    edge["to"] = "papyrus:door.other#b0"
    assert door.answers() == ["small", "other"]
    edge["to"] = "papyrus:door.other#b1"
    assert door.fault()[0] == "PEX_CANNOT_SAY"


def test_the_layout_may_be_deleted(door):
    edit_json(door.pack / "pex/door.json", lambda data: data["script"].pop("layout"))
    assert door.answers() == ["small", "large"] and door.lines() == [1, 1, 2, 2, 4, 6]


def test_a_default_value_in_the_sidecar(door):
    door.body("b3")[0]["args"]["value"] = {"var": "total"}
    edit_json(door.pack / "pex/door.json", lambda data: data["script"]["objects"][0]["variables"][0].update(default=7))
    assert [str(answer) for answer in door.answers([0])] == ["7"]


@pytest.mark.parametrize(
    ("step", "code", "below"),
    [
        ({"op": "pex:iad"}, "PEX_STEP_INVALID", ("op",)),
        ({"op": "pex:return", "args": {}}, "PEX_STEP_INVALID", ("args",)),
        ({"op": "pex:return", "args": {"value": 2**31}}, "PEX_STEP_INVALID", ("args", "value")),
        ({"op": "pex:nop", "args": {"line": -1}}, "PEX_STEP_INVALID", ("args", "line")),
        ({"op": "pex:return", "args": {"value": {"flag": "my:untyped"}}}, "PEX_CANNOT_SAY", ()),
    ],
)
def test_a_bad_instruction_is_named_by_its_path(door, step, code, below):
    door.body("b1")[0] = step
    assert door.fault() == (code, ("nodes", "b1", "body", 0, *below))


def test_an_instruction_of_a_later_game_is_refused(door):
    door.body("b1")[0] = {"op": "pex:struct-create", "args": {"dest": "s"}}
    assert door.fault()[0] == "PEX_WRONG_GAME"


def test_an_edge_out_of_the_script_is_refused(door):
    door.edges[1]["to"] = "other:graph#start"
    assert door.fault() == ("PEX_CANNOT_SAY", ("edges", 1))
