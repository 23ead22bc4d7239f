import random

import plugins as build
import pytest
from archives import ba2, bsa
from mutate import mutations
from packs import codes, put
from plugins import FALLOUT4, LOCALISED, SKYRIM, STARFIELD, Ref, button, field, message, record, string_tables, u32
from porting import Port, mod

from pexgraph.frontend.plugin import strings
from pexgraph.frontend.plugin.reader import read_plugins
from pexgraph.middle.diagnostics import PexgraphError
from pexgraph.middle.limits import MAX_STRING_TABLE_BYTES
from pexgraph.middle.plugin.texts import StringId

ASK = message(0x800, "Ask", u32(1), button(u32(2)), button(u32(3)))
KEYS = [StringId(1), StringId(2), StringId(3)]


def tables(language="English", words=("Café?", "Yes", "No"), encoding="cp1252", stem="Mod"):
    return string_tables(stem, language, encoding, DLSTRINGS={1: words[0]}, STRINGS={3: words[2], 2: words[1]})


@pytest.fixture
def read(tmp_path):
    def read(files, language=None, encoding=None, version=SKYRIM, name="Mod.esp", masters=()):
        for path, data in files.items():
            put(tmp_path / path, data)
        plugin = put(tmp_path / name, build.plugin(ASK, flags=LOCALISED, version=version, masters=masters))
        warnings = []
        (ask,) = read_plugins([plugin], encoding, language, warnings).messages.values()
        return [ask.text, *(item.text for item in ask.buttons)], warnings

    return read


def recased(files, case):
    return {case(path): data for path, data in files.items()}


@pytest.mark.parametrize(
    ("version", "files"),
    [
        (SKYRIM, tables()),
        (SKYRIM, recased(tables(), str.lower)),
        (SKYRIM, recased(tables(), str.upper)),
        (FALLOUT4, tables("en")),
        (STARFIELD, tables("en")),
        (SKYRIM, {"Mod.bsa": bsa(recased(tables(), str.lower))}),
        (SKYRIM, {"MOD.BSA": bsa(tables(), version=104, embed_names=True)}),
        (FALLOUT4, {"Mod - Main.ba2": ba2(tables("en")), "Mod - DX10.ba2": ba2({}, kind=b"DX10")}),
        (STARFIELD, {"mod - localization.ba2": ba2(tables("EN"), version=3, packing="lz4")}),
        (SKYRIM, tables() | {"Mod.bsa": bsa(tables(words="old"))}),
        (SKYRIM, tables("Czech", "abc") | tables(stem="Mod_A", words="abc") | tables() | {"Model.bsa": b"damaged"}),
    ],
    ids=lambda value: str(value if isinstance(value, int) else list(value)[-1]),
)
def test_tables_are_found_as_the_game_finds_them(read, version, files):
    assert read(files, version=version) == (["Café?", "Yes", "No"], [])


def test_a_masters_archive_may_have_them(read):
    files = {"Skyrim - Interface.bsa": bsa(tables(stem="An (Add-on) 1.2"))}
    assert read(files, name="An (Add-on) 1.2.esm", masters=["Skyrim.esm"]) == (["Café?", "Yes", "No"], [])


def test_another_language_is_utf8_unless_told_otherwise(read):
    words = ["Дверь?", "Да", "Нет"]
    assert read(tables() | tables("Russian", words, "utf-8"), "RUSSIAN") == (words, [])
    assert read(tables("Russian", words, "cp1251"), "russian", "cp1251") == (words, [])
    assert [item.code for item in read({}, "russian")[1]] == ["TEXT_UNDECODED"]


def test_english_goes_by_either_name(read):
    assert read(tables("en"), "English", version=FALLOUT4) == (["Café?", "Yes", "No"], [])


def test_without_tables_the_ids_stay(read):
    texts, (found,) = read({}, version=FALLOUT4)
    assert (texts, found.code, found.severity) == (KEYS, "STRINGS_MISSING", "warning")
    assert found.message.endswith("there is no Mod_en.DLSTRINGS or Mod_en.STRINGS") and "beside" in found.remedy


def test_a_missing_language_names_those_that_there_are(read):
    texts, (found,) = read(tables("German") | tables(stem="Mod_A") | {"Mod.bsa": bsa(tables("french"))})
    assert texts == KEYS and found.message.endswith("its tables are in french, german")
    assert "--plugin-language" in found.remedy


def test_a_missing_table_or_id_costs_only_its_own_texts(read):
    texts, (no_id, no_table) = read(string_tables("Mod", "English", STRINGS={1: "Wrong table", 3: "No"}))
    assert texts == [*KEYS[:2], "No"]
    assert no_id.place.file.endswith("Mod_English.STRINGS") and "lacks the text 0x2 of Mod.esp" in no_id.message
    assert "there is no Mod_english.DLSTRINGS;" in no_table.message and "--plugin-language" not in no_table.remedy


def test_each_field_has_its_table(tmp_path):
    for path, data in string_tables("Mod", "English", STRINGS={1: "S"}, DLSTRINGS={1: "D"}, ILSTRINGS={1: "I"}).items():
        put(tmp_path / path, data)
    places = ["INFO NAM1", "INFO RNAM", "DIAL FULL", "QUST CNAM", "QUST NNAM", "BOOK CNAM", "BOOK DESC", "LSCR DESC"]
    records = (record(place[:4], 1, "", field(place[5:], u32(1))) for place in places)
    found = build.records_of(tmp_path, build.plugin(*records, flags=LOCALISED))
    assert "".join(item.text(*data) for item in found for data in item.fields()) == "ISSDSDDS"


def test_a_port_has_the_words_and_keys_for_the_rest(tmp_path):
    for path, data in string_tables("Mod", "English", DLSTRINGS={1: "Well?"}, STRINGS={2: "Yes"}).items():
        put(tmp_path / path, data)
    script = "prop Menu Message\nRun(): CALLMETHOD Show ::Menu_var ::i"
    made = Port(tmp_path, script, mod(ASK, Door={"Menu": Ref(0x800)}, flags=LOCALISED))
    assert made.play(choices=[1]) == [["Yes", "papyrus:message.ask.button2"]]
    assert made.events[0]["text"] == "Well?" and "STRINGS_MISSING" in codes(made.result)
    assert "papyrus:message.ask.button2" in (made.pack / "missing-keys.json").read_text("utf-8")


TABLE = "Strings/Mod_English.DLSTRINGS"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "the file is empty"),
        (b"\1\0\0", "ends inside its header"),
        (tables()[TABLE][:-1], "cut off: its header gives it 26 bytes"),
        (b"\xff" * 8, "4,294,967,295 entries; the limit is 1,000,000"),
        (u32(1) + u32(0) + u32(1) + u32(2**32 - 1), "the text 0x1 does not end"),
        (tables()[TABLE][:-1] + b"!", "the text 0x1 does not end"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("is_archived", [False, True])
def test_a_damaged_table_is_refused(read, data, words, is_archived):
    with pytest.raises(PexgraphError, match=f"Mod_English.DLSTRINGS: byte .*STRINGS_DAMAGED: .*{words}"):
        read({"Mod.bsa": bsa({TABLE: data})} if is_archived else {TABLE: data})


def test_a_table_past_the_limit_is_not_read(read, tmp_path, monkeypatch):
    with put(tmp_path / TABLE, b"").open("wb") as file:
        file.truncate(MAX_STRING_TABLE_BYTES + 1)
    with pytest.raises(PexgraphError, match=r"FILE_TOO_LARGE.*64 MiB"):
        read({})
    (tmp_path / TABLE).unlink()
    monkeypatch.setattr(strings, "MAX_STRING_TABLE_BYTES", 10)
    with pytest.raises(PexgraphError, match=r"ARCHIVE_LIMIT.*for a string table"):
        read({"Mod.bsa": bsa(tables())})


def test_damage_gives_texts_or_a_diagnostic(read):
    found = set()
    for data in mutations(tables()[TABLE], random.Random(1), 200):
        try:
            read({TABLE: data})
        except PexgraphError as error:
            found.add(error.diagnostics[0].code)
    assert found == {"STRINGS_DAMAGED"}
