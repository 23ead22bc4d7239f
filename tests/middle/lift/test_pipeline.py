"""The order in which functions go through the passes, how often, and the option that shows them."""

import re
from textwrap import dedent

import pytest
from click.testing import CliRunner
from manual import page, rows, section
from packs import PAPYRUS, codes, compile_to, tree
from passes import port_watched

import pexgraph
from pexgraph import Options
from pexgraph.cli import cli
from pexgraph.middle.lift import pipeline
from pexgraph.middle.lift.pipeline import PASSES, Pass, Stage


def visits(text, pass_name, callees=False):
    seen = []
    port_watched(text, lambda step, unit: seen.append((step.name, unit.is_callee, unit.site.name)))
    return [name for step, is_callee, name in seen if step == pass_name and is_callee == callees]


def chain(length, last):
    calls = (f"F{at}(): CALLMETHOD F{at + 1} self ::NoneVar | CALLSTATIC Test Done ::NoneVar" for at in range(length))
    return "\n".join([*calls, f"F{length}(): {last}"])


def test_callees_come_first_however_long_the_chain():
    assert visits(chain(1200, "NOP"), "mark-required") == [f"F{at}" for at in range(1200, -1, -1)]


def test_a_summary_does_not_depend_on_how_far_down_a_chain_its_function_stands():
    def graphs(text):
        return {graph["id"]: graph for graph in port_watched(text, None)[0].graphs}

    text = "var total Int\n" + chain(12, "IMULTIPLY total total total | COMPAREGT ::b total 9 | JUMPF ::b end | end:")
    assert graphs(text) == graphs("\n".join(reversed(text.splitlines())))


def test_functions_that_call_each_other_each_get_one_turn():
    text = """
    Ping(): CALLMETHOD Pong self ::NoneVar | SAY "ping"
    Pong(): CALLMETHOD Ping self ::NoneVar | CALLMETHOD Leaf self ::NoneVar | SAY "pong"
    Leaf(): SAY "leaf"
    """
    assert visits(text, "mark-required") == ["Leaf", "Pong", "Ping"]


def test_a_callee_is_simplified_once_for_each_set_of_constants():
    text = """
    First(Int n): CALLMETHOD Tell self ::NoneVar "a" n | CALLMETHOD Tell self ::NoneVar "b" n | SAY "."
    Second(Int m): CALLMETHOD Tell self ::NoneVar "a" m | CALLMETHOD Tell self ::NoneVar "a" m | SAY "."
    Tell(String text, Int times): COMPAREGT ::b times 0 | JUMPF ::b end | SAY text | end:
    """
    assert visits(text, "propagate", callees=True) == ["Tell", "Tell"]
    first, second = port_watched(text, None)[0].graphs[:2]
    for graph, flag, lines in ((first, "first.n", ["a", "b", "."]), (second, "second.m", ["a", "a", "."])):
        steps = [step for node in graph["nodes"].values() for step in node["body"]]
        assert [step["args"]["text"] for step in steps if step["op"] == "core:say"] == lines
        assert [edge["when"]["flag"] for edge in graph["edges"] if "when" in edge] == [f"papyrus:door.{flag}"] * 2


def test_a_shared_callee_does_not_carry_one_callers_queries_to_another():
    text = """
    Relay(Int n): CALLMETHOD Ask self ::NoneVar | COMPAREGT ::b n 1 | JUMPF ::b end | SAY "many" | end:
    Ask(): CALLSTATIC Test Level ::i | COMPAREGT ::b ::i 3 | JUMPF ::b end | SAY "high" | end:
    First(): CALLSTATIC Test Level ::i | CALLMETHOD Relay self ::NoneVar ::i | SAY "."
    Second(): CALLSTATIC Test Other ::i | CALLMETHOD Relay self ::NoneVar ::i | SAY "."
    """
    first, second = (
        [edge["when"]["flag"].removeprefix("papyrus:game.test.") for edge in graph["edges"] if "when" in edge]
        for graph in port_watched(text, None)[0].graphs[2:4]
    )
    assert first == ["level.again", "level"] and second == ["level", "other"]


def test_the_table_is_in_the_order_of_the_stages():
    assert [*PASSES] == sorted(PASSES, key=lambda step: step.stage.value)


def test_the_debug_option_prints_and_changes_nothing(tmp_path):
    source = PAPYRUS / "TollBridge.pas"
    arguments = ["compile", str(source), "--to", "ir", "-o", str(tmp_path / "shown")]
    result = CliRunner().invoke(cli, [*arguments, "--debug-pass", "fuse", "--debug-pass", "inline"])
    assert result.exit_code == 0 and "\n    tail-call TollBridge.Cross\n" in result.stderr
    assert re.findall(r"^; TollBridge.Pay, after (.*)", result.stderr, re.MULTILINE) == ["inline", "fuse"]
    compile_to(source, "ir", tmp_path / "plain")
    assert tree(tmp_path / "shown") == tree(tmp_path / "plain")


def test_a_pass_that_there_is_not(tmp_path):
    result = pexgraph.compile(PAPYRUS / "TollBridge.pas", "ir", tmp_path, Options(debug_passes=["fuze"]))
    assert codes(result) == ["PORT_UNKNOWN_PASS"] and "'fuse'" in result.errors[0].remedy and not result.written


@pytest.mark.parametrize(("form", "exact"), [("ir", True), ("pex", False)])
def test_the_debug_option_says_when_nothing_is_ported(form, exact, tmp_path):
    result = pexgraph.compile(PAPYRUS / "TollBridge.pas", form, tmp_path, Options(exact=exact, debug_passes=["fuse"]))
    assert result.ok and [found.code for found in result.diagnostics] == ["PORT_NO_PASSES"]


def test_the_architecture_page_lists_the_passes():
    table = [row for row in rows(section("architecture.md", "Porting")) if len(row) == 4]
    files = [step.run.__module__.partition(".passes.")[2].replace(".", "/") for step in PASSES]
    actual = [
        [step.stage.name.lower(), f"`{step.name}`", f"`{file}.py`"] for step, file in zip(PASSES, files, strict=True)
    ]
    assert [row[:3] for row in table] == actual


def test_the_architecture_page_shows_what_is_printed(tmp_path, capsys):
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path, Options(debug_passes=["fuse"]))
    assert re.search(r"```form\n(.*?)```", page("architecture.md"), re.DOTALL)[1] in capsys.readouterr().err


def test_the_architecture_pages_example_pass_works(monkeypatch):
    def weights():
        text = "Run(): CALLSTATIC Utility RandomInt k 1 9 | COMPARELT ::b k 5 | JUMPF ::b end | end:"
        return [edge["weight"] for edge in port_watched(text, None)[0].graphs[0]["edges"] if "weight" in edge]

    assert weights() == [9]
    exec(dedent(re.search(r"```python\n(.*?)```", page("architecture.md"), re.DOTALL)[1]), names := {})
    monkeypatch.setattr(pipeline, "PASSES", (*PASSES, Pass("sure-rolls", Stage.SCRIPT, names["drop_sure_rolls"])))
    assert weights() == []
