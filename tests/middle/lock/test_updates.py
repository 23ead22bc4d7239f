"""What a save keeps across an update, and what the writer is told."""

import json
import shutil
from contextlib import suppress

import pytest
from game import Game, Hosted, Presses
from golden import ROOT
from mods import build

import pexgraph
from pexgraph import StopPlay, read_pex

SHOP = """graph t:init
== start
set gold = 0
graph t:main
== start
"Hello."
-> shop#counter
== good
"You live."
== bad
"You die."
graph t:shop
== counter
choice
  * "Take the reward" -> reward once
  * "Leave" -> main#good
  * "Steal" -> main#bad
== reward
set gold += 100
-> counter
"""
FORMS = pytest.mark.parametrize("form", ["mod", "pex"])


class Save:
    """A game that has been played with the first version. `update` installs another, at once or at a later box."""

    def __init__(self, folder, form, text):
        self.folder, self.form, self.versions, self.due = folder, form, 0, None
        self.reader = Presses()
        self.game = (Game if form == "mod" else Hosted)(self._build(text)[0], self._read)

    def _build(self, text):
        self.versions += 1
        result = build(self.folder, text, self.form, f"v{self.versions}")
        assert result.ok, result.errors
        return self.folder / f"v{self.versions}", result.diagnostics

    def _read(self, box):
        if self.due and self.due[0] in (box.text, *box.buttons):
            self.game.load(self.due[1])
            self.due = None
        return self.reader(box)

    def update(self, text, at=None):
        output, diagnostics = self._build(text)
        self.due = at and (at, output)
        if not at:
            self.game.load(output)
        return diagnostics

    def play(self, *labels):
        self.reader = Presses(*labels)
        with suppress(StopPlay):
            self.game.vm.call(self.game.script("PexGraph_t"), "Play", "t:main")
        assert (self.game.vm.errors, self.game.notices) == ([], [])
        return self.reader

    def flag(self, name):
        return self.game.vm.get(self.game.script("PexGraph_t"), f"Flag_{name}")


def codes(diagnostics):
    return [each.code for each in diagnostics]


@FORMS
def test_added_lines_do_not_move_the_endings(form, tmp_path):
    save = Save(tmp_path, form, SHOP)
    assert save.update(SHOP.replace('"Hello."', '"Hello."\n"One more."\n"And another."'), at="Leave") == []
    assert save.play("Leave").lines == ["Hello.", "You live."]


@FORMS
def test_a_removed_place_ends_the_play(form, tmp_path):
    save = Save(tmp_path, form, SHOP)
    save.update(SHOP.replace('== good\n"You live."', "").replace('  * "Leave" -> main#good\n', ""), at="Leave")
    assert save.play("Leave").lines == ["Hello."]
    assert save.play("Steal").lines == ["Hello.", "You die."]


@FORMS
def test_a_reworded_option_stays_spent_and_a_new_flag_gets_its_value_from_init(form, tmp_path):
    save = Save(tmp_path, form, SHOP)
    save.play("Take the reward", "Leave")
    text = SHOP.replace("the reward", "your reward").replace("gold = 0", "gold = 0, mood = 0")
    (doubt,) = save.update(text.replace("main#good", "main#good if mood < 3"))
    assert (doubt.code, doubt.place.line, "Take the reward" in doubt.message) == ("UPDATE_REWORDED", 15, True)
    assert (save.play().boxes[-1].buttons, save.flag("gold")) == (["Leave", "Steal"], 100)


def test_an_option_with_other_words_and_effect_is_new_until_it_has_the_old_id(tmp_path):
    save = Save(tmp_path, "pex", SHOP)
    save.play("Take the reward", "Leave")
    text = SHOP.replace('"Take the reward" -> reward once', '"Claim it" once{}\n    "Yours."\n    -> reward')
    (doubt,) = save.update(text.format(""))
    assert (doubt.code, save.play().boxes[-1].buttons[0]) == ("UPDATE_NEW_OPTION", "Claim it")
    assert save.update(text.format(" " + doubt.remedy.split()[-1])) == []
    assert save.play().boxes[-1].buttons == ["Leave", "Steal"]


@pytest.mark.parametrize(
    "edits",
    [
        [("counter", "till")],
        [('  * "Take the reward"', '  * "Take the reward?" -> reward once\n  * "Take the reward"')],
        [('  * "Take the reward" -> reward once\n', ""), ("", "")],
    ],
    ids=["renamed node", "a sibling of the same name", "taken out and put back"],
)
def test_a_record_outlasts(edits, tmp_path):
    save = Save(tmp_path, "pex", SHOP)
    save.play("Take the reward", "Leave")
    assert [save.update(SHOP.replace(*edit)) for edit in edits] == [[]] * len(edits)
    buttons = save.play().boxes[-1].buttons
    assert ("Take the reward" in buttons, "Take the reward?" in buttons) == (False, "?" in edits[0][1])


SPARED = 'choice\n  * "Spare him"\n    {}\n    "He lives."\n  * "Kill him"\n    {}\n    "He dies."'


@pytest.mark.parametrize(
    ("before", "after", "rest"),
    [
        (('"He nods."', '"No."'), ('"Well."', '"He nods."'), ["He lives."]),
        (('"He nods."', '"No."'), ("set n = 1", '"He nods."'), []),
        (('"He nods."', '"No."'), ('if not met\n      "He nods."', '"No."'), ["He lives."]),
        (('"He nods."\n    "Yes."', "end"), ('"Ah."\n    "So."', "end"), ["So.", "He lives."]),
    ],
    ids=["replaced", "moved to another option", "put under an if", "reworded with its neighbour"],
)
def test_a_play_stays_in_its_branch(before, after, rest, tmp_path):
    save = Save(tmp_path, "mod", SPARED.format(*before))
    save.update(SPARED.format(*after), at="He nods.")
    assert save.play("Spare him").lines == ["He nods.", *rest]


def test_a_wait_is_not_known_by_its_length(tmp_path):
    save = Save(tmp_path, "mod", SPARED.format("wait 1000", "wait 2000"))
    build(tmp_path, SPARED.format("wait 500", "wait 1000"), output="next")
    save.game.on_wait = lambda seconds: save.game.load(tmp_path / "next")
    assert save.play("Spare him").lines == ["He lives."]


def test_a_draft_in_between_loses_nothing(tmp_path):
    text = 'set 雨 += 1\n"{}"\ncycle "{}" | "Two"\n$"{{雨}}"'
    save = Save(tmp_path, "mod", text.format("Hello.", "One"))
    save.update(final := text.format("Hello there.", "First"))
    save.play()
    assert build(tmp_path, '"Only this."', "pex", "draft").ok and build(tmp_path, "set 雪 = true", "mod", "draft").ok
    save.update(final + '\n"New."', at="Hello there.")
    assert save.play().lines == ["Hello there.", "Two", "2", "New."]


@pytest.mark.parametrize(
    ("after", "code", "is_offered"),
    [
        ('-> b\n== b\nchoice\n  * "Search" once\n    "Gold."\n  * "Go"', None, False),
        ('-> b\n== b\nchoice\n  * "Search" once\n    "A key."\n  * "Go"', "UPDATE_NEW_OPTION", True),
        ('choice\n  * "Search" once id=key\n    "A key."\n  * "Go"', "UPDATE_NEW_OPTION", True),
        ('choice\n  * "Search" once id=gold\n    "Gold."\n  * "Go"', None, False),
        ('choice\n  * "Search" once\n    "Much gold."\n  * "Go"', None, False),
    ],
)
def test_a_record_follows_its_option_and_no_other(after, code, is_offered, tmp_path):
    save = Save(tmp_path, "mod", 'choice\n  * "Search" once\n    "Gold."\n  * "Go"')
    save.play("Search")
    assert codes(save.update(after)) == [code] * bool(code)
    assert ("Search" in save.play().boxes[0].buttons) == is_offered


def test_an_id_keeps_a_record_through_any_change(tmp_path):
    save = Save(tmp_path, "pex", '-> gift once id=gift\n== gift\n"Gold."')
    assert save.play().lines == ["Gold."]
    assert save.update('-> hall\n== hall\n-> present if not poor once id=gift\n== present\n"Silver."') == []
    assert save.play().lines == []


def test_a_flag_that_is_respelled_or_away_for_a_version_keeps_its_value(tmp_path):
    save = Save(tmp_path, "pex", "set has-key = 4")
    save.play()
    assert save.update('"Hi"') == save.update("set Has_key += 1") == []
    save.play()
    assert save.flag("has_key") == 5


def test_another_start_is_said(tmp_path):
    build(tmp_path, intro := 'graph t:intro\n== a\n"Hi"')
    assert codes(build(tmp_path, f'graph t:bonus\n== a\n"Oh"\n{intro}').diagnostics) == ["UPDATE_START"]


def test_a_variation_keeps_its_turn(tmp_path):
    text = 'choice\n  * "Look"\n    sequence "One" | "Two" | "Three"'
    save = Save(tmp_path, "pex", text)
    save.play("Look")
    save.update(text.replace("Look", "Peer"))
    assert save.play("Peer").lines == ["Two"]


def test_a_flag_that_the_story_has_unset_is_not_given_its_first_value_again(tmp_path):
    text = 'unset key\n"{}"\ngraph t:init\n== start\nset key = 1'
    save = Save(tmp_path, "pex", text.format("old"))
    save.play()
    save.update(text.replace("unset key", 'unset key if never\n"set" if key is set').format("new"))
    assert save.play().lines == ["new"]


def test_a_declaration_holds_in_an_older_save(tmp_path):
    save = Save(tmp_path, "pex", 'set wide = 50, word = 3\nset late = 1 if never\n"Hi"')
    save.play()
    declarations = 'graph t:main\nvar wide = 0 in 0..9\nvar late = 7\nvar word = "yes"\n== start\n'
    assert codes(save.update(declarations + '$"{wide} {late} {word}"')) == ["UPDATE_FLAG"]
    assert save.play().lines == ["9 7 yes"]


def test_a_flag_that_is_renamed_in_the_lock_too_keeps_its_value(tmp_path):
    save = Save(tmp_path, "pex", "set gold += 4")
    save.play()
    lock = tmp_path / "story/t.pexgraph.lock"
    lock.write_text(lock.read_text().replace("t:gold", "t:coins"))
    assert (save.update('set coins += 1\n$"{coins}"'), save.play().lines) == ([], ["5"])


def test_a_save_goes_on_in_another_language(tmp_path):
    save = Save(tmp_path, "mod", SHOP)
    save.play("Take the reward", "Leave")
    words = {"Leave": "Уйти", "You live.": "Вы живы.", "Take the reward": "Взять награду"}
    entries = "".join(f'msgid "{source}"\nmsgstr "{text}"\n\n' for source, text in words.items())
    own = 'msgid ""\nmsgstr "Language: ru\\n"\n\nmsgctxt "pexgraph"\nmsgid "Continue"\nmsgstr "Далее"\n\n'
    (tmp_path / "ru.po").write_text(own + entries, "utf-8")
    lock = (tmp_path / "story/t.pexgraph.lock").read_bytes()
    assert codes(build(tmp_path, SHOP, output="ru", languages=[tmp_path / "ru.po"]).diagnostics) == ["LANG_MISSING"]
    save.game.encoding = "utf-8"
    save.game.load(tmp_path / "ru")
    boxes = save.play("Далее", "Уйти").boxes
    assert boxes == [("Hello.", ["Далее"]), ("", ["Уйти", "Steal"]), ("Вы живы.", ["Далее"])]
    assert (tmp_path / "story/t.pexgraph.lock").read_bytes() == lock


def test_a_second_type_renames_nothing(tmp_path):
    save = Save(tmp_path, "pex", "set key += 4")
    save.play()
    assert save.update('set key = "x" if key == 99') == []
    assert (save.flag("key"), save.flag("key_String")) == (4, "")


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("set gold = 1", "set coins = 1", "t:gold is gone, and t:coins starts without"),
        ("set 雨 = 1", "set 雪 = 1", "t:雨 is gone"),
        ("end if visits(start)", "-> b\n== b\nend if visits(b)", "visits/main/start is gone"),
        ('set side = "rebel"', 'set side = "rebels"', 'may hold "rebel"'),
        ("set n = 1", "set n = 0.5", "was a Papyrus Int and is now a Float"),
        ('set s = "gold"', 'set s = "gold"\nset s = "Gold"', "would no longer know"),
        ("end\ngraph init\n== a\nset n = 1", "end\ngraph init\n== a\nset n = 1, m += 2", "t:m is new"),
        ("set n = 1", "set n = 1\ngraph init\n== a\nset n = 0", "t:init is new"),
    ],
)
def test_what_a_save_would_notice_is_said_once(before, after, words, tmp_path):
    build(tmp_path, before, "pex")
    (doubt,) = build(tmp_path, after, "pex").diagnostics
    assert (doubt.code, words in doubt.message) == ("UPDATE_FLAG", True)
    assert build(tmp_path, after, "pex").diagnostics == []


def test_a_menu_that_was_about_to_show_is_not_answered_by_its_old_buttons(tmp_path):
    prompt = "A long way round. " * 40
    text = f'choice "{prompt}"\n{{}}  * "Live"\n    "You live."\n  * "Stay"'
    save = Save(tmp_path, "mod", text.format(""))
    save.update(text.format('  * "Die"\n    "You die."\n'), at="Continue")
    assert save.play("Live").lines[-1] == "You live."


def test_form_ids_stay_with_their_lines_even_without_the_lock(tmp_path):
    def forms(text):
        build(tmp_path, text)
        (lock := tmp_path / "story/t.pexgraph.lock").rename(last := tmp_path / "last")
        assert not lock.exists()
        nodes = json.loads(last.read_bytes())["stops"].values()
        return {entry["text"]: entry["forms"] for own in nodes for entry in own if "forms" in entry}

    first, second = forms(SHOP), forms(SHOP.replace('"Hello."', '"First."\n"Hello."'))
    assert len(first) == 4 and first.items() < second.items()


def test_a_lost_lock_is_noticed_by_the_earlier_scripts(tmp_path):
    build(tmp_path, SHOP, "pex")
    (tmp_path / "story/t.pexgraph.lock").unlink()
    (doubt,) = build(tmp_path, SHOP.replace("the reward", "it"), "pex").diagnostics
    assert (doubt.code, "once_shop_counter_take_the_reward" in doubt.message) == ("UPDATE_NO_LOCK", True)


def test_the_names_of_release_1_are_kept_and_its_addresses_end_the_play(tmp_path):
    shutil.copytree(ROOT / "tests/format_1/updates", tmp_path, dirs_exist_ok=True)
    assert pexgraph.compile(tmp_path / "names.story", "pex", tmp_path / "new").diagnostics == []
    old, new = (read_pex((tmp_path / each / "PexGraph_t.pex").read_bytes()).objects[0] for each in ("old", "new"))
    assert [(each.name, each.type, each.doc) for each in old.properties] == [
        (each.name, each.type, each.doc) for each in new.properties
    ]
    assert {(each.name, each.type) for each in old.variables} <= {(each.name, each.type) for each in new.variables}
    save = Save(tmp_path, "pex", "end")
    save.game, save.due = Hosted(tmp_path / "old", save._read), ("Leave", tmp_path / "new")
    assert save.play("雨", "Leave").lines == ["Hello."]
    assert [box.buttons for box in save.play("Leave").boxes] == [["Continue"], ["雪", "Leave"], ["Continue"]]


def test_the_lock_is_found_from_anywhere_in_the_given_folder(tmp_path):
    build(tmp_path, SHOP, "pex")
    (tmp_path / "story/act 1").mkdir()
    (tmp_path / "story/t.story").rename(tmp_path / "story/act 1/t.story")
    assert "keep" not in pexgraph.compile(tmp_path / "story", "pex", tmp_path / "out").summary
    shutil.copy(tmp_path / "story/t.pexgraph.lock", tmp_path / "story/act 1")
    assert codes(pexgraph.compile(tmp_path / "story", "pex", tmp_path / "out").errors) == ["LOCK_TWICE"]


def test_a_packs_lock_is_not_among_its_graphs_and_a_story_with_nothing_to_keep_has_none(tmp_path):
    build(tmp_path, '"Hi"', "pex")
    build(tmp_path, SHOP, "ir", "pack")
    pexgraph.compile(tmp_path / "pack", "pex", tmp_path / "out")
    assert [*tmp_path.glob("**/t.pexgraph.lock")] == [tmp_path / "pack/t.pexgraph.lock"]


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ('"format": 1', '"format": 2', "LOCK_TOO_NEW", "format 2"),
        ('"format": 1,', '<<<<<<< HEAD\n"format": 1,', "JSON_SYNTAX", ""),
        ('"kind":"choice"', '"kind":"menu"', "LOCK_DAMAGED", "kind must be"),
        ('"records"', '"record"', "LOCK_DAMAGED", "$.record does not belong here"),
        ('"address"', '"adress"', "LOCK_DAMAGED", ".adress does not belong here"),
        ('"flag_gold"', '"kind_gold"', "LOCK_DAMAGED", "two entries have the name kind_gold"),
        ('"flag_gold"', '"flag gold"', "LOCK_DAMAGED", "t:gold Int"),
        ('"flag_gold"', '""', "LOCK_DAMAGED", "t:gold Int"),
    ],
)
def test_a_damaged_lock_is_refused_and_kept(old, new, code, words, tmp_path):
    build(tmp_path, SHOP)
    lock = tmp_path / "story/t.pexgraph.lock"
    lock.write_text(damaged := lock.read_text().replace(old, new))
    (fault,) = build(tmp_path, SHOP, output="again").diagnostics
    assert (fault.code, words in fault.message, lock.read_text()) == (code, True, damaged)
    assert not (tmp_path / "again").exists() or not [*(tmp_path / "again").glob("*.esp")]


def test_a_lock_that_cannot_be_written_is_a_warning(tmp_path):
    (tmp_path / "story/t.pexgraph.lock").mkdir(parents=True)
    result = build(tmp_path, SHOP)
    assert (result.ok, codes(result.diagnostics)) == (True, ["LOCK_UNWRITTEN"])
