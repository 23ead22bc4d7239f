"""A story compiled to PEX does what its graphs do. PEXGRAPH_STORIES sets how many random ones each game gets."""

import os
from collections import Counter
from random import Random

import pytest
from playing import Recorder, compiled, compiled_player, outcome, source_player, story, typed
from random_stories import random_story
from shapes import assert_compilers_shape

from pexgraph import Interpreter, PexgraphError, read_ir, read_pas, write_ir, write_pas
from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.bytecode.check import find_faults
from pexgraph.middle.bytecode.games import FALLOUT4, SKYRIM, STARFIELD
from pexgraph.middle.bytecode.values import BOOL, FLOAT, INT, NAME, NULL, STRING
from pexgraph.middle.graph.ir import Document
from pexgraph.middle.lower.story import parts
from pexgraph.middle.lower.story.lowering import lower_story
from pexgraph.middle.rich.start import first_graph
from pexgraph.runtime.compiled_story import CompiledPlayer

STORIES = int(os.environ.get("PEXGRAPH_STORIES", "30"))
LITERAL_TYPES = {NULL: "None", STRING: "String", INT: "Int", FLOAT: "Float", BOOL: "Bool"}
OUTSIDE = {
    "Say": ["None", "String", "String"],
    "Choose": ["Int", "String", "String[]", "Bool[]"],
    "Perform": ["None", "String", "String"],
    "Wait": ["None", "Float"],
    "RandomFloat": ["Float", "Float", "Float"],
}


def assert_well_typed(scripts):
    """What Bethesda's compiler guarantees and the VM relies on."""
    signatures = dict(OUTSIDE, onEndState=["None"], onBeginState=["None"])
    functions = [function for script in scripts for function in script.objects[0].states[0].functions]
    signatures |= {f.name: [f.return_type, *(param.type for param in f.params)] for f in functions}
    properties = {(script.name, prop.name): prop.type for script in scripts for prop in script.objects[0].properties}
    for script in scripts:
        assert find_faults(script) == []
        assert ("GotoState" in [site.name for site, _ in script.functions()]) == (script.game is SKYRIM)
        members = {"::State": "String"} | {variable.name: variable.type for variable in script.objects[0].variables}
        for site, function in script.functions():
            assert_compilers_shape(function)
            declared = members | dict(function.params + function.locals)
            for op, args, _ in function.code:
                types = [declared.get(arg.data) if arg.kind == NAME else LITERAL_TYPES[arg.kind] for arg in args]
                if op in ops.CALLS:
                    found, wanted = types[2:], signatures[args[op is ops.CALLSTATIC].data]
                elif op.name.startswith("cmp"):
                    found, wanted = types, ["Bool", types[1], types[1]]
                elif op is ops.ARRAY_CREATE:
                    found, wanted = args[1].kind == INT and 1 <= args[1].data <= 128, True
                elif op is ops.ARRAY_SET:
                    found, wanted = types, [f"{types[2]}[]", "Int", types[2]]
                elif op is ops.ARRAY_GET:
                    found, wanted = types, [types[0], f"{types[0]}[]", "Int"]
                elif op in (ops.PROPGET, ops.PROPSET):
                    found, wanted = types[2], properties[types[1], args[0].data]
                elif op is ops.RETURN:
                    found, wanted = types, [function.return_type]
                elif op.is_jump:
                    found, wanted = types[:-1], ["Bool"] * (op is not ops.JMP)
                else:
                    found, wanted = len(set(types)) == 1 or op is ops.CAST, True
                assert found == wanted, (site, op, args)


def assert_plays_alike(seed, game):
    rng = Random(f"{game.name} {seed}")
    documents = random_story(rng)
    for document in documents:
        read_ir(write_ir(document.graph), "random.json")
    scripts = compiled(documents, game)
    assert_well_typed(scripts)
    faults = []
    for turn in range(3):
        source = source_player(documents, Recorder((), Random(turn), 30), Random(turn).random, max_silent_steps=1500)
        running = CompiledPlayer(scripts, Recorder((), Random(turn), 30), Random(turn).random, max_silent_steps=15_000)
        assert running.first_graph() == first_graph([document.graph for document in documents])
        start = rng.choice(documents).graph["id"]
        values = {"Bool": True, "Int": 2, "Float": 0.5, "String": rng.choice(["gold", "Gold", "goLD"])}
        flags = {flag: values[rng.choice(slots).property.type] for flag, slots in running.slots.items() if turn}
        if turn == 2:
            flags |= {flag: "other" for flag, slots in running.slots.items() if "unchecked" not in slots[0].notes}
        expected, actual = outcome(source, start, flags), outcome(running, start, flags)
        compared = 2 if expected[1] == "PLAY_SILENT_LOOP" else 3  # each is stopped somewhere else in the loop
        assert actual[:compared] == expected[:compared], f"seed {seed}"
        assert running.errors == []
        faults.append(expected[1])
    return faults


@pytest.mark.parametrize("game", [SKYRIM, FALLOUT4, STARFIELD], ids=lambda game: game.name)
def test_random_stories_play_alike(game):
    endings = Counter(fault for seed in range(STORIES) for fault in assert_plays_alike(seed, game))
    assert endings[None] > endings.total() / 2
    assert {"PLAY_FLAG_TYPE", "PLAY_NO_OPTION", "PLAY_SILENT_LOOP"} <= set(endings)


def test_code_can_be_cut_at_every_boundary(monkeypatch):
    monkeypatch.setattr(parts, "_PART_LENGTH", 1)
    for seed in range(STORIES // 3):
        assert_plays_alike(f"cut {seed}", SKYRIM)


@pytest.mark.parametrize("make_player", [source_player, compiled_player])
@pytest.mark.parametrize("scale", [1, 1e-9, 1e30])
def test_weights_agree_in_distribution(make_player, scale):
    weights = {"a": 1, "b": 2, "c": 5}
    text = "-> a if never weight 1\n" * (scale == 1) + "".join(
        f"-> {n} weight {w * scale}\n" for n, w in weights.items()
    )
    text += "".join(f'== {node}\n"{node}"\n-> start\n' for node in weights)
    random = Random(str(make_player is source_player)).random
    events, _, _ = outcome(make_player(story(text), Recorder(patience=1999), random), "t:main")
    drawn = Counter(event["text"] for event in events)
    chi_square = sum((drawn[node] - 250 * weight) ** 2 / (250 * weight) for node, weight in weights.items())
    assert chi_square < 13.8  # passed by 999 fair runs in 1,000


def test_a_node_too_long_for_one_function_is_split():
    add = {"op": "core:set", "args": {"ops": [{"flag": "t:n", "op": "toggle"}] * 1001}}
    documents = story('label top\nset laps += 1\njump top if laps < 2\n"done"')
    documents[0].graph["nodes"]["start"]["body"][1:1] = [add] * 34
    documents = [Document(documents[0].graph)]
    (script,) = compiled(documents)
    lengths = [len(function.code) for _, function in script.functions()]
    assert max(lengths) <= 65_535 < sum(lengths)
    events, fault, flags = outcome(CompiledPlayer([script], Recorder(), Random(0).random), "t:main")
    assert ([event["text"] for event in events], fault, flags) == (["done"], None, typed({"t:laps": 2, "t:n": False}))


def test_cross_graph_loops_do_not_grow_the_stack():
    hops = int(os.environ.get("PEXGRAPH_HOPS", "2000"))
    text = f"set n += 1\n-> u:far#start if n < {hops}\ngraph u:far\n== start\nset t:n += 1\n-> t:main#start"

    class Gauge(Interpreter):
        depth_now = deepest = 0

        def advance(self, frame):
            self.depth_now += frame.at == 0
            self.deepest = max(self.deepest, self.depth_now)
            result = super().advance(frame)
            self.depth_now -= type(result) is not type(frame)
            return result

    vm = Gauge(compiled(story(text)), max_steps=100 * hops)
    quest = vm.new("PexGraph_t")
    vm.new("PexGraph_u", beside=quest)
    vm.call(quest, "Play", "t:main")
    assert (vm.get(quest, "Flag_n"), vm.deepest) == (hops + 1, 5)


def refused(documents):
    with pytest.raises(PexgraphError) as caught:
        compiled(story(documents) if isinstance(documents, str) else documents)
    return caught.value.diagnostics[0]


@pytest.mark.parametrize(
    ("text", "code", "words", "line"),
    [
        ("set n = 2147483648", "PEX_VALUE", "32-bit int", 3),
        ("set n = 0.123456789", "PEX_VALUE", "would change", 3),
        ("set n = 0.5\nset n = 16777217", "PEX_VALUE", "would change", 4),
        ("set n += 0.1", "PEX_VALUE", "would drift", 3),
        ("set n = 0.5\n-> start if n == 0.50001", "PEX_VALUE", "too close", 4),
        ("set n += 0.0078125\n-> start if n == 100000.01", "PEX_VALUE", "too close", 4),
        ("wait 123456789", "PEX_CANNOT_SAY", "123456789 ms", 3),
        ("pex:nop", "PEX_CANNOT_SAY", "no sidecar", 3),
        ("optional pexgraph:error", "PEX_CANNOT_SAY", "use of its own", 3),
        ("end\ngraph t:MAIN\n== start\nend", "PEX_CANNOT_SAY", "differ only in case", 1),
    ],
)
def test_what_would_change_is_refused(text, code, words, line):
    fault = refused(text)
    assert (fault.code, fault.place.line) == (code, line)
    assert words in fault.message


def one_node(body, graph_id="t:main", edges=()):
    return Document({"ir": "1.0", "id": graph_id, "entry": "a", "nodes": {"a": {"body": body}}, "edges": list(edges)})


def test_each_limit_is_named(monkeypatch):
    def setting(flags, values):
        operations = [{"flag": f"t:f{n}", "op": "set", "value": value} for n in range(flags) for value in values]
        return [one_node([{"op": "core:set", "args": {"ops": operations}}])]

    assert compiled(setting(511, [1]))
    assert "1,024 variables, and a script may have 1,023" in refused(setting(512, [1])).message
    assert "1,024 variables" in refused([one_node([], edges=[{"from": "a", "to": "a", "once": True}] * 1024)]).message
    borrowed = one_node(setting(400, [1])[0].graph["nodes"]["a"]["body"], "u:main")
    assert "1,600 properties, and a script may have 1,023" in refused([one_node([]), borrowed]).message
    assert "bytes in one string" in refused([one_node([{"op": "x:y", "args": {"a": "x" * 65_536}}])]).message
    texts = [{"op": "core:say", "args": {"speaker": f"s{n}", "text": f"t{n}"}} for n in range(33_000)]
    chapters = [one_node(texts[n::4], f"t:g{n}") for n in range(4)]
    assert "different strings; a PEX file holds at most 65,535" in refused(chapters).message
    monkeypatch.setattr(parts, "_PART_LENGTH", 1)
    assert "functions, and a script may have 2,047" in refused([one_node(texts[:2100])]).message


def test_more_graphs_than_a_script_has_functions():
    documents = [one_node([], f"t:g{n}", [{"from": "a", "to": f"t:g{n + 1}#a"}]) for n in range(2100)]
    documents.append(one_node([{"op": "core:say", "args": {"text": "far"}}], "t:g2100"))
    events, fault, _ = outcome(compiled_player(documents, Recorder(), None), "t:g7")
    assert ([event["text"] for event in events], fault) == (["far"], None)


@pytest.mark.parametrize(("start", "step"), [(2**31 - 2, 1), (-(2**31) + 1, -1), (2**23 - 1, 1.0)])
def test_a_sum_that_would_wrap_stops_the_story(start, step):
    documents = story("set n = 0.5\n" * isinstance(step, float) + f"set n = {start}, n += {step}, n += {step}")
    assert outcome(compiled_player(documents, Recorder(), None), "t:main")[1:] == (
        "PLAY_FLAG_TYPE",
        typed({"t:n": start + step}),
    )


def test_floats_come_back_as_they_were_written_or_summed():
    documents = story("set a = 8000.001, b = 8000, b += 0.0009765625")
    assert outcome(compiled_player(documents, Recorder(), None), "t:main")[2] == typed(
        {"t:a": 8000.001, "t:b": 8000 + 1 / 1024}
    )


def test_doubts_are_warned_of():
    _, doubts = lower_story(story("-> t:gone#start weight 1e-9\n-> start weight 1"), SKYRIM)
    assert sorted(doubt.code for doubt in doubts) == ["PEX_DEAD_LINK", "PEX_WEIGHT"]


def test_in_a_game_a_fault_in_init_ends_the_play_and_a_wrong_answer_is_asked_again():
    log, answers = [], [5, -1, 0, 1]
    natives = {"Say": lambda _, text: log.append(text), "Perform": lambda op, _: log.append(op)}
    vm = Interpreter(compiled(story('"main"\ngraph t:init\n== start\nset x = 1, toggle x')), natives)
    vm.call(vm.new("PexGraph_t"), "Play", "t:main")
    vm.call(vm.new("PexGraph_t"), "Play", "t:none")
    assert log == ["pexgraph:error"] * 2
    text = 'choice\n* "A" -> start if x else disable\n* "B" continue\n"on"\nend'
    vm = Interpreter(compiled(story(text)), natives | {"Choose": lambda *_: answers.pop(0)})
    vm.call(vm.new("PexGraph_t"), "Play", "t:main")
    assert (log[2:], answers) == (["pexgraph:hint", "on"], [])


def test_debug_lines_point_at_the_story():
    (script,) = compiled(story('"three"\n\n# a comment\n"six"\n-> next if x\n== next\n"nine"'))
    code = next(function.code for site, function in script.functions() if site.name == "Graph_main")
    assert {i.args[-1].data: i.line for i in code if i.op is ops.CALLSTATIC} == {"three": 3, "six": 6, "nine": 9}
    assert {i.line for i in code if i.op is ops.CMP_EQ and i.args[1].data != "address"} == {7}
    assert script.source == "t.story"


def test_generated_assembly_reads_back():
    for seed in range(5):
        for script in compiled(random_story(Random(seed))):
            again = read_pas(write_pas(script), "story.pas")
            assert (again.findings, again.script.objects) == ([], script.objects)
