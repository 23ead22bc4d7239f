"""What is lowered has a compiler's shape, with a state variable only where the graph has no other."""

import assembling
import pytest
from golden import ROOT
from packs import PAPYRUS, PLUGIN, put
from playing import Recorder, compiled, compiled_player, outcome, source_player, story
from random_programs import random_program
from shapes import assert_compilers_shape

import pexgraph
from pexgraph import Interpreter, Options, read_pex, write_psc
from pexgraph.middle.bytecode import opcodes as ops
from pexgraph.middle.bytecode.script import U16_MAX, Function, Instruction, TypedName
from pexgraph.middle.bytecode.values import literal, name
from pexgraph.middle.lower.shape import shape


def scripts_in(folder):
    scripts = [read_pex(path.read_bytes()) for path in folder.glob("*.pex")]
    assert scripts
    return scripts


@pytest.mark.parametrize("title", ["ferry", "light"])
def test_the_corpus_stories(title, tmp_path):
    assert pexgraph.compile(ROOT / "corpus" / title, "pex", tmp_path).ok
    for script in scripts_in(tmp_path):
        for _, function in script.functions():
            assert_compilers_shape(function)


@pytest.mark.parametrize("seed", [None, *range(8)])
def test_ported_scripts(seed, tmp_path):
    source = PAPYRUS if seed is None else put(tmp_path / "Sample.pex", random_program(seed))
    assert pexgraph.compile(source, "ir", tmp_path / "pack", Options(plugins=[PLUGIN])).ok
    assert pexgraph.compile(tmp_path / "pack", "pex", tmp_path / "out").ok
    for script in scripts_in(tmp_path / "out"):
        for _, function in script.functions():
            assert_compilers_shape(function)


def test_a_new_array_for_a_parents_property_goes_through_a_temporary(tmp_path):
    declarations = """.variableTable\n.variable ::Slots_var Int[]\n.endVariable\n.endVariableTable
        .propertyTable\n.property Slots Int[] auto\n.autoVar ::Slots_var\n.endProperty\n.endPropertyTable"""
    put(tmp_path / "in/Base.pex", assembling.script("Base", declarations=declarations))
    fill = assembling.function("Fill", "ARRAYCREATE ::temp0 2; ASSIGN ::Slots_var ::temp0", variables="::temp0 Int[]")
    put(tmp_path / "in/Child.pex", assembling.script("Child Base", fill))
    assert pexgraph.compile(tmp_path / "in", "ir", tmp_path / "pack").ok
    assert pexgraph.compile(tmp_path / "pack", "pex", tmp_path / "out").ok
    ((_, back),) = read_pex((tmp_path / "out/Child.pex").read_bytes()).functions()
    assert [op for op, _, _ in back.code] == [ops.ARRAY_CREATE, ops.ASSIGN]


def test_a_hub_is_a_loop_without_a_state_variable():
    text = 'label hub\nchoice\n* "A" once\n  "a"\n* "B" if x else disable\n  "b"\n* "Leave"\n  end\n"again"\njump hub'
    source = write_psc(compiled(story(text))[0]).decode()
    assert "nextStep" not in source and "If picked == " in source and "While True" in source


def test_a_loop_with_two_ways_in_gets_a_dispatch_loop():
    text = 'jump b if x\nlabel a\n"a"\nset n += 1\nlabel b\n"b"\njump a if not n > 1\n"out"'
    assert b"If nextStep == " in write_psc(compiled(story(text))[0])
    for flags in ({"t:x": True}, {}):
        played = [
            outcome(make(story(text), Recorder(), None), "t:main", flags) for make in (source_player, compiled_player)
        ]
        assert played[0] == played[1] and played[0][1] is None


def test_a_host_that_answers_wrongly_is_asked_again():
    text = 'choice\n* "A" -> a if x else disable\n* "B" -> b\n* "C" -> a if x\n== a\n"a"\n== b\n"b"'
    answers, said = [-1, 0, 2, 1], []
    natives = {"PexGraphHost.Choose": lambda *_: answers.pop(0), "PexGraphHost.Say": lambda _, text: said.append(text)}
    machine = Interpreter(compiled(story(text)), natives | {"PexGraphHost.Perform": lambda *_: None})
    machine.call(machine.new("PexGraph_t"), "Play", "t:main")
    assert (answers, said, machine.errors) == ([], ["b"], [])


def test_a_new_local_is_not_named_like_a_property():
    code = [Instruction(ops.IADD, (name("::flag_query_gold"), name("::flag_query_gold"), literal(1)))] * 2
    function = Function("Run", locals=[TypedName("::flag_query_gold", "Int")], code=code)
    shape(function, {"::gold_var": "Int"})
    assert TypedName("gold_2", "Int") in function.locals


def test_code_that_would_outgrow_a_file_stays_as_it_is():
    code = [Instruction(ops.IADD, (name("i"), name("i"), literal(1)))] * (U16_MAX // 2 + 1)
    function = Function("Long", locals=[TypedName("i", "Int")], code=[*code])
    assert shape(function, {}) == [*range(len(code))] and function.code == code
