"""`--lang`, `--keyed` and the manifest."""

import json
from dataclasses import replace

import pytest
from golden import ROOT
from packs import PAPYRUS, PLUGIN, codes, command, compile_to, put, tree
from translating import pseudo, shown, story_file, translate

import pexgraph
from pexgraph import Options
from pexgraph.languages.read import read_translation
from pexgraph.middle.limits import MAX_TRANSLATION_BYTES

SHOP = """graph t:main
const PRICE = 3
const INN = "The Horse"
var coins = 1 in 0..2
== door
Keeper: $"{INN}: {PRICE} for a bed, and you have {coins}."
@guest: @guest.hello
choice
  * "Pay" if coins >= PRICE else disable
  * ["Go ", bold "now"]
"""
FRENCH = {
    "Keeper": "Patronne",
    "{INN}: {PRICE} for a bed, and you have {coins}.": "Vous avez {coins}, et au Cheval c'est {PRICE}.",
    "t:guest": "Client",
    "t:guest.hello": "Bonsoir {sic}.",
    "Pay": "Payer",
    "Condition not met": "Impossible",
    "Go <b>now</b>": "<b>Vite</b>, partir",
    "Continue": "Suite",
}
IN_FRENCH = ["Patronne", "Vous avez 1, et au Cheval c'est 3.", "Client", "Bonsoir {sic}.", "Impossible"]
BELL = "A bell rings across the water."


@pytest.fixture
def shop(tmp_path):
    source = story_file(tmp_path, SHOP)
    return source, translate(source, tmp_path / "french.po", FRENCH)


def table(pack, language, namespace="t"):
    return json.loads((pack / f"assets/{namespace}/lang/{language}.json").read_bytes())


@pytest.mark.parametrize("form", ["ir", "pex", "pas", "story"])
def test_a_compiled_story_speaks_the_language(form, shop, tmp_path):
    source, options = shop
    expected, played = shown(source, options, [2])
    assert set(expected) == {*IN_FRENCH, "Payer", "Vite, partir"} and codes(played) == []
    result = compile_to(source, form, tmp_path / "out", options)
    assert codes(result) == ["LANG_OTHER_NAMES"] * (form == "story") and "fr has 7 of 7 texts" in result.summary
    assert shown(tmp_path / "out", None, [2])[0] == expected


def test_a_view_speaks_it(shop, tmp_path):
    source, options = shop
    assert pexgraph.view(source, tmp_path / "t.html", options).ok
    assert pexgraph.view(source, tmp_path / "t.mmd", options).ok
    drawn = (tmp_path / "t.mmd").read_text("utf-8")
    assert "Patronne" in drawn and "Vous avez" in drawn and "Payer" in drawn and "Keeper" not in drawn


def test_the_language_and_the_phrases(shop, tmp_path):
    french = read_translation(shop[1].languages[0])
    assert (french.language, french.phrase("Continue"), french.phrase("More...")) == ("fr", "Suite", "More...")
    listed = read_translation(put(tmp_path / "de.json", '{"pexgraph:more": "Mehr"}'))
    assert (listed.language, listed.phrase("More..."), listed.phrase("Continue")) == (None, "Mehr", "Continue")


def test_missing_and_fuzzy_texts_are_counted(shop):
    source, options = shop
    po = options.languages[0]
    put(po, po.read_text("utf-8").replace('"Payer"', '""').replace('msgctxt "speaker"', '#, fuzzy\nmsgctxt "speaker"'))
    texts, result = shown(source, options, [2])
    assert {"Keeper", "Pay", "Client"} <= set(texts) and codes(result) == ["LANG_MISSING"]
    assert result.diagnostics[0].message.startswith("2 of 7 texts are missing (1 of them fuzzy)")


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("avez {coins}", "avez {pièces}", "LANG_MARKUP"),
        ("avez {coins}", "avez ｛coins｝", "LANG_MARKUP"),
        ("c'est {PRICE}", "c'est 3", "LANG_MARKUP"),
        ("Vite</b>", "Vite", "LANG_MARKUP"),
        ('"Payer"', f'"{"é" * 9000}"', "GUARD_BUDGET_EXCEEDED"),
        ('"Payer"', '"Payer', "LANG_SYNTAX"),
        ('"Payer"', "“Payer”", "LANG_SYNTAX"),
        ('"Payer"', '"Pa"yer"', "LANG_SYNTAX"),
        ('"Payer"', r'"Pay\u00e9"', "LANG_SYNTAX"),
        ('msgstr "Payer"', "<<<<<<< HEAD", "LANG_SYNTAX"),
    ],
    ids=lambda value: value[:20],
)
def test_a_broken_translation_is_an_error_at_its_line(old, new, code, shop, tmp_path):
    source, options = shop
    text = (po := options.languages[0]).read_text("utf-8")
    put(po, text.replace(old, new))
    for form in ("ir", "pex"):
        (error,) = pexgraph.compile(source, form, tmp_path / "out", options).errors
        assert (error.code, error.place.file, error.place.line) == (
            code,
            str(po),
            text.partition(old)[0].count("\n") + 1,
        )
        assert not tree(tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.po", 'msgid "a"\nmsgstr "b"\nmsgid "a"\nmsgstr "c"', "LANG_SYNTAX"),
        ("a.po", 'msgid "a"', "LANG_SYNTAX"),
        ("a.po", 'msgctxt "a"', "LANG_SYNTAX"),
        ("a.po", 'msgid "a"\nmsgstr "é"'.encode("cp1252"), "TEXT_ENCODING"),
        ("a.json", "[]", "LANG_TABLE_INVALID"),
        ("a.json", '{"t:a": {"b": "c"}}', "LANG_TABLE_INVALID"),
        ("a.json", '{"Hello": "Salut"}', "LANG_TABLE_INVALID"),
        ("a.mo", "", "LANG_FORMAT"),
        ("large.po", "", "FILE_TOO_LARGE"),
    ],
)
def test_a_file_that_is_no_translation(name, content, code, tmp_path):
    with put(tmp_path / name, content).open("ab") as file:
        if name == "large.po":
            file.truncate(MAX_TRANSLATION_BYTES + 1)
    assert codes(shown(story_file(tmp_path, '"a"'), Options(languages=[tmp_path / name]))[1]) == [code]


def test_a_lost_style_warns(tmp_path):
    source = story_file(tmp_path, '["Go ", bold "now"]')
    texts, result = shown(source, translate(source, tmp_path / "fr.po", {"Go <b>now</b>": "Va"}))
    assert (texts, codes(result)) == (["Va"], ["LANG_STYLE_LOST"])


@pytest.mark.parametrize("form", ["pex", "pas", "psc"])
def test_a_key_with_no_text_warns_in_a_script(form, tmp_path):
    source = story_file(tmp_path, '"Hello."\n@hale: @hale.hello\n')
    (doubt,) = compile_to(source, form, tmp_path / "a").diagnostics
    assert (doubt.code, doubt.place.line) == ("LANG_KEY_IN_SCRIPT", 4) and "'t:hale' (and 1 other key)" in doubt.message
    keys = put(tmp_path / "keys.json", '{"t:hale": "Hale", "t:hale.hello": "Well met."}')
    assert codes(compile_to(source, form, tmp_path / "b", Options(languages=[keys]))) == []
    assert any(b"Well met." in data for data in tree(tmp_path / "b").values())
    assert codes(compile_to(source, "ir", tmp_path / "c")) == []


def test_missing_keys_filled_in_where_they_were_written(tmp_path):
    script, pack = PAPYRUS / "TollBridge.pas", tmp_path / "pack"
    compile_to(script, "ir", pack)
    keys = pack / "missing-keys.json"
    filled = json.dumps({key: key.rpartition(".")[2].title() for key in json.loads(keys.read_bytes())})
    options = Options(languages=[put(keys, filled)])
    texts, result = shown(pack, options, [1] * 9, 3, graph="TollBridge.ShowGateMenu")
    assert texts[:2] == ["Text", "Button1"] and "LANG_MISSING" not in codes(result)
    assert codes(compile_to(script, "ir", pack, options)) == [] and keys.read_text() == filled
    assert shown(pack, None, [1] * 9, 3, graph="TollBridge.ShowGateMenu")[0] == texts


def test_a_ported_script_is_translated_and_still_goes_back(tmp_path):
    script, ported = PAPYRUS / "TollBridge.pas", Options(plugins=[PLUGIN])
    french = translate(script, tmp_path / "fr.po", pseudo, options=ported)
    compile_to(script, "story", tmp_path / "pack", ported)
    assert codes(compile_to(script, "ir", tmp_path / "fr", replace(ported, languages=french.languages, jobs=2))) == []
    assert codes(compile_to(tmp_path / "fr", "pas", tmp_path / "a")) == []
    assert codes(compile_to(tmp_path / "pack", "pas", tmp_path / "b", french)) == ["LANG_NOT_APPLIED"]  # its messages
    assert (
        tree(tmp_path / "a") == tree(tmp_path / "b") and f"«|{BELL}»".encode() in tree(tmp_path / "a")["TollBridge.pas"]
    )
    assert codes(compile_to(script, "pex", tmp_path / "c", french)) == ["LANG_NOT_APPLIED"]
    compile_to(script, "ir", tmp_path / "keyed", replace(ported, keyed=True))
    assert BELL in table(tmp_path / "keyed", "source", "papyrus").values()
    assert codes(compile_to(tmp_path / "keyed", "pex", tmp_path / "d")) == ["LANG_KEY_IN_SCRIPT"]


def test_keyed(shop, tmp_path):
    source, french = shop
    german = translate(source, tmp_path / "de.po", {"Pay": "Zahlen"}, language="")
    pack, options = tmp_path / "pack", Options(languages=[*french.languages, *german.languages], keyed=True)
    result = compile_to(source, "ir", pack, options)
    assert codes(result) == ["LANG_MISSING", "LANG_STYLE_LOST"] and "de has 1 of 7 texts" in result.summary
    assert not [name for name, data in tree(pack).items() if name.startswith("data/") and b"Keeper" in data]
    assert {"Zahlen", "Keeper"} <= set(table(pack, "de").values())
    for language, direct in (("source", None), ("fr", french), ("de", german)):
        tabled = Options(languages=[pack / f"assets/t/lang/{language}.json"])
        assert shown(pack, tabled, [2])[0] == shown(source, direct, [2])[0]
    before = table(pack, "source")
    story_file(tmp_path, SHOP.replace("== door\n", '== door\n"First."\n').replace("choice\n", 'choice\n  * "Stay"\n'))
    compile_to(source, "ir", pack, replace(options, languages=french.languages))
    assert before.items() < table(pack, "source").items() and not (pack / "assets/t/lang/de.json").exists()
    compile_to(source, "ir", pack)
    assert not (pack / "assets").exists()


def test_a_table_can_be_translated_too(tmp_path):
    source, pack = story_file(tmp_path, 'graph t:main\nvar n = 1 in 0..1\n== a\n"Hi"\n$"No. {n}"'), tmp_path / "pack"
    compile_to(source, "ir", pack, Options(keyed=True))
    loud = {key: text.upper() for key, text in table(pack, "source").items()}
    options = Options(languages=[put(tmp_path / "loud.json", json.dumps(loud))])
    assert codes(compile_to(source, "ir", pack, replace(options, keyed=True))) == [] and table(pack, "loud") == loud
    texts, result = shown(source, options)
    assert (texts, codes(result)) == (["HI", "No. 1"], ["LANG_MISSING"])


def test_tables_keep_edits_and_the_texts_of_graphs_that_stay(tmp_path):
    one, other = (
        put(tmp_path / "a/a.story", 'graph t:a\n== a\n"One"'),
        put(tmp_path / "b/b.story", 'graph t:b\n== b\n"Two"'),
    )
    pack, french = tmp_path / "pack", translate(one, tmp_path / "fr.po", {"One": "Un"})
    compile_to(one, "ir", pack, replace(french, keyed=True))
    compile_to(other, "ir", pack, Options(keyed=True))
    assert [[*table(pack, name).values()] for name in ("source", "fr")] == [["One", "Two"], ["Un", "Two"]]
    edited = put(path := pack / "assets/t/lang/fr.json", path.read_text().replace('"Two"', '"Deux"')).read_bytes()
    compile_to(other, "ir", pack, Options(keyed=True))
    assert path.read_bytes() == edited


def test_an_init_keeps_its_texts_when_scripts_are_chained_to_it(tmp_path):
    compile_to(story_file(tmp_path, 'graph t:init\n== a\n"One"'), "ir", tmp_path / "pack", Options(keyed=True))
    compile_to(PAPYRUS / "TollBridge.pas", "ir", tmp_path / "pack", Options(namespace="t"))
    assert [*table(tmp_path / "pack", "source").values()] == ["One"]


def test_a_translation_is_an_input(shop, tmp_path):
    source, options = shop
    pack, po = tmp_path / "pack", options.languages[0]
    own = put(pack / "assets/t/lang/fr.json", '{"t:guest": "Client"}')
    assert "OUTPUT_IS_INPUT" in codes(pexgraph.compile(source, "ir", pack, Options(languages=[own], keyed=True)))
    assert tree(pack) == {"assets/t/lang/fr.json": b'{"t:guest": "Client"}'}
    assert codes(pexgraph.compile(source, "ir", pack, Options(languages=[own, po], keyed=True))) == ["OUTPUT_CLASH"]


def test_the_manifest_is_of_the_whole_pack(tmp_path):
    pack = tmp_path / "pack"
    assert compile_to(story_file(tmp_path, "-> start if u:met"), "ir", pack).summary.endswith(
        '"^1", "flagNamespaces": []'
    )
    put(tmp_path / "b/b.story", 'graph b:main\n== a\nset v:n = 1\ncast change x params={"a": 1}\n')
    compile_to(tmp_path / "b", "ir", pack, Options(wrap=True))
    summary = compile_to([ROOT / "corpus/light", PAPYRUS], "ir", pack).summary
    assert summary.endswith('the manifest must declare "ir": "^1.1", "flagNamespaces": ["light", "papyrus", "v"]')
    assert "must declare" not in compile_to(tmp_path / "b", "story", tmp_path / "text").summary


@pytest.mark.parametrize(
    "line",
    [
        "compile t.story --to pex -o out --keyed",
        "compile t.story --to ir -o out --lang a.po --lang b.po",
        "play t.story --lang a.po --record a.play",
        "strings t.story -o a.txt",
    ],
)
def test_calls_that_are_wrong(line, tmp_path):
    assert command(*line.split(), cwd=tmp_path).returncode == 2
