"""Messages, terminals and books, and what becomes of the marks and odd characters in any text."""

import pytest
from adapting import Mod, code, either, global_is, say, say_value
from plugins import STARFIELD, button, field, u32
from quest_records import PLAYER, TO_TOP, Records, alias, entry, fallout4, skyrim, stage, terminal_item

USE = "Use lever"
ODD_TEXTS = [
    'She said "no" and “never”, \\n and \\',
    "{coins} {{and}} } { $x",
    "# not a comment // nor this",
    "one\ntwo\n== node\n-> there",
    "| a | **b** `c` <b>d</b> [e](f)",
    "bell\a escape\x1b[31m tab\t del\x7f end",
    "next\x85line\u2028para\u2029graph \ufeff \u202e end",
    "@key: if true",
    "船夫：「三枚。」 🙂",
]


@pytest.fixture
def mod(tmp_path):
    return Mod(tmp_path)


@pytest.fixture
def vault(tmp_path):
    return Mod(tmp_path, fallout4)


def terminal(mod, name, *items, **named):
    return mod.add(fallout4.terminal, name.title().replace(" ", ""), name, *items, **named)


def test_a_message_s_buttons_are_a_choice_and_keep_their_numbers(mod):
    never = global_is(mod.setting("Never"), 1)
    menu = mod.message("Which?", "Red", button("Hidden", never), "Blue")
    mod.lever("lever", f"CALLMETHOD Show $Menu i; {say_value('i')}", Menu=menu)
    story = mod.adapt()
    assert (story.play(USE).prompt, story.play(USE).options) == ("Which?", ["Red", "Blue"])
    assert story.play(USE, "Blue").last == ["2"]


def test_one_button_is_no_choice_and_the_last_is_shown_if_none_passes(mod):
    never = global_is(mod.setting("Never"), 1)
    notes = {"Note": mod.message("Mind.", "OK"), "Menu": mod.message("Which?", button("A", never), button("B", never))}
    mod.lever("lever", "CALLMETHOD Show $Note i; CALLMETHOD Show $Menu i", **notes)
    play = mod.adapt().play(USE)
    assert (play.last, play.options) == (["Mind."], ["B"])


def test_a_message_s_numbers_are_filled_in(mod):
    note = mod.message("Pull %.0f of %.0f, at %.1f%%.")
    mod.lever("lever", "IADD n n 1; CAST f n; CALLMETHOD Show $Note i f 12.0 2.5", variables=["n Int 0"], Note=note)
    story = mod.adapt()
    assert story.play(USE, USE).lines == ["Pull 1 of 12, at 2.5%.", "Pull 2 of 12, at 2.5%."]
    assert story.play(*[USE] * 99).last == ["Pull 99 of 12, at 2.5%."]
    story.assert_compiles()


def test_aliases_and_globals_are_filled_in_and_tokens_stay(mod):
    ada, debt = mod.actor("Ada", female=True), mod.setting("Debt", 5)
    words = "<Alias=Player> owes <Alias=Lender> <Global=Debt>. <Alias.PronounCap=Lender> wants <Token=What>."
    aliases = [alias(0, "Lender", reference=ada), alias(1, "Player", reference=PLAYER)]
    quest = mod.quest(aliases=aliases)
    mod.branch(quest, "Is it <Global=Debt>?", mod.line(words, when=[mod.says(ada)]))
    mod.lever("lever", "CALLMETHOD SetValue $Debt _ 8.0", Debt=debt)
    story = mod.adapt()
    assert story.play("Talk to Ada", "Is it 5?").last == ["Ada: Stranger owes Ada 5. She wants <Token=What>."]
    later = story.play(USE, "Talk to Ada", "Is it 8?", player__name="Kit")
    assert later.last == ["Ada: Kit owes Ada 8. She wants <Token=What>."]
    story.assert_compiles()


def test_many_numbers_in_one_text_still_compile(mod):
    note = mod.message("%.0f, %.0f and %.0f.")
    steps = "IADD m m 1; IADD n n 2; IADD k k 3; CAST f m; CAST g n; CAST h k; CALLMETHOD Show $Note i f g h"
    variables = ["m Int 0", "n Int 0", "k Int 0", "g Float 0.0", "h Float 0.0"]
    mod.lever("lever", steps, variables=variables, Note=note)
    story = mod.adapt()
    assert " ".join(story.play(USE, USE).last).replace(" ,", ",") == "2, 4 and 6."
    story.assert_compiles()


def test_a_book_is_read_in_paragraphs_without_its_markup(mod):
    words = (
        "<font face='$HandwrittenFont'><p align='center'>Rats</p>\r\n\r\n"
        "<img src='img://Textures/Interface/Books/Illuminated_Letters/T_letter.png'>hey &amp; <b>I</b> agree.<br>"
        "Mostly.[pagebreak]<pagebreak>2 < 3</font>"
    )
    mod.add(skyrim.book, "Rats", "On Rats", words)
    mod.add(skyrim.book, "Blank", "Blank", "<p></p>")
    story = mod.adapt()
    assert story.play().offers == ["Read On Rats"]
    assert story.play("Read On Rats").last == ["Rats", "They & I agree.", "Mostly.", "2 < 3"]


def test_a_book_too_long_for_one_line_loses_no_word(mod):
    words = [f"wörd{number}" for number in range(4000)]
    mod.add(skyrim.book, "Saga", "Saga", " ".join(words))
    story = mod.adapt(plugin_encoding="utf-8")
    assert " ".join(story.play("Read Saga").last).split() == words
    story.assert_compiles()


def test_a_terminal_shows_its_first_passing_body_and_its_open_items(vault):
    power = vault.setting("Power")
    switch = code("Switch", "CALLMETHOD SetValue $Power _ 1.0", "akTerminalRef ObjectReference")
    items = [
        terminal_item(7, "Switch on", response="Humming.", when=[global_is(power, 0)], run="Switch"),
        terminal_item(3, "Diary", shows="Day one.", when=[global_is(power, 1)]),
    ]
    bodies = [("Power is on.", [global_is(power, 1)]), "Power is off."]
    fragments = vault.script("TERM", "Terminal", switch, Power=power)
    terminal(vault, "desk", *items, header="DeskOS", welcome="Hello.", bodies=bodies, fragments=fragments)
    story = vault.adapt()
    first = story.play("Use desk")
    assert (first.last, first.options) == (["DeskOS", "Hello.", "Power is off."], ["Switch on", "(Log off)"])
    then = story.play("Use desk", "Switch on")
    assert (then.last[0], then.last[-1], then.options) == ("Humming.", "Power is on.", ["Diary", "(Log off)"])
    assert story.play("Use desk", "Switch on", "Diary").last[0] == "Day one."
    assert story.play("Use desk", "(Log off)").offers == ["Use desk"]
    story.assert_compiles()


def test_a_starfield_terminal_menu_reads_as_a_terminal(tmp_path):
    starfield = Records(STARFIELD)
    mod = Mod(tmp_path, starfield)
    deep = mod.add(lambda form: starfield.record("TMLM", form, "Cargo", field("BTXT", "Empty.")))
    fields = field("FULL", "Ship"), field("INAM", "ShipOS"), terminal_item(0, "Cargo", submenu=deep).fields
    mod.add(lambda form: starfield.record("TMLM", form, "Ship", *fields))
    story = mod.adapt()
    assert (story.play("Use Ship").last, story.play("Use Ship", "Cargo").last[0]) == (["ShipOS"], "Empty.")


def test_submenus_go_back_to_the_first_menu_that_leads_to_them(vault):
    deep = terminal(vault, "deep", terminal_item(1, "Home", does=TO_TOP), bodies=["Deep."])
    left, right = (
        terminal(vault, side, terminal_item(1, "Down", submenu=deep), bodies=[side]) for side in ("Left", "Right")
    )
    items = terminal_item(1, "Left", submenu=left), terminal_item(2, "Right", submenu=right)
    top = terminal(vault, "top", *items, bodies=["Top."])
    vault.named("NOTE", "Tape", "the tape", field("SNAM", u32(top)))
    story, use = vault.adapt(), "Use the tape"
    assert story.play().offers == [use]
    assert story.play(use, "Right", "Down", "(Back)", "(Back)").lines == ["Top.", "Right", "Deep.", "Left", "Top."]
    assert story.play(use, "Left", "Down", "Home", "(Log off)").offers == [use]


def test_more_items_than_a_choice_can_have(vault):
    terminal(vault, "desk", *(terminal_item(n, f"File {n}", shows=f"Page {n}.") for n in range(66)))
    story = vault.adapt()
    ways = story.reachable("Use desk")
    assert ways.keys() == {"(Log off)", *(f"File {n}" for n in range(66))}
    assert story.play(*ways["File 65"]).last == ["Page 65."]
    assert story.play(*ways["(Log off)"]).offers == ["Use desk"]


def test_any_characters_stay_text_in_the_story(mod):
    ada = mod.actor('Ada "the #1": {x}')
    quest = mod.quest(stage(10, *map(entry, ODD_TEXTS), flags=2), when=[mod.says(ada)])
    for words in ODD_TEXTS:
        mod.branch(quest, words, mod.line(words, f"{words} <Global=Debt>"))
    mod.lever("lever", "CALLMETHOD SetValue $Debt _ 1.0", Debt=mod.setting("Debt"))
    story, name = mod.adapt(plugin_encoding="utf-8"), 'Ada "the #1": {x}'
    assert story.play().lines == [f"Journal: {words}" for words in ODD_TEXTS]
    heard = story.play(f"Talk to {name}", *ODD_TEXTS).lines[len(ODD_TEXTS) :]
    assert heard == [f"{name}: {words}{end}" for words in ODD_TEXTS for end in ("", " 0")]
    assert not {*story.text} & {*"\a\x1b\x7f"}
    story.assert_compiles()


def test_any_characters_stay_text_in_comments_and_the_report(mod):
    odd = 'x\n"Injected."\r| *a* <script> [b](c) \x1b\u2028"Injected."'
    quest = mod.quest(stage(10, entry("Begun.", run=odd)), editor_id=odd, name=odd, flags=0, fragments={odd: {}})
    mod.thing("box", {f"{odd}2": {}})
    literal = odd.replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r").replace("\u2028", "\\u{2028}")
    asks = either(f'CALLMETHOD GetAnimationVariableBool self b "{literal}"', say("Yes."), say("No."))
    mod.lever("lever", f'CALLMETHOD PlayAnimation self b "{literal}"; {asks}', Errand=quest)
    story = mod.adapt(plugin_encoding="utf-8")
    assert story.play(USE).lines == ["No."]
    assert not [line for line in story.text.splitlines() if line.strip().startswith('"Injected')]
    assert "\x1b" not in story.text
    report = (story.folder / "adapting-report.md").read_bytes().decode()
    rows = [line for line in report.splitlines() if "Injected" in line]
    assert len(rows) >= 4
    assert all(row.startswith("| ") and row.endswith(" |") for row in rows)
    assert not [mark for mark in ("\x1b", " | *a*", " <script>", " [b](c)") if mark in report]
    assert [row["editor_id"] for row in story.report["quests"]] == [odd]


def test_no_editor_id_makes_a_file_name_that_windows_refuses(mod):
    names = ["CON", "nul", "Com1", "aux.txt", "../../up", "C:\\x", 'a<>:"|?*b', "dot.", "Twin", "TWIN", "", "L" * 400]
    names += ["main", "talk", "world", "init", "unused", "journal", "shared", "任务", "???"]
    for at, name in enumerate(names):
        mod.quest(stage(10, entry(f"Entry {at}."), flags=2), editor_id=name)
    story = mod.adapt(plugin_encoding="utf-8")
    assert story.play().lines == [f"Journal: Entry {at}." for at in range(len(names))]
    assert len({name.lower() for name in story.files}) == len(story.files)
    assert {path.name for path in mod.root.iterdir()} == {"mod", "story"}
    for part in (part for name in story.files for part in name.split("/")):
        assert part.partition(".")[0].lower() not in ("con", "nul", "com1", "aux", "")
        assert len(part) < 120 and not {*part} & {*'<>:"\\|?*'}
    story.assert_compiles()


def test_a_button_that_waits_for_a_fraction(mod):
    menu = mod.message("Which?", "Red", button("Hidden", global_is(mod.setting("Level"), 1.0625)), "Blue")
    mod.lever("lever", f"CALLMETHOD Show $Menu i; {say_value('i')}", Menu=menu)
    assert mod.adapt().play(USE).options == ["Red", "Blue"]
