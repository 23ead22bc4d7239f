import json
import pickle
import re
from random import Random

import pytest
from golden import ROOT, assert_golden
from random_graphs import random_graph

from pexgraph import expand
from pexgraph.backend.ir import write_ir
from pexgraph.backend.story.printer import story_lines, write_story
from pexgraph.frontend.story.format import format_story
from pexgraph.frontend.story.reader import read_story
from pexgraph.middle import limits
from pexgraph.middle.diagnostics import PexgraphError
from pexgraph.middle.graph import ir
from pexgraph.middle.lint.checks import lint
from pexgraph.runtime.player import Player, Stage

FERRY = sorted((ROOT / "tests/format_1/ferry/story").glob("*.story"))
HEAD = "graph t:g\n== a\n"


def graph(lines):
    return read_story((HEAD + lines).encode(), "t.story")[0].graph


def body(lines):
    return graph(lines)["nodes"]["a"]["body"]


def refused(data):
    with pytest.raises(PexgraphError) as caught:
        read_story(data, "t.story")
    return caught.value.diagnostics


def exactly(data):
    """Tells 1 from 1.0 and true, which == does not."""
    return json.dumps(data, sort_keys=True)


def ferry():
    return [document for path in FERRY for document in read_story(path.read_bytes(), path.name)]


def test_the_ferry_of_release_1_compiles_to_the_ir_that_it_gave_then():
    for document in ferry():
        name = document.graph["id"].removeprefix("ferry:")
        assert write_ir(document.graph) == (ROOT / f"tests/format_1/ferry/ir/{name}.json").read_bytes()
    assert lint(ferry()) == []
    assert [format_story(path.read_bytes(), path.name) for path in FERRY] == [path.read_bytes() for path in FERRY]


def test_the_ferry_uses_every_instruction_and_edge_field():
    graphs = [document.graph for document in ferry()]
    ops = {step["op"] for one in graphs for _, _, step in ir.steps(one)}
    assert len({op for op in ops if op.startswith("core:")}) == 14
    assert {key for one in graphs for edge in one["edges"] for key in edge} == set(ir.Edge.__annotations__)


def test_the_ferry_plays_to_an_end_on_first_options():
    player = Player({document.graph["id"]: document.graph for document in ferry()}, Stage())
    player.initialise("ferry:main")
    assert player.run("ferry:main") == "ferry:far_bank"
    assert player.flags["ferry:fare"] == "paid"


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/frontend/story/cases").glob("*.story")), ids=lambda path: path.stem
)
def test_faults_read_as_expected(path):
    with pytest.raises(PexgraphError) as caught:
        read_story(path.read_bytes(), path.name)
    assert_golden(path.with_suffix(".txt"), f"{caught.value}\n")


def test_random_graphs_come_back_equal_and_are_printed_formatted():
    for seed in range(300):
        original = random_graph(Random(seed))
        text = write_story(original).encode()
        (document,) = read_story(text, "t.story")
        assert exactly(document.graph) == exactly(original), seed
        assert format_story(text, "t.story") == text, seed
        assert read_story(text.replace(b"\n", b" # why\n"), "t.story")[0].graph == original, seed


def test_an_option_makes_its_edge_with_an_id_that_survives_reordering():
    pay, go = '* "Pay up!" -> a if coins >= 3 else disable "Too few"\n', '* "Go" -> town#gate once\n'
    edges = graph(f"choice\n{pay}{go}")["edges"]
    when = {"flag": "t:coins", "op": "ge", "value": 3}
    assert edges == [
        {"id": "a/pay-up", "from": "a", "to": "a", "when": when, "unmet": "disable", "unmetText": "Too few"},
        {"id": "a/go", "from": "a", "to": "t:town#gate", "once": True},
    ]
    assert graph(f"choice\n{go}{pay}")["edges"] == edges[::-1]


def test_a_nodes_own_edges_come_before_its_options_and_from_lines_after():
    edges = graph('choice\n* "x" -> t:o#option\n* "y" continue\nfrom a -> t:o#placed\n-> t:o#own\n')["edges"]
    assert [edge["to"] for edge in edges] == ["t:o#own", "t:o#option", "t:o#placed"]


def test_not_binds_tighter_than_and_which_binds_tighter_than_or():
    a, b, c = ({"flag": f"t:{name}", "op": "eq", "value": True} for name in "abc")
    assert graph("-> a if a or not b and c")["edges"][0]["when"] == {"any": [a, {"all": [{"not": b}, c]}]}
    assert graph("-> a if x:y is not set")["edges"][0]["when"] == {"flag": "x:y", "op": "unset"}


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("船夫：“三枚。”", '船夫: "三枚。"'),
        ('船夫：「他说"不"」', '船夫: "他说\\"不\\""'),
        ('\tOld Tom :"Hi"\u3000// why', 'Old Tom: "Hi"  // why'),
        ("set coins-=3,met=true", "set coins -= 3, met = true"),
        ("bg\u00a0bg/a.png  ms = 4", "bg bg/a.png ms=4"),
        ("->a if(x>=1)or not(y)", "-> a if (x >= 1) or not (y)"),
        ('choice\n# note\n*"#1"->a   # why', 'choice\n  # note\n  * "#1" -> a  # why'),
        ('x:y{"a":[1,{}]}', 'x:y {"a": [1, {}]}'),
        ('optional  pex:assign  a\t"x  #y"   # why', 'optional pex:assign a "x  #y"  # why'),
        ("pex:assign\u2003a\f:\x1c", "pex:assign a :"),
        ("set a=-b*( c -1 )if visits ( a )>2", "set a = -b * (c - 1) if visits(a) > 2"),
        ("船夫：cycle $「{a}枚」|“b”", '船夫: cycle $"{a}枚" | "b"'),
        ("end\n\f\n\u2003# why\nend", "end\n\n# why\nend"),
        ("end\n# about b\n===b===\n\n\n\nend\n\n", "end\n\n# about b\n== b\n\nend"),
    ],
)
def test_typed_lines_mean_the_same_as_formatted_ones(typed, clean):
    assert graph(typed) == graph(clean)
    assert format_story((HEAD + typed).encode(), "t.story").decode() == f"graph t:g\n\n== a\n{clean}\n"


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r", b" \t\n"])
def test_line_ends_and_a_bom_change_nothing(line_end):
    clean = FERRY[0].read_bytes()
    saved = b"\xef\xbb\xbf" + clean.rstrip().replace(b"\n", line_end)
    assert [one.graph for one in read_story(saved, "f")] == [one.graph for one in read_story(clean, "f")]
    assert format_story(saved, "f") == b"\xef\xbb\xbf" + clean.replace(b"\n", line_end.lstrip(b" \t"))


def test_keywords_can_be_speakers_and_names():
    assert body('end: "Hi"\nset designer: "Ho"')[1]["args"] == {"speaker": "set designer", "text": "Ho"}
    assert graph("-> if if once once\n== if")["edges"][0]["when"]["flag"] == "t:once"
    assert body("cast show if cast/a.png")[0]["args"]["id"] == "if"
    assert body('call me: "Hi"\ngraph: "Ho"')[1]["args"] == {"speaker": "graph", "text": "Ho"}


@pytest.mark.parametrize(
    ("bad", "hides_references"),
    [("Labelle: oops", False), ("wait 1 2 # id=3", False), ("label two words", True), ("wait soon label=top", True)],
)
def test_only_a_refused_line_that_may_define_a_name_keeps_references_from_being_checked(bad, hides_references):
    with pytest.raises(PexgraphError) as raised:
        read_story(f"graph t:g\n== start\n{bad}\njump top\n".encode(), "x")
    assert [fault.place.line for fault in raised.value.diagnostics] == ([3] if hides_references else [3, 4])


def test_a_speaker_named_graph_gets_no_blank_line():
    text = b'graph t:g\n\n== start\n"One"\ngraph paper: "Two"\n'
    assert format_story(text, "x") == text


def test_indents_mean_nothing():
    lines = ["choice", '* "x" -> a', '* "y" continue', '"Hi"', "-> b", "== b", "end"]
    rng = Random(1)
    for _ in range(20):
        indented = [rng.choice(["", " ", "\t", "      ", "\u3000"]) + line for line in lines]
        assert graph("\n".join(indented)) == graph("\n".join(lines))


def test_the_words_of_blocks_and_calls_are_still_speakers_and_names():
    speakers = ["call me", "if", "if only", "else", "elif", "var x", "const", "return", "cycle Tom", "$", "visits"]
    lines = "".join(f'{"  " * at}{speaker}: "{{x}}"\n' for at, speaker in enumerate(speakers))
    assert [step["args"] for step in body(lines)] == [{"speaker": name, "text": "{x}"} for name in speakers]
    plain = graph(
        "effect if\noptional transition if\ncast hide if a/b\nlabel if\n"
        "set if = 1, in = 2\njump if if visits\n-> a if call"
    )
    assert "declarations" not in plain and plain["nodes"]["a"]["body"][2]["args"]["id"] == "if"
    assert body("effect if if met")[0]["args"] == {"name": "t:if"}


def test_a_heading_ends_every_block_wherever_it_stands():
    text = 'if a\n  choice\n    * "x"\n      == b\nchoice\n* "y"\n  graph h\n== c\nif a\n "z"'
    documents = read_story((HEAD + text).encode(), "f")
    assert [[*document.graph["nodes"]] for document in documents] == [["a", "b"], ["c"]]
    assert [fault.place.line for fault in refused((HEAD + text).replace('"y"', '"y" oops').encode())] == [8]


@pytest.mark.parametrize("indent", [" ", "    ", "\t", "\u3000", "\u00a0\u00a0"])
def test_any_kind_of_indent_makes_a_block(indent):
    clean = 'if a\n  choice\n    * "x"\n      "y"\n\n      # why\n      "z"\n    * "w" -> a\n  "v"\nelse\n  end\n"u"'
    typed = clean.replace("  ", indent).replace("\n\n", f"\n{indent}\n").replace(f"{indent * 3}#", "#")
    assert graph(typed) == graph(clean)
    assert format_story((HEAD + typed).encode(), "f").decode() == f"graph t:g\n\n== a\n{clean}\n"


NESTED = {
    "condition": lambda depth: "-> a if " + "(" * depth + "x" + ")" * depth,
    "negated": lambda depth: "-> a if not " + "(" * depth + "x" + ")" * depth + " and " + "(y) and " * 200 + "z",
    "list": lambda depth: "x:y k=" + "[" * depth + "1" + "]" * depth,
    "object": lambda depth: "x:y " + '{"k": ' * depth + "1" + "}" * depth,
    "params": lambda depth: "cast show a a/a.png params=" + '{"k": ' * depth + "1" + "}" * depth,
}


@pytest.mark.parametrize("line", NESTED.values(), ids=NESTED)
def test_brackets_are_read_up_to_the_limit_and_refused_at_the_first_past_it(line):
    deepest = graph(f"{line(limits.MAX_NESTING)}\n{line(limits.MAX_NESTING)}")
    assert read_story(write_story(deepest).encode(), "f")[0].graph == deepest
    for depth in limits.MAX_NESTING + 1, 50_000:
        (fault,) = refused(f"{HEAD}{line(depth)}\n{line(3)}".encode())
        before = fault.place.source_line[: fault.place.column]
        assert (fault.code, sum(map(before.count, "([{"))) == ("STORY_TOO_DEEP", limits.MAX_NESTING + 1)


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("“It said “stop” on the sign.”", "It said “stop” on the sign."),
        ("““Stop”, it said, “or die.”” # a ” more", "“Stop”, it said, “or die.”"),
        ("“Tom “T” Lee”: “a “b”: c” label=x", "a “b”: c"),
        ("船夫：「他说「不」。」", "他说「不」。"),
        # Where the first closing mark can end the string, it does.
        ("“He began, “and” # so on”", "He began, “and"),
        ('“a “b”: "c”"', "c”"),
    ],
)
def test_curly_quotes_nest(typed, text):
    assert body(typed)[0]["args"]["text"] == text
    assert read_story(format_story((HEAD + typed).encode(), "f"), "f")[0].graph == graph(typed)


def test_nested_quotes_end_before_the_rest_of_an_option():
    edge = graph("choice\n* “Say “no”” -> a if x == “a “b” c” else disable “Not “now”.”")["edges"][0]
    assert (edge["when"]["value"], edge["unmetText"]) == ("a “b” c", "Not “now”.")


@pytest.mark.parametrize(
    "name", ["سکه\u200cها", "ශ්\u200dරී", "ငွေကြေး", "កាក់", "དངུལ", "か\u3099き", "col·legi", "ア・イ"]
)
def test_names_are_spelled_as_their_languages_do(name):
    one = graph(f"set {name} = 3\n-> {name} if {name} > 1\n== {name}")
    assert one["nodes"]["a"]["body"][0]["args"]["ops"][0]["flag"] == f"t:{name}"
    assert one["edges"] == [{"from": "a", "to": name, "when": {"flag": f"t:{name}", "op": "gt", "value": 1}}]
    assert read_story(write_story(one).encode(), "f")[0].graph == one


def test_a_joiner_in_an_ascii_name_is_pointed_out():
    assert "U+200C" in refused(f"{HEAD}set co\u200cins = 3".encode())[0].message


@pytest.mark.parametrize("speaker", ["Guard #2", "Guard#2", "Tom [angry]", 'A "B" C', "R2:D2", "*Ghost*", "AC//DC"])
def test_an_odd_speaker_is_read_once_it_is_quoted_as_advised(speaker):
    (fault,) = refused(f'{HEAD}{speaker}: "text"'.encode())
    advised = fault.remedy.removeprefix("quote it: ")
    assert body(advised)[0]["args"] == {"speaker": speaker, "text": "text"}
    assert write_story(graph(advised)).endswith(f"{advised}\n")


def test_fmt_refuses_each_line_that_does_not_parse_and_no_other():
    with pytest.raises(PexgraphError) as caught:
        format_story(b'* "stray" -> nowhere\nThe fog\nwait\npex:assign a, 1\n', "f")
    assert [fault.place.line for fault in caught.value.diagnostics] == [2, 4]


def test_formatting_keeps_a_blocks_last_comment_in_the_block():
    text = '== n\nif a\n    "One."\n    # inside\n# outside\n"Two."\n'
    assert format_story(text.encode(), "f").decode() == text.replace("    ", "  ")


def test_a_graph_takes_the_namespace_of_the_one_above():
    documents = read_story(b"graph a\n== n\ngraph x:b\n== n\ngraph c\n== n", "f", "mod")
    assert [document.graph["id"] for document in documents] == ["mod:a", "x:b", "x:c"]


def test_assembly_lines():
    line = 'pex:callmethod Show ::msg_var ::temp0 0.0 "text" $flag.name -1 none type=Int line=12'
    operands = [{"float": 0.0}, "text", {"flag": "t:flag.name"}, -1, None]
    args = {"function": "Show", "object": {"var": "::msg_var"}, "dest": "::temp0", "args": operands}
    assert exactly(body(line)) == exactly([{"op": "pex:callmethod", "args": {**args, "type": "Int", "line": 12}}])
    assert story_lines(graph(line)) == [(None, "graph t:g"), (None, ""), ("a", "== a"), ("a", line)]


def test_the_ids_of_ported_scripts_print_bare():
    text = (
        "graph papyrus:campfire/x.%3a%3aremote@-init\n\n== MenuHandler_Toggle~1/start\n"
        '"Hi" label=MessageBox-3\n-> x.menu_root@busy#if-12 if global._Camp_Setting_X > 1\n'
    )
    assert write_story(read_story(text.encode(), "f")[0].graph) == text


def test_places_survive_pickling():
    text = f'# note\n{HEAD}bg bg/a.png ms=4\nchoice\n  * "x" -> a if p or q > 1\n'
    document = pickle.loads(pickle.dumps(read_story(text.encode(), "f")[0]))
    expected = {
        (): (2, 1),
        ("nodes", "a", "body", 0, "args", "ms"): (4, 13),
        ("nodes", "a", "body", 1, "args", "options", 0, "text"): (6, 5),
        ("edges", 0, "when", "any", 1, "flag"): (6, 22),
        ("edges", 9, "nothing"): (2, 1),
    }
    assert {path: (document.place(*path).line, document.place(*path).column) for path in expected} == expected


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ('"' + "x" * limits.MAX_LINE_LENGTH + '"', "STORY_LINE_TOO_LONG"),
        ('"' + "雨" * 6000 + '"', "GUARD_BUDGET_EXCEEDED"),
        ("-> a if " + "not " * limits.MAX_NESTING + "x", "GUARD_BUDGET_EXCEEDED"),
        ("-> a if " + "not " * (limits.MAX_NESTING + 1) + "x", "STORY_TOO_DEEP"),
        ("wait " + "9" * 5000, "STORY_VALUE"),
    ],
    ids=["line", "text", "condition", "not", "number"],
)
def test_limits(line, code):
    assert [(fault.code, fault.place.line) for fault in refused((HEAD + line).encode())] == [(code, 3)]


def test_an_empty_file_and_a_flood_of_faults():
    assert refused(b"# nothing\n")[0].message == "the file holds no graph"
    assert len(refused(b"what is this\n" * 1000)) == limits.MAX_FAULTS_PER_FILE


def test_the_manuals_examples_compile():
    examples = re.findall(r"```story\n(.*?)```", (ROOT / "docs/stories.md").read_text("utf-8"), re.DOTALL)
    assert len(examples) > 8
    for example in examples:
        text = example if re.search("^graph ", example, re.MULTILINE) else f"graph ferry:example\n\n== start\n{example}"
        documents = read_story(text.encode(), "stories.md")
        assert expand(documents)
        if example in examples[:4]:  # the first four, which a reader will try
            assert lint(documents) == []
        assert format_story(text.encode(), "stories.md").decode() == text
