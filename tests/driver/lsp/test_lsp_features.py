"""Navigation, hover, outline, completion and formatting."""

import pytest
from golden import ROOT
from lsprotocol import types
from packs import PAPYRUS
from pygls.exceptions import JsonRpcException

import pexgraph

MAIN = """graph t:main
const PRICE = 3
# What is in the *purse*, <b>[see](http://x)</b>.
var coins = 5 in 0..99  # Never a debt.

== hall
Old Keeper: "You again, with ``` your coins."
label again
call shop
call yard
set met = true
-> shop#counter if coins > PRICE and met

== yard
return
"""
SHOP = """graph t:shop
== door
set coins -= PRICE
== counter
$"{coins}" if visits(main#hall) > 1
== `why?`
graph u:far
var gold = 1
"""


@pytest.fixture
def story(editor):
    editor.write({"main.story": MAIN, "shop.story": SHOP})
    editor.open("main.story")
    editor.open("shop.story")
    return editor


@pytest.mark.parametrize(
    ("name", "place", "expected"),
    [
        ("main.story", "call ^shop", [("shop.story", 1, "shop")]),
        ("main.story", "call yard^", [("main.story", 14, "yard")]),
        ("main.story", "sh^op#counter", [("shop.story", 1, "shop")]),
        ("main.story", "shop#^counter", [("shop.story", 4, "counter")]),
        ("main.story", "and ^met", [("main.story", 11, "met")]),
        ("shop.story", "{co^ins}", [("main.story", 4, "coins")]),
        ("shop.story", "#h^all", [("main.story", 6, "hall")]),
        ("main.story", "your ^coins", []),
    ],
)
def test_definition(story, name, place, expected):
    assert story.definition(name, place) == expected


def test_references_and_highlights(story):
    uses = [("main.story", 12, "coins"), ("shop.story", 3, "coins"), ("shop.story", 5, "coins")]
    assert story.references("main.story", "var ^coins", with_declaration=False) == uses
    assert story.references("main.story", "if ^coins") == [("main.story", 4, "coins"), *uses]
    params = types.DocumentHighlightParams(**story.at("shop.story", "^coins"))
    found = story.request(types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT, params)
    assert [each.kind for each in found] == [types.DocumentHighlightKind.Write, types.DocumentHighlightKind.Read]


def test_names_are_found_around_errors_and_on_half_typed_headings(story):
    story.replace("main.story", "5 in 0..99", "")
    story.replace("main.story", "call yard", 'call "')
    story.replace("shop.story", "== counter", "== counter ?")
    story.replace("shop.story", "t:shop", "t:shop entry=")
    assert story.definition("shop.story", "{^coins}") == [("main.story", 4, "coins")]
    assert story.definition("main.story", "#^counter") == [("shop.story", 4, "counter")]


def test_hover(story):
    assert story.hover("shop.story", "^coins") == (
        "```story\nvar coins = 5 in 0..99\n```\n\n"
        r"What is in the \*purse\*, \<b\>\[see\]\(http\://x\)\</b\>. Never a debt."
        "\n\nThe flag t:coins, in main.story. Set in 1 place, read in 2."
    )
    assert story.hover("shop.story", "#^hall").startswith('````story\n== hall\nOld Keeper: "You again, with ``` your')
    assert story.hover("main.story", "^met") == "The flag t:met, which is not declared. Set in 1 place, read in 1."
    assert story.hover("main.story", "^Keeper") is None


def outlined(symbols):
    return [
        (each.name, each.range.start.line + 1, each.range.end.line + 1, *outlined(each.children)) for each in symbols
    ]


def test_outline(story):
    assert outlined(story.outline("shop.story")) == [
        ("t:shop", 1, 6, ("door", 2, 3), ("counter", 4, 5), ("why?", 6, 6)),
        ("u:far", 7, 8, ("gold", 8, 8)),
    ]
    found = story.request(types.WORKSPACE_SYMBOL, types.WorkspaceSymbolParams("CN"))
    assert sorted((each.name, each.container_name) for each in found) == [("coins", "t:main"), ("counter", "t:shop")]


NODES, FLAGS = ["hall", "yard"], ["PRICE", "coins", "u:gold", "met"]
VALUES = [*FLAGS, "visits", "true", "false"]


@pytest.mark.parametrize(
    ("line", "word", "expected"),
    [
        ("-> ^", "", [*NODES, "main#", "shop#", "u:far#"]),
        ('  * "Go" ->ya^ if (', "ya", [*NODES, "main#", "shop#", "u:far#"]),
        ("-> t:sh^", "t:sh", [*NODES, "t:main#", "t:shop#", "u:far#"]),
        ("-> shop#^", "shop#", ["shop#door", "shop#counter", "`shop#why?`"]),
        ("-> `shop#w^", "`shop#w", ["shop#door", "shop#counter", "`shop#why?`"]),
        ("-> `shop#w^`", "`shop#w`", ["shop#door", "shop#counter", "`shop#why?`"]),
        ("graph u:near entry=^", "", ["yard"]),
        ("call ^", "", [*NODES, "main", "shop", "u:far"]),
        ("if visits(^", "", [*NODES, "main#", "shop#", "u:far#"]),
        ("from ^", "", NODES),
        ("jump a^", "a", ["again"]),
        ("set ^", "", FLAGS[1:]),
        ("set coins = 1, c^", "c", [*FLAGS[1:], "set", "toggle", "unset"]),
        ("set coins = 1 + ^", "", VALUES),
        ("船夫：「😀」 if (coins > 1 and m^", "m", [*FLAGS, "not", *VALUES[4:]]),
        ('Tom: $"{{a}} {PRICE} and {1 + co^} more"', "co", VALUES),
        ("var x = 1 in 0..^", "", ["PRICE"]),
        ("var ^", "", ["met"]),
        ("pex:iadd $c^", "$c", ["$coins", "$u:gold", "$met"]),
        ("pex:jmpf x flag=^", "", FLAGS[1:]),
        ('* "Pay" if met else ^', "", ["disable", "hide"]),
        ("if met is ^", "", ["not", "set", "unset"]),
        ("cast ^", "", ["show", "hide", "change", "move"]),
        ("bgm play a/b.ogg loop=true ^", "", ["volume=", "fadeMs=", "if"]),
        ("bgm play a/b.ogg loop=^", "", ["true", "false"]),
        ('Tom: "Hi." ^', "", ["voice=", "if"]),
        ("  Old K^", "Old K", ["Old Keeper:"]),
        ('"You have co^', "", []),
        ('$"You have {{co^', "", []),
        ("end # -> ^", "", []),
    ],
)
def test_completion(story, line, word, expected):
    story.wait()
    story.replace("main.story", "call yard\n", f"call yard\n{line.replace('^', '')}\n")
    items = story.completion("main.story", f"call yard\n{line}").items
    assert sorted(item.label for item in items) == sorted(expected)
    assert all(story.covered("main.story", item.text_edit.range) == word for item in items)


def test_completion_at_the_start_of_a_line(story):
    labels = {item.label for item in story.completion("main.story", "^return").items}
    assert {"Old Keeper:", "choice", "set", "if", "cycle", "bg", "label", "return"} <= labels
    assert labels.isdisjoint({"coins", "once", "and"})


def test_completion_knows_a_name_as_soon_as_it_is_typed(story):
    story.replace("main.story", "== yard\n", "-> cellar\n== \n== yard\n-> \n")
    assert [item.label for item in story.completion("main.story", "== ^\n").items] == ["cellar"]
    story.replace("main.story", "== \n", "== cellar\n")
    assert "cellar" in [item.label for item in story.completion("main.story", "-> ^\n").items]


def test_a_space_opens_the_list_only_where_a_name_must_follow(story):
    assert story.completion("main.story", "call ^yard", trigger=" ").items
    assert not story.completion("main.story", "coins > ^PRICE", trigger=" ").items


def test_a_long_list_is_cut_to_what_fits_the_word(editor):
    editor.open("a.story", "graph t:a\n" + "".join(f"var flag{n} = 0\n" for n in range(1000)) + "== b\nset g999")
    found = editor.completion("a.story", "set g999^")
    assert (found.is_incomplete, [item.label for item in found.items]) == (True, ["flag999"])


@pytest.mark.parametrize("sample", ["tests/frontend/story/syntax/trees/whole.story", "corpus/papyrus/TollBridge.pas"])
@pytest.mark.parametrize("ending", ["", "\r\n\r\n"])
def test_formatting_is_that_of_fmt(editor, sample, ending):
    name, text = sample.rpartition("/")[2], (ROOT / sample).read_text("utf-8").rstrip()
    editor.write({name: text.replace("\n  ", "\n      ").replace("\n", "\r\n") + ending})
    editor.open(name)
    assert pexgraph.fmt(editor.root).written
    assert editor.formatted(name) == (editor.root / name).read_bytes().decode()


def test_formatting_leaves_a_file_that_does_not_parse(story):
    story.replace("main.story", "call yard", "call")
    with pytest.raises(JsonRpcException, match="line 10: this line stops short"):
        story.formatted("main.story")


ASSEMBLY = """.objectTable
.object Door
.stateTable
.state
.function Knock
.code
  JUMPF "😀" Done ; to done
again:
  jump again
  JUMP done
Done:
.endCode
.endFunction
.function Other
.code
done:
  RETURN done
.endCode
.endFunction
.endState
.endStateTable
.endObject
.endObjectTable
"""


def test_labels(editor):
    editor.open("a.pas", ASSEMBLY)
    assert editor.definition("a.pas", "JUMP ^done") == [("a.pas", 11, "Done")]
    assert editor.references("a.pas", "^Done:") == [("a.pas", 7, "Done"), ("a.pas", 10, "done"), ("a.pas", 11, "Done")]
    assert editor.renamed("a.pas", "^Done:", "Out") == {
        "a.pas": ASSEMBLY.replace("Done", "Out").replace("JUMP done", "JUMP Out")
    }
    assert outlined(editor.outline("a.pas")) == [
        ("Door", 2, 23, ("Knock", 5, 14, ("again", 8, 8), ("Done", 11, 11)), ("Other", 14, 20, ("done", 16, 16)))
    ]
    for name, message in {"AGAIN": "already a label", "two words": "could not be read", "3": "could not"}.items():
        with pytest.raises(JsonRpcException, match=message):
            editor.renamed("a.pas", "^Done:", name)
    editor.replace("a.pas", "jump again", "jumpt x ")
    assert [item.label for item in editor.completion("a.pas", "jumpt x ^").items] == ["again", "Done"]
    assert len(editor.completion("a.pas", "jumpt ^x").items) == 0


def test_renaming_labels_keeps_the_script(editor):
    editor.open("a.pas", text := (PAPYRUS / "TollBridge.pas").read_text("utf-8"))
    renamed = editor.renamed("a.pas", "^label1:", "onward")["a.pas"]
    assert renamed.count("onward") > 1
    assert pexgraph.read_pas(renamed.encode(), "a.pas").script == pexgraph.read_pas(text.encode(), "a.pas").script
