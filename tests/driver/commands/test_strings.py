import csv
import io

import polib
import pytest
from golden import ROOT
from packs import PAPYRUS, PLUGIN, codes, compile_to, put
from translating import exported, pseudo, shown, story_file, translate

import pexgraph
from pexgraph import Options

INN = """graph t:main
const PRICE = 3
var coins = 1 in 0..9
== door
Keeper: ["We are ", bold danger "full", "."] voice=voice/full.ogg
Keeper: sequence "Evening." | ""
@guest: @guest.hello
choice $"You have {coins}."
  * $"Pay {PRICE}" if coins >= PRICE else disable $"{PRICE - coins} more"
  * "Beg" if coins == 0 else disable
  * "Leave"
"""


def texts(catalog):
    return [(entry.msgid, entry.msgstr, entry.fuzzy) for entry in catalog if entry.msgctxt != "pexgraph"]


def test_every_kind_of_text(tmp_path):
    catalog = exported(story_file(tmp_path, INN), tmp_path / "po/fr.po")
    assert [(entry.msgctxt, entry.msgid) for entry in catalog] == [
        ("speaker", "Keeper"),
        ("t:main#door | Keeper", "We are <b><danger>full</danger></b>."),
        ("t:main#door | Keeper", "Evening."),
        ("key", "t:guest"),
        ("key", "t:guest.hello"),
        ("t:main#door | prompt", "You have {coins}."),
        ("t:main#door | option", "Pay {PRICE}"),
        ("t:main#door | hint", "{PRICE - coins} more"),
        ("t:main#door | option", "Beg"),
        ("pexgraph", "Condition not met"),
        ("t:main#door | option", "Leave"),
        *(("pexgraph", phrase) for phrase in ("Continue", "More...", "Close this, and the story begins.")),
    ]
    assert catalog[1].occurrences == [("../t.story", "5")]
    assert catalog[1].comment.startswith("Speaker: Keeper\nVoice: assets/t/voice/full.ogg\n")
    assert "{coins} is a number from 0 to 9." in catalog[5].comment and "{PRICE} is 3." in catalog[6].comment


def test_scripts_and_their_packs_have_the_same_messages(tmp_path):
    options = Options(plugins=[PLUGIN])
    direct = exported(PAPYRUS, tmp_path / "a.po", options)
    compile_to(PAPYRUS, "story", tmp_path / "pack", options)
    packed = exported(tmp_path / "pack", tmp_path / "b.po")
    assert {(e.msgctxt, e.msgid) for e in direct} == {(e.msgctxt, e.msgid) for e in packed}
    assert [e.msgctxt for e in direct if e.msgid == "A bell rings across the water."] == ["tollbridge | narration"]


def test_the_same_words_can_be_translated_differently(tmp_path):
    text = '"Ready." if she\n"Ready." if not she\n"Tea?"\n"Yes."\n"No tea?"\n"Yes."\nAnn: "Yes."\n-> b\n== b\n"Yes."\n'
    source = story_file(tmp_path, text)
    options = translate(source, tmp_path / "fr.po", {"Ready.": ["Prête.", "Prêt."], "Yes.": [*"1234"]})
    assert shown(source, options)[0] == ["Prêt.", "Tea?", "1", "No tea?", "2", "Ann", "3", "4"]
    # Each now follows another line, and one is in another node.
    story_file(tmp_path, text.replace('?"\n', '?"\n"Hm."\n').replace("> b\n== b", "> c\n== c"))
    expected = ["Prêt.", "Tea?", "Hm.", "1", "No tea?", "Hm.", "2", "Ann", "3", "4"]
    assert shown(source, options)[0] == expected
    catalog = exported(source, tmp_path / "fr.po")
    assert shown(source, options)[0] == expected and not catalog.fuzzy_entries() + catalog.obsolete_entries()


def test_a_twin_that_comes_or_goes_leaves_the_other_its_translation(tmp_path):
    source = story_file(tmp_path, '"Ready." if not she\n')
    options = translate(source, tmp_path / "fr.po", {"Ready.": "Prêt."})
    story_file(tmp_path, '"Ready."\n"Ready." if not she\n')
    assert shown(source, options)[0] == ["Prêt.", "Prêt."]
    translate(source, tmp_path / "fr.po", {"Ready.": ["Paré.", "Prêt."]})
    story_file(tmp_path, '"Ready." if not she\n')
    assert shown(source, options)[0] == ["Prêt."]
    assert texts(exported(source, tmp_path / "fr.po").translated_entries()) == [("Ready.", "Prêt.", False)]
    assert len(polib.pofile(str(tmp_path / "fr.po")).obsolete_entries()) == 1


def test_reworded_texts_are_fuzzy_and_can_come_back(tmp_path):
    text = '"The rain has followed you."\n"Hello."\nAnn: "Go home."\n"The end."\n'
    source, po = story_file(tmp_path, text), tmp_path / "fr.po"
    translate(source, po, lambda entry: entry.msgid.upper())
    story_file(tmp_path, '"The rain has followed you far."\n"Good evening."\nBo: "Go home."\n"The end."\n"New."')
    catalog = exported(source, po)
    assert texts(entry for entry in catalog if not entry.obsolete and entry.msgctxt != "speaker") == [
        ("The rain has followed you far.", "THE RAIN HAS FOLLOWED YOU.", True),
        ("Good evening.", "HELLO.", True),
        ("Go home.", "GO HOME.", True),
        ("The end.", "THE END.", False),
        ("New.", "", False),
    ]
    assert catalog.find("Good evening.").previous_msgid == "Hello."
    assert exported(story_file(tmp_path, text), po).percent_translated() == 100


BY_HAND = """# Traduit par Zoé
msgid ""
msgstr ""
"Language: fr\\n"
"Content-Type: text/plain; charset=UTF-8\\n"
"X-Poedit-Basepath: ..\\n"

#à revoir
#, no-wrap
msgctxt "t:main#start | narration"
msgid "One."
msgstr "Un\u2028\\"."

# partout
msgid "Back"
msgstr "Retour"

# pas encore
msgctxt "t:main#start | narration"
msgid "Back"
msgstr ""

# une question
msgid "Never translated"
msgstr ""

# ancien
#, fuzzy
#~| msgid "Older"
#~ msgid "Old"
#~ msgstr "Vieux"

# fin
"""


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_nothing_of_a_translators_is_lost(mark, line_end, tmp_path):
    source = story_file(tmp_path, '"One."\n"Back"\nchoice\n  * "Back"\n')
    po = put(tmp_path / "fr.po", mark + BY_HAND.replace("\n", line_end))
    expected = ['Un\u2028".', "Retour", "Retour"]
    assert shown(source, Options(languages=[po]), [1])[0][:3] == expected
    assert pexgraph.strings(source, po).summary.endswith("3 translated, 2 obsolete")
    merged = po.read_bytes().decode()
    kept = f"{mark}# Traduit par Zoé,X-Poedit-Basepath: ..,# à revoir,no-wrap,# partout,# pas encore,# une question"
    assert [part for part in [*kept.split(","), "# ancien", '#~| msgid "Older"', "Vieux"] if part not in merged] == []
    assert merged.endswith(f"# fin{line_end}") and merged.count("\n") == merged.count(line_end)
    assert shown(source, Options(languages=[po]), [1])[0][:3] == expected
    assert pexgraph.strings(source, po).ok and po.read_bytes().decode() == merged


HEADER, ONE = 'msgid ""\nmsgstr "Language: fr\\n"\n', 'msgid "One."\nmsgstr "Un."\n'


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (ONE + '# or\nmsgstr "Une."', 4, "this msgstr cannot come after a msgstr"),
        ('msgid "Two."\n# later\n' + ONE, 3, "this msgid cannot come after a msgid"),
        (ONE + 'msgid "Two."\n# later', 4, "ends in the middle of an entry"),
        ('msgid "One."\nmsgstr[0] "Un."', 2, "this msgstr[0] cannot come after a msgid"),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr[0] "c"\nmsgstr[0] "d"', 4, "cannot come after a msgstr[0]"),
        ('msgid "One."\n#~ msgstr "Un."', 2, "only some lines of this entry start with #~"),
        (ONE + '#~ "Deux."', 3, "only some lines of this entry start with #~"),
        (ONE + '#| msgid "Two."\n"Deux."', 4, "goes on from starts with #|"),
        (ONE + '#| "Two."', 3, "goes on from starts with #|"),
        (HEADER + 'msgid ""\nmsgstr "Deux."', 4, "msgid is empty"),
        (ONE + 'msgid ""\nmsgstr "Deux."', 4, "msgid is empty"),
    ],
)
def test_a_line_that_would_be_lost_or_misread_is_refused(text, line, words, tmp_path):
    (error,) = pexgraph.strings(story_file(tmp_path, '"One."'), po := put(tmp_path / "fr.po", text)).errors
    assert (error.code, error.place.line, po.read_text()) == ("LANG_SYNTAX", line, text) and words in error.message


@pytest.mark.parametrize(
    "text",
    [f"#, fuzzy\n# à moi\n{HEADER}{ONE}", f"{ONE}# à moi\n{HEADER}", f'{ONE}msgctxt "a"\nmsgid ""\nmsgstr "à moi"'],
)
def test_what_stands_with_a_header_or_looks_like_one_is_kept(text, tmp_path):
    assert pexgraph.strings(story_file(tmp_path, '"One."'), po := put(tmp_path / "fr.po", text)).ok
    assert po.read_text("utf-8").count("à moi") == 1


def test_nothing_is_written_from_a_broken_story_or_over_a_broken_file(tmp_path):
    po = put(tmp_path / "fr.po", 'msgid "a"\nmsgstr "b\n')
    assert codes(pexgraph.strings(story_file(tmp_path, '"a"'), po, Options(force=True))) == ["LANG_SYNTAX"]
    assert po.read_text() == 'msgid "a"\nmsgstr "b\n'
    put(tmp_path / "u.story", 'graph t:u\n== a\n"open')
    assert not pexgraph.strings(tmp_path, tmp_path / "de.po").ok and not (tmp_path / "de.po").exists()
    assert codes(pexgraph.strings(story_file(tmp_path, "end"), tmp_path / "de.po")) == ["LANG_NO_TEXT"]
    assert codes(pexgraph.strings(tmp_path / "t.story", tmp_path / "de.txt")) == ["LANG_FORMAT"]


def test_a_story_that_is_reworded_throughout(tmp_path):
    lines = [f'"This is the line {number * 7919} of a colourful story."\n' for number in range(400)]
    translate(story_file(tmp_path, "".join(lines)), tmp_path / "fr.po", pseudo)
    fuzzy = exported(
        story_file(tmp_path, "".join(lines).replace("colour", "color")), tmp_path / "fr.po"
    ).fuzzy_entries()
    assert len(fuzzy) == 400 and all(entry.msgid in entry.msgstr.replace("colour", "color") for entry in fuzzy)


def sheet(source, path, options=None):
    assert pexgraph.strings(source, path, options).ok
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    return list(csv.DictReader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline="")))


def test_the_sheet(tmp_path):
    rows = sheet(story_file(tmp_path, INN + '船夫: "三枚。 OK—it\'s - fine"'), tmp_path / "lines.csv")
    assert [[row[key] for key in ("speaker", "kind", "words")] for row in rows] == [
        ["Keeper", "line", "3"],
        ["Keeper", "variation", "1"],
        ["t:guest", "line", ""],
        ["", "prompt", "3"],
        ["", "option", "2"],
        ["", "hint", "2"],
        ["", "option", "1"],
        ["", "option", "1"],
        ["船夫", "line", "5"],
    ]
    assert (rows[0]["voice"], rows[0]["place"], rows[0]["scene"]) == (
        "assets/t/voice/full.ogg",
        "t.story:5",
        "t:main#door",
    )
    assert rows[4]["cue"] == "You have {coins}."


@pytest.mark.parametrize(
    "text", ["=1+1", "+x", "- Hello", "@all", " =x", "\tx", "007", "1/2", "9:15 PM", "1e5", "True"]
)
def test_cells_stay_text(text, tmp_path):
    first, second = sheet(story_file(tmp_path, f'"{text}": "{text}"\n"7 ships"'), tmp_path / "lines.csv")
    assert first["speaker"] == first["text"] == second["cue"] == f"'{text}" and second["text"] == "7 ships"


@pytest.mark.parametrize(
    "edit",
    [
        lambda data: data.replace(b"Nobody drowned", b"Nobody died"),
        lambda data: data.replace(b",\r\n", b",take 2\r\n", 1),
        lambda data: data.replace(b"\r\n", b",more\r\n"),
        lambda data: data[: data.rindex(b"\r\n", 0, -2) + 2],
        lambda data: data.decode().encode("utf-16"),
        lambda data: b"my own notes",
    ],
)
def test_an_edited_sheet_is_kept(edit, tmp_path):
    path = tmp_path / "lines.csv"
    sheet(ROOT / "corpus/ferry", path)
    put(path, path.read_bytes()[3:].replace(b"\r\n", b"\n"))  # no edit
    rows = sheet(ROOT / "corpus/light", path)
    edited = put(path, edit(path.read_bytes())).read_bytes()
    assert codes(pexgraph.strings(ROOT / "corpus/light", path)) == ["LANG_SHEET_EDITED"] and path.read_bytes() == edited
    assert sheet(ROOT / "corpus/light", path, Options(force=True)) == rows
