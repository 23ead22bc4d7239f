"""A story as a mod: its plugin, its boxes, and what it does to the game."""

import struct

import bethkit
import pytest
from game import Game, Presses
from golden import ROOT
from mods import build, played
from plugins import glob, plugin, record

import pexgraph
from pexgraph import Options

GAMES = pytest.mark.parametrize("game", ["skyrim", "fallout4"])


def menu(*options, prompt=""):
    return f"choice {prompt}\n" + "".join(f"  * {option}\n" for option in options)


def corpus_plugin(name, game, folder):
    text = "\n".join(path.read_text("utf-8") for path in sorted((ROOT / "corpus" / name).glob("*.story")))
    (folder / "all.story").write_text(text, "utf-8")
    assert pexgraph.compile(folder / "all.story", "mod", folder / "Data", Options(game=game)).ok
    return folder / f"Data/PexGraph_{name}.esp"


def walked(opened):
    return [child for group in opened for child in group]


@pytest.mark.parametrize("name", ["ferry", "light"])
def test_bethkit_validates_a_skyrim_plugin(name, tmp_path):
    path, skyrim = corpus_plugin(name, "skyrim", tmp_path), bethkit.Game.SKYRIM_SE
    (tmp_path / "bad.esp").write_bytes(path.read_bytes().replace(b"FLTV", b"FLTX", 1))
    with bethkit.SchemaCatalog.embedded() as catalog, bethkit.SemanticContext(catalog.package(skyrim)) as context:
        for each, faults in ((path, 0), (tmp_path / "bad.esp", 1)):
            with bethkit.Plugin.open(each, skyrim) as opened:
                reports = [context.validate(child) for child in walked(opened)]
                assert len(reports) > 50 and sum(bool(report.diagnostics) for report in reports) == faults
                assert (opened.masters, opened.kind) == (["Skyrim.esm"], bethkit.PluginKind.LIGHT)


def test_bethkit_walks_a_fallout_4_plugin(tmp_path):
    path = corpus_plugin("ferry", "fallout4", tmp_path)
    with bethkit.Plugin.open(path, bethkit.Game.FALLOUT4) as opened:
        records = walked(opened)
        kinds, names = [*dict.fromkeys(each.signature for each in records)], {each.editor_id for each in records}
        assert (kinds, len(names)) == ([b"GLOB", b"NOTE", b"TERM", b"QUST", b"MESG"], len(records))
        count, next_free = struct.unpack_from("<II", path.read_bytes(), 34)
        assert (count, next_free) == (len(records) + len(kinds), max(each.form_id & 0xFFFFFF for each in records) + 1)


@GAMES
def test_the_player_is_given_what_starts_the_story(game, tmp_path):
    reader, world = played(tmp_path, 'Ann: "Hi"\n"Rain"', game=game, title="Wet <Words>")
    ((item, count),) = world.inventory.items()
    assert (reader.lines, count, dict(world.records[item].fields())[b"FULL"]) == (
        ["Ann: Hi", "Rain"],
        1,
        b"Wet \x8bWords\x9b\0",
    )


@GAMES
def test_it_is_given_again_after_an_opening_that_takes_everything(game, tmp_path):
    build(tmp_path, '"Hi"', game=game)
    new, loaded = Game(tmp_path / "Data", Presses()), Game(tmp_path / "Data", Presses())
    new.inventory, new.can_fight = {}, False
    new.vm.call(*new.timers.pop())
    assert new.inventory == {}
    new.can_fight = True
    for each in (new, loaded):
        each.vm.call(*each.timers.pop())
        assert ([*each.inventory.values()], each.timers) == ([1], [])


def test_a_mod_in_the_storys_folder_is_no_input_and_is_not_overwritten_by_scripts(tmp_path):
    for game in ("skyrim", "fallout4"):
        build(tmp_path, '"Hi"', output=f"story/{game}", game=game)
    story = tmp_path / "story"
    assert pexgraph.play(story, pexgraph.Stage()).diagnostics == pexgraph.explore(story).diagnostics == []
    assert [each.code for each in pexgraph.compile(story, "pex", story / "skyrim/Scripts").errors] == ["OUTPUT_CLASH"]


def test_explore_does_not_call_unreachable_what_the_game_decides(tmp_path):
    (path := tmp_path / "t.story").write_text(
        'graph t:main\nvar hour = 0\n== a\nread A.esm:38 hour\n"Late" if hour > 20'
    )
    result = pexgraph.explore(path)
    assert ([each.code for each in result.diagnostics], result.complete) == (["EXPLORE_INCOMPLETE"], False)
    assert [each.text for each in result.unseen] == ["Late"]


def test_two_mods_share_no_file(tmp_path):
    names = []
    for story in ("one", "two", "one-common"):
        result = build(tmp_path, f'graph {story}:main\n== a\n-> common:x#a\ngraph common:x\n== a\n"Hi"', output=story)
        names += (path.relative_to(tmp_path / story) for path in result.written)
    assert len(set(names)) == len(names) == 21


def test_a_newer_play_takes_the_place_of_one_that_waits(tmp_path):
    build(tmp_path, '"One"\nwait 5000\n"Two"')
    game, waits = Game(tmp_path / "Data", reader := Presses()), []
    game.on_wait = lambda seconds: (waits.append(seconds), len(waits) == 2 and game.use_item())
    game.use_item()
    assert reader.lines == ["One", "One", "Two"]


def test_a_renamed_plugin_is_named_and_nothing_is_played(tmp_path):
    build(tmp_path, '"One"')
    (tmp_path / "Data/PexGraph_t.esp").rename(tmp_path / "Data/Other.esp")
    game = Game(tmp_path / "Data", reader := Presses())
    game.vm.call(game.script("PexGraph_t"), "Play", "t:main")
    assert (reader.boxes, {"PexGraph_t.esp is missing" in each for each in game.notices}) == ([], {True})


def test_a_long_text_turns_its_pages_between_sentences(tmp_path):
    text = "It rained on the ferry for a long time. " * 40
    lines = played(tmp_path, f'"{text}"')[0].lines
    assert (len(lines), " ".join(lines), {line.rstrip()[-5:] for line in lines}) == (3, text, {"time."})


def test_what_the_game_would_fill_in_stays_text(tmp_path):
    text = '"50% of %.0f and %s"\n"<Alias=Player> > 3"\n' + menu('"10% <b>"', prompt='"5%?"')
    (doubt,) = build(tmp_path, text).diagnostics
    assert (doubt.code, doubt.place.line, "'‹' for '<' (2)" in doubt.message) == ("MOD_CHARACTER", 4, True)
    boxes = played(tmp_path, text)[0].boxes
    assert [*map(tuple, boxes)] == [
        ("50% of %.0f and %s", ["Continue"]),
        ("‹Alias=Player› › 3", ["Continue"]),
        ("5%?", ["10% ‹b›"]),
    ]


def test_a_sign_that_the_code_page_lacks_has_a_stand_in(tmp_path):
    assert played(tmp_path, '"a → b"')[0].lines == ["a » b"]
    assert played(tmp_path, '"a → b"', plugin_encoding="utf-8")[0].lines == ["a → b"]
    (fault,) = build(tmp_path, menu('"a"', '"雨"')).diagnostics
    assert fault.place.line == 5


@pytest.mark.parametrize("number", [0, -7, 2**24, 2**24 + 1, 100_000_005, -(2**31), 2**31 - 1])
def test_a_number_shows_exactly(number, tmp_path):
    reader, _ = played(tmp_path, f'graph t:main\nvar n = {number}\n== a\n$"{" {n}" * 10}"')
    assert " ".join(reader.lines).split() == [str(number)] * 10


def test_long_labels_are_listed_where_buttons_stand_side_by_side(tmp_path):
    labels = [f"Ask the boatman about the {thing} that he has seen" for thing in ("bell", "light", "fog")]
    text = menu(f'"{labels[0]}" once', f'"{labels[1]}" if met else disable "Not yet"', f'"{labels[2]}"', prompt='"So?"')
    boxes = played(tmp_path, f"{text}-> start", "(2)", "1")[0].boxes
    first = "So?\n\n1. {}\n2. {}\n3. {}".format(*labels), ["1", "(2)", "3"]
    assert boxes == [first, ("Not yet", ["Continue"]), first, ("So?\n\n1. {1}\n2. {2}".format(*labels), ["(1)", "2"])]
    assert played(tmp_path, text, game="fallout4")[0].boxes == [("So?", [labels[0], f"({labels[1]})", labels[2]])]


def test_a_page_with_nothing_on_it_is_passed_over(tmp_path):
    text = menu(*(f'"{at}" if met' for at in range(9)), *(f'"{at}"' for at in range(9, 18)), '"last" once')
    boxes = played(tmp_path, f"{text}-> start", "More...", "More...", "More...", "last", game="fallout4")[0].boxes
    assert [(box.buttons[0], len(box.buttons)) for box in boxes] == [("9", 10), ("last", 2)] * 2 + [("9", 9)]


@pytest.mark.parametrize(
    ("text", "options", "code", "words"),
    [
        ('"雨"', {}, "PEX_CANNOT_SAY", "cp1252 cannot hold '雨'"),
        ('"Hi"', {"title": "雨"}, "PEX_CANNOT_SAY", "cp1252 cannot hold '雨'"),
        (menu(f'"{"long " * 90}"'), {}, "PEX_CANNOT_SAY", "option 1 is too long"),
        ('set n += 1\n$"' + "".join(f"{{n + {at}}}" for at in range(40)) + '"', {}, "PEX_CANNOT_SAY", "2,000"),
        ('"Hi"', {"game": "starfield"}, "MOD_GAME", "not for Starfield"),
        ("give Gold001", {}, "ACTION_NO_RECORD", "no --plugin has Gold001"),
        ('set n = "x"\ngive A.esp:1 n', {}, "PEX_CANNOT_SAY", "only whole numbers"),
    ],
)
def test_what_a_mod_cannot_do_is_refused(text, options, code, words, tmp_path):
    (fault,) = build(tmp_path, text, **options).diagnostics
    assert (fault.code, words in fault.message) == (code, True)
    assert not [*tmp_path.glob("**/*.esp"), *tmp_path.glob("story/*.lock")]


def test_what_is_left_out_is_said(tmp_path):
    text = 'graph papyrus:main\n== a\nbg none\nbg none\n"Hi" voice=v/a.ogg\ngive Fallout4.esm:F\nx:needed'
    diagnostics = build(tmp_path, text).diagnostics
    assert [each.code for each in diagnostics] == [
        "MOD_NAME",
        "ACTION_NO_RECORD",
        "MOD_UNKNOWN_COMMAND",
        "MOD_LEFT_OUT",
    ]
    assert diagnostics[-1].message.endswith("leaves out these: bg (2), voice (1)")
    result = pexgraph.compile(ROOT / "corpus/papyrus/TollBridge.pas", "mod", tmp_path / "none")
    assert [each.code for each in result.diagnostics] == ["MOD_SCRIPTS", "INPUT_EMPTY"]


def test_a_plugin_that_was_edited_is_kept(tmp_path):
    build(tmp_path, '"One"')
    assert build(tmp_path, '"Two"').diagnostics == []
    path = tmp_path / "Data/PexGraph_t.esp"
    path.write_bytes(edited := path.read_bytes().replace(b"Two", b"Too"))
    assert ([each.code for each in build(tmp_path, '"Three"').diagnostics], path.read_bytes()) == (
        ["MOD_EDITED"],
        edited,
    )
    assert build(tmp_path, '"Three"', force=True).ok and b"Three" in path.read_bytes()


def test_a_plugin_is_light_until_it_is_full(tmp_path):
    def is_light(count):
        result = build(tmp_path, "".join(f'"line {at}"\n' for at in range(count)))
        return bool((tmp_path / "Data/PexGraph_t.esp").read_bytes()[9] & 2), [each.code for each in result.diagnostics]

    assert [*map(is_light, (2032, 2033))] == [(True, []), (False, ["UPDATE_NOT_LIGHT"])]
    game = Game(tmp_path / "Data", reader := Presses())
    game.use_item()
    assert reader.lines == [f"line {at}" for at in range(2033)]
    assert is_light(5) == (False, [])


def test_a_mod_is_played_from_its_source(tmp_path):
    build(tmp_path, '"One"')
    (fault,) = pexgraph.play(tmp_path / "Data", pexgraph.Stage()).diagnostics
    assert (fault.code, "mod" in fault.message) == ("PLAY_NOT_A_STORY", True)


ACTIONS = """graph t:main
const PRICE = 4
var coins = 0 in 0..99
var hour = 0
var reached = 0
== start
give "My World.esp:0x02000801" 250
take coin PRICE
read Coin coins
give Coin coins if coins > 5
stage Errand 20
read Errand reached
write Hour reached
write Hour 7 if reached < 5
read "my world.esp:802" hour
read Gone.esp:800 hour
$"{coins} {reached} {hour}"
"""


@pytest.fixture
def world(tmp_path):
    records = record("MISC", 0x801, "Coin"), glob(0x802, "Hour", 0), record("QUST", 0x803, "Errand")
    (path := tmp_path / "My World.esp").write_bytes(plugin(*records))
    return path


@GAMES
def test_a_story_acts_on_the_game(game, world, tmp_path):
    reader, played_in = played(tmp_path, ACTIONS, others=[world], plugins=[world], game=game)
    assert (reader.lines, played_in.inventory["my world.esp", 0x801]) == (["99 20 20"], 250 - 4 + 99)
    assert played_in.log == ["pexgraph:read finds no Form with the decimal id 2048 in Gone.esp"]


def test_on_an_engine_actions_are_skipped(world, tmp_path):
    class Skipping(pexgraph.Stage):
        def __init__(self):
            self.skipped = []

        def skip(self, op, args):
            self.skipped.append((op, args))

    for form in ("ir", "pex"):
        assert build(tmp_path, ACTIONS.rpartition("$")[0], form, form, plugins=[world]).diagnostics == []
        assert pexgraph.play(tmp_path / form, stage := Skipping()).ok
        assert [op[9:] for op, _ in stage.skipped] == "give take read stage read write write read read".split()  # noqa: SIM905
        assert stage.skipped[1][1] == {"item": "coin" if form == "ir" else "My World.esp:000801", "count": 4}


def test_actions_print_as_they_are_written():
    (document,) = pexgraph.read_story(ACTIONS.encode(), "t.story")
    assert pexgraph.write_story(document.graph).split() == ACTIONS.split()


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("give", "STORY_ARGUMENT", "needs its item"),
        ("give 0000000F", "STORY_ARGUMENT", "does not name a record"),
        ("give My World.esp:801 2", "STORY_ARGUMENT", "only two words"),
        ("give Coin -1", "STORY_ARGUMENT", "count cannot be -1"),
        ("give Coin amount=2", "STORY_ARGUMENT", "takes no 'amount'"),
        ("stage Errand", "STORY_ARGUMENT", "needs its stage"),
        ("read Hour 3", "STORY_ARGUMENT", "flag cannot be 3"),
        ("read Hour PRICE", "STORY_CONSTANT", "is a constant"),
        ("give Coin coinz", "STORY_UNKNOWN_NAME", "coinz"),
        ("stage Coin 1", "ACTION_NO_RECORD", "Coin is a MISC record"),
    ],
)
def test_a_slip_in_an_action_is_named(line, code, words, world, tmp_path):
    (fault,) = build(tmp_path, ACTIONS + line, plugins=[world]).diagnostics
    assert (fault.code, words in fault.message, fault.place.line) == (code, True, 18)


def test_another_script_plays_the_story_and_reads_its_flags(tmp_path):
    build(tmp_path, 'end\ngraph side\nvar n = 1\n== a\nset n = n * 3\n"Hi"')
    game = Game(tmp_path / "Data", reader := Presses())
    game.vm.call(story := game.script("PexGraph_t"), "Play", "t:side")
    assert (reader.lines, game.vm.get(story, "Flag_n")) == (["Hi"], 3)
    assert b"Function Play(String graphId)" in (tmp_path / "Data/Source/Scripts/PexGraph_t.psc").read_bytes()
