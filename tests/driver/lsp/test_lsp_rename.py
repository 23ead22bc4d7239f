"""Rename changes the name everywhere and nothing else, or refuses."""

import re

import pytest
from lsprotocol import types
from packs import GRAPHS, PAPYRUS, compile_to
from pygls.exceptions import JsonRpcException

# In these, ‹› stand around each use of the name.
FLAG = {
    "main.story": """graph t:main
var ‹old› = 1 in 0..9  # old
var old-er = 2
== old
old: "old {old}" if ‹old› > 0 and not (t:‹old› == 2)
船夫：$「{‹old›}{{old}} { 1 + ‹old› }」
[bold $"é{-‹old›}", "old"] label=old
$"{‹old›}": cycle $"{‹old›}" | @old
set ‹old› += ‹old›, old-er = ‹old›, u:old = 1, toggle ‹old› if ‹old› is set
choice $"{‹old›}"
  * $"{‹old›}" -> old if all(‹old› < 2) else disable $"{‹old›}" id=old
  * "old" if 3 > ‹old›
    if visits(old) == ‹old›
      effect old params={"flag": "t:old"}
pex:iadd $‹old› old $t:‹old› label=other
pex:jmpf old flag=‹old›
core:set {"ops": [{"flag": "t:‹old›", "op": "set", "value": "t:old"}]}
core:jump-if when={"flag": "t:‹old›", "op": "set"} to=old
""",
    "more.story": "graph u:b\n== a\nset old = t:‹old›\ngraph t:c\n== a\nend if ‹old› > 1\n",
}
CONSTANT = {
    "a.story": "graph t:a\nconst ‹old› = 1\nconst B = ‹old› * 2\nvar c = ‹old› in ‹old›..t:‹old›\n== a\nwait 1\n"
}
NODE = {
    "main.story": """graph t:main entry=‹old›
== first
call ‹old› if visits(‹old›) > visits( main#‹old› )
call b#old
$"{visits(‹old›)}"
choice
  * "old" -> ‹old› id=old
  * "b" -> t:main#‹old›
==‹old›==  // old
return
from ‹old› ->‹old› if old
""",
    "more.story": 'graph t:b entry="old"\n== old\ncall main#‹old›\n-> main#\n-> old\n',
}
GRAPH = {
    "main.story": "graph t:main\n== a\ncall ‹old›\ncall t:‹old›#old\n-> ‹old›# if visits(‹old›) + visits(‹old›#) > 1\n",
    "more.story": 'graph "t:‹old›"\n== old\ncall ‹old›\n-> old if visits(old)\n',
    "most.story": "graph u:old\n== a\n-> t:‹old›#old\n-> old#\n",
}
LABEL = {"a.story": 'graph t:a\n== a\nlabel ‹old›\njump ‹old› if old\ncore:jump {"to": "‹old›"}\n== b\nend label=old\n'}


def opened(editor, files):
    """Returns the first file's name."""
    editor.write({name: re.sub("[‹›]", "", text) for name, text in files.items()})
    editor.open(name := next(iter(files)))
    return name


@pytest.mark.parametrize("files", [FLAG, CONSTANT, NODE, GRAPH, LABEL], ids=["flag", "const", "node", "graph", "label"])
def test_every_way_to_write_a_name(editor, files):
    name = opened(editor, files)
    assert "STORY_SYNTAX" not in str(editor.diagnostics())
    expected = {name: text.replace("‹old›", "新名") for name, text in files.items()}
    for found in re.finditer("‹", files[name]):
        assert editor.renamed(name, re.sub("[‹›]", "", files[name][: found.start()]) + "^", "新名") == expected


@pytest.mark.parametrize(
    ("before", "name", "after"),
    [
        ("== ‹a›\n-> g#a", "why?", "== `why?`\n-> `g#why?`"),
        ("== `‹a?›`\n-> `t:g#a\\u003f`", "b", "== b\n-> t:g#b"),
        ("== `‹a?›`\n-> `a?`", "`b?`", "== `b?`\n-> `b?`"),
        ("== ‹a›\ncall a\n-> g#a", "x:y", "== x:y\ncall x:y\n-> g#x:y"),
        ("== `‹x:a›`\ncall x:a", "b", "== b\ncall b"),
        ("== n\nset ‹a› = 1\nend if t:a > a", "not", "== n\nset `not` = 1\nend if t:not > `not`"),
        ("== n\nset ‹a› = 1\nend if 2 > a", "12", "== n\nset `12` = 1\nend if 2 > `12`"),
        ("== n\nset ‹a› = 1\nend if 2 > a", "True", "== n\nset `True` = 1\nend if 2 > `True`"),
        ('== n\nset ‹a›=1\n$"{a}"\npex:not $a $"a"', "b-", '== n\nset `b-`=1\n$"{`b-`}"\npex:not $`b-` $"b-"'),
        ("== n\nset ‹a› = 1\nend if a > 0", "t:नमस्ते", "== n\nset नमस्ते = 1\nend if नमस्ते > 0"),
    ],
)
def test_backticks_come_and_go(editor, before, name, after):
    opened(editor, {"a.story": f"graph t:g\n{before}\n"})
    assert editor.renamed("a.story", before.partition("‹")[0] + "^", name) == {"a.story": f"graph t:g\n{after}\n"}


STORY = """graph t:main
var coins = 1
== start
call yard
call shop
$"{coins}" if visits(shop) > 0 and core:seen and stray
-> gone#
== yard
choice
  * "Yes" -> start
== other
graph shop
== door
return
graph init
== a
"""


@pytest.mark.parametrize(
    ("place", "name", "message"),
    [
        ("^coins", "two words", "no space and no #"),
        ("^coins", "", "1 to 128 characters"),
        ("^yard", "y" * 129, "1 to 128 characters"),
        ("^yard", "a#b", "no space and no #"),
        ("^coins", "u:coins", "keeps the namespace"),
        ("^coins", "a@-b", "pexgraph's own"),
        ("^coins", "a}b", "a.story, line 6 could not be read"),
        ("^coins", "stray", "line 6 already uses a flag 'stray'"),
        ("^yard", "start", "already a node 'start', in a.story, line 3"),
        ("graph ^shop", "gone", "line 7 already uses a graph 'gone'"),
        ("graph ^shop", "yard", "line 4 would then mean the graph 'yard', in place of the node 'yard'"),
        ("graph ^shop", "other", "line 6 would then mean the node 'other', in place of the graph 'shop'"),
        ("^yard", "shop", "line 4 would then mean the graph 'shop'"),
        ("^other", "shop", "line 6 would then mean the node 'shop'"),
        ("graph ^shop", "init", "played before any other"),
        ("^init", "first", "played before any other"),
        ("^gone", "back", "does not define it"),
        ("core:^seen", "met", "belongs to the namespace 'core'"),
        ('"^Yes', "No", "Put the cursor on"),
    ],
)
def test_refusals(editor, place, name, message):
    opened(editor, {"a.story": STORY})
    with pytest.raises(JsonRpcException, match=re.escape(message)):
        editor.renamed("a.story", place, name)


IR = '{"ir": "1.0", "id": "t:b", "entry": "a", "nodes": {"a": {"body": []}}, "edges": [{"from": "a", %s}]}'


@pytest.mark.parametrize(
    ("other", "text", "place", "message"),
    [
        ("b.story", "graph t:b\n== a\nset coins +=\n", "^coins", "b.story, line 3 may use 'coins', and has an error"),
        ("b.story", "graph t:b\n== a\nset new +=\n", "^coins", "'new' may be taken"),
        ("b.story", "graph t b\n== a\nset coins = 1\n", "^coins", "b.story may use 'coins'"),
        ("b.story", "graph t:b\n== a\n" + "?\n" * 60 + "set coins = 1\n", "^coins", "b.story may use 'coins'"),
        ("b.story", "graph t:b\n== a\nset coins = 1\n".encode("utf-16"), "^coins", "b.story may use 'coins'"),
        ("b.json", IR % '"to": "t:main#yard"', "^yard", "also in b.json"),
        ("b.json", IR % '"to": "a", "when": {"not": {"flag": "t:coins", "op": "set"}}', "^coins", "also in b.json"),
        ("b.json", IR % '"to": "t:main#yard", ', "^yard", "b.json may use 'yard'"),
    ],
)
def test_a_use_that_cannot_be_edited_is_not_passed_over(editor, other, text, place, message):
    opened(editor, {"a.story": STORY})
    editor.wait()
    editor.write({other: text})  # and the server is not told
    with pytest.raises(JsonRpcException, match=re.escape(message)):
        editor.renamed("a.story", place, "new")


def test_an_error_that_has_nothing_to_do_with_it_is_no_obstacle(editor):
    opened(editor, {"a.story": (text := STORY.replace("== other\n", '== other\nTom: "Recoins \\"it\n'))})
    assert editor.renamed("a.story", "^coins", "gold") == {"a.story": re.sub(r"\bcoins", "gold", text)}


def test_an_option_that_goes_by_a_name_made_from_the_node(editor):
    opened(editor, {"a.story": 'graph t:a\n== old\nchoice\n* "Yes" -> old\n* "Aye" via old/yes\n'})
    with pytest.raises(JsonRpcException, match="line 5"):
        editor.renamed("a.story", "^old", "new")


def test_what_may_rest_on_the_name_is_told(editor):
    opened(editor, {"a.story": STORY.replace("== other\n", "== other\nbag:give count=coins\n")})
    assert "count=coins" in editor.renamed("a.story", "^coins", "gold")["a.story"]
    assert editor.renamed("a.story", "t:^main", "tale")
    assert ["a.story, line 12" in editor.messages[0], "starts at" in editor.messages[1]] == [True, True]


def test_a_playthrough_that_has_the_name_is_told_of(editor):
    opened(editor, {"a.story": STORY, "tests/rich.play": "@expect coins > 1", "tests/talk.play": "> coins"})
    assert editor.renamed("a.story", "^coins", "gold").keys() == {"a.story"}
    assert editor.messages == ["Playthroughs are not edited, and these name 'coins': rich.play."]


def test_a_script_keeps_its_names(editor):
    compile_to(PAPYRUS / "TollBridge.pas", "story", editor.root)
    editor.open(name := f"{GRAPHS}/tollbridge.pay.story")
    for place in ("^tollbridge.pay", "== ^start", "$^game"):
        with pytest.raises(JsonRpcException, match="is a script's graph"):
            editor.request(types.TEXT_DOCUMENT_PREPARE_RENAME, types.PrepareRenameParams(**editor.at(name, place)))


def test_the_editor_is_told_what_is_renamed(editor):
    opened(editor, {"a.story": "graph t:g\n== `a?`\n-> `t:g#a?`\n"})
    found = editor.request(types.TEXT_DOCUMENT_PREPARE_RENAME, types.PrepareRenameParams(**editor.at("a.story", "#^a")))
    assert (editor.covered("a.story", found.range), found.placeholder) == ("a?", "a?")
