"""What a mod's Papyrus comes to in the adapted story."""

from functools import reduce

import pytest
from adapting import Mod, Story, code, either, global_is, say, say_value
from plugins import GET_ITEM_COUNT, REFERENCE, Ref, condition
from quest_records import (
    GET_IN_FACTION,
    GET_IS_ALIAS_REF,
    PLAYER,
    alias,
    entry,
    fallout4,
    skyrim,
    stage,
    variable_condition,
)

import pexgraph

USE = "Use lever"
ME = "CALLSTATIC Game GetPlayer who"


@pytest.fixture
def mod(tmp_path):
    return Mod(tmp_path)


def loop(test, body):
    return f"again:; {test}; JUMPF b out; {body}; JUMP again; out:"


def test_each_object_has_its_own_properties_variables_and_state(mod):
    ring = f"IADD rung rung 1; {say_value('$Note')}; " + either(
        "COMPAREGTE b rung 2", 'CALLMETHOD GotoState self _ "Cracked"'
    )
    event = code("OnActivate", ring, "by ObjectReference")
    states = {"Cracked": code("OnActivate", say("Clunk."), "by ObjectReference")}
    mod.script("Bell", "ObjectReference", event, variables=["rung Int 0"], states=states, Note="")
    mod.thing("big bell", {"Bell": {"Note": "Dong."}})
    mod.thing("small bell", {"Bell": {"Note": "Ding."}})
    play = mod.adapt().play(*["Use big bell"] * 3, "Use small bell")
    assert play.lines == ["Dong.", "Dong.", "Clunk.", "Ding."]


def test_calls_go_across_scripts_and_conditions_see_their_variables(mod):
    add = code("Add", "IADD $Total $Total n; RETURN $Total", "n Int", "Int")
    quest = mod.quest(scripts=mod.script("Tally", "Quest", add, Total=1))
    call = "CALLMETHOD Add $Book i 2; " + either("COMPAREGT b i 3", say("Enough."), say("More."))
    mod.lever("lever", call, Book=("Tally", quest))
    when = [mod.says(mod.actor("Ada")), variable_condition(quest, "::Total_var", "==", 5)]
    mod.topic(quest, mod.line("Five!", when=when), subtype="HELO")
    story = mod.adapt()
    assert story.play(USE).offers == [USE]
    assert story.play(USE, USE, "Talk to Ada").lines == ["More.", "Enough.", "Ada: Five!"]


def test_a_function_comes_from_the_parent_script(mod):
    mod.script("Base", "ObjectReference", code("OnActivate", "CALLMETHOD Speak self _"), code("Speak", say("Base.")))
    mod.thing("lever", mod.script("Child", "Base", code("Speak", f"{say('Child.')}; CALLPARENT Speak _")))
    assert mod.adapt().play(USE).last == ["Child.", "Base."]


def test_a_loop_over_a_form_list_reaches_each_member(mod):
    notes = mod.add(skyrim.form_list, "Notes", *(mod.message(words) for words in ("One.", "Two.", "Three.")))
    body = "CALLMETHOD GetAt $Notes x i; CAST note x; CALLMETHOD Show note j; IADD i i 1"
    shows = code("ShowAll", loop("CALLMETHOD GetSize $Notes j; COMPARELT b i j", body), variables="note Message")
    mod.lever("lever", "CALLMETHOD ShowAll self _", shows, Notes=notes)
    assert mod.adapt().play(USE).last == ["One.", "Two.", "Three."]


def test_a_sum_too_long_for_a_line_is_kept_in_parts(mod):
    total = "ASSIGN i n; " + "IMUL i i 3; IMOD i i 1009; IADD i i n; " * 40 + "IADD n n 1"
    verdict = either("COMPAREGT b i 500", say("High."), say("Low."))
    mod.thing(
        "lever",
        mod.script(
            "Sums",
            "ObjectReference",
            code("OnActivate", f"{total}; {verdict}", "by ObjectReference"),
            variables=["n Int 1"],
        ),
    )
    totals = [reduce(lambda i, _, n=n: i * 3 % 1009 + n, range(40), n) for n in range(1, 7)]
    expected = ["High." if total > 500 else "Low." for total in totals]
    assert len(set(expected)) == 2
    assert mod.adapt().play(*[USE] * 6).lines == expected


def test_a_long_computation_is_a_gap_that_names_its_function(mod):
    busy = code("Ponder", "IADD n n 1; " * 3000 + "RETURN n", returns="Int")
    answer = "CALLMETHOD Ponder self i; " + either("COMPAREGT b i 3", say("Many."), say("Few."))
    mod.lever("lever", answer, busy, variables=["n Int 0"])
    story = mod.adapt()
    assert story.causes("gaps") == [
        "LeverScript.Ponder computes too much to tell, so the game decides what it comes to"
    ]
    assert story.play(USE).last == ["Few."]


def test_a_function_keeps_its_argument_when_a_stage_calls_it_again(mod):
    quest, luck = mod.form(b"QUST"), mod.setting("Luck", 1)
    tell = code("Tell", f"CALLMETHOD SetStage self b 10; {say_value('n')}", "n Int")
    ask = "CALLMETHOD Mod $Luck f 1.0; CALLMETHOD GetValueInt $Luck i; CALLMETHOD Tell $Book _ i"
    named = {"Luck": luck, "Book": ("Teller", quest)}
    fragments = mod.script("QF", "Quest", code("Again", ask), **named)
    mod.quest(
        stage(10, entry(run="Again")), form=quest, scripts=mod.script("Teller", "Quest", tell), fragments=fragments
    )
    mod.lever("lever", ask, **named)
    assert mod.adapt().play(USE).lines == ["3", "2"]


def test_an_array_is_read_at_a_position_that_changes_in_play(mod):
    turn = f"ARRAYGETELEMENT s $Words at; {say_value('s')}; IADD at at 1; ARRAYLENGTH i $Words; IMOD at at i"
    mod.lever("lever", turn, variables=["at Int 0"], Words=["Tinker.", "Tailor.", "Spy."])
    assert mod.adapt().play(*[USE] * 4).lines == ["Tinker.", "Tailor.", "Spy.", "Tinker."]


def test_a_roll_has_its_odds(mod):
    mod.lever("lever", either("CALLSTATIC Utility RandomInt i 1 4; COMPAREEQ b i 1", say("Won."), say("Lost.")))
    mod.lever("coin", either("CALLSTATIC Utility RandomFloat f 0.0 1.0; COMPARELT b f 0.8", say("Up."), say("Down.")))
    mod.lever("die", f"CALLSTATIC Utility RandomInt i 1 3; {say_value('i')}")
    story = mod.adapt()
    assert 14 <= story.draws(USE, plays=100).count("Won.") <= 36
    assert 70 <= story.draws("Use coin", plays=100).count("Up.") <= 90
    assert set(story.draws("Use die")) == {"1", "2", "3"}
    story.assert_compiles()


def test_fractions_add_up(mod):
    level = mod.setting("Level", 0.5, "f")
    fill = "CALLMETHOD GetValue $Level f; FADD f f 0.25; CALLMETHOD SetValue $Level _ f; COMPAREGT b f 1.2"
    mod.lever("lever", either(fill, say("Full."), say("Drip.")), Level=level)
    halve = "FMULTIPLY left left 0.5; COMPARELT b left 0.3"
    mod.lever("cake", either(halve, say("Crumbs."), say("Cake.")), variables=["left Float 1.5"])
    story = mod.adapt()
    assert story.play(USE, USE, USE).lines == ["Drip.", "Drip.", "Full."]
    assert story.play(*["Use cake"] * 3).lines == ["Cake.", "Cake.", "Crumbs."]
    story.assert_compiles()


@pytest.mark.parametrize(
    ("division", "shown"),
    [
        ("IDIVIDE i uses unset", "0"),
        ("IMOD i uses unset", "0"),
        ("CAST f uses; FDIVIDE f f 0.0; CAST i f", "0"),
        ("CAST f uses; FDIVIDE f f 0.0001220703125; CAST i f; ISUBTRACT i i 8190", "2"),
    ],
)
def test_dividing_by_nothing_or_by_less_than_a_thousandth(mod, division, shown):
    mod.lever("lever", f"IADD uses uses 1; {division}; {say_value('i')}", variables=["uses Int 0", "unset Int 0"])
    assert mod.adapt().play(USE).lines == [shown]


def test_an_alias_is_whoever_was_forced_into_it(mod):
    ada, bo = mod.actor("Ada"), mod.actor("Bo")
    quest = mod.quest(aliases=[alias(0, "Champion", flags=2)])
    mod.topic(quest, mod.line("I am <Alias=Champion>.", when=[condition(GET_IS_ALIAS_REF, "==", 1, 0)]), subtype="HELO")
    for name, who in (("red flag", ada), ("blue flag", bo)):
        mod.lever(name, "CALLMETHOD ForceRefTo $Champion _ $Who", Champion=Ref(quest, 0), Who=who)
    story = mod.adapt()
    assert story.play().offers == ["Use red flag", "Use blue flag"]
    play = story.play("Use red flag", "Talk to Ada", "Use blue flag", "Talk to Bo")
    assert play.lines == ["Ada: I am Ada.", "Bo: I am Bo."]
    assert "Talk to Ada" not in play.offers
    story.assert_compiles()


def test_a_variable_holds_one_of_a_few_objects(mod):
    turn = "CALLMETHOD Show shown i; ASSIGN shown $Later"
    start = code("OnInit", "ASSIGN shown $First")
    notes = {"First": mod.message("First."), "Later": mod.message("Later.")}
    mod.lever("lever", turn, start, variables=["shown Message None"], **notes)
    assert mod.adapt().play(USE, USE).lines == ["First.", "Later."]


def test_scripts_and_conditions_share_items_and_factions(mod):
    key, guild, ada = mod.add(skyrim.misc, "Key", "key"), mod.named("FACT", "Guild"), mod.actor("Ada")
    mod.lever("chest", f"{ME}; CALLMETHOD AddItem who _ $Key 2 False", Key=key)
    mod.lever("well", f"{ME}; CALLMETHOD RemoveItem who _ $Key 5 False None", Key=key)
    mod.lever("ledger", "CALLMETHOD AddToFaction $Ada _ $Guild", Ada=ada, Guild=guild)
    has_keys = condition(GET_ITEM_COUNT, ">=", 2, key, run_on=REFERENCE, reference=PLAYER)
    lines = ("Keys!", [has_keys]), ("Joined!", [condition(GET_IN_FACTION, "==", 1, guild)]), ("Nothing.", [])
    mod.topic(mod.quest(when=[mod.says(ada)]), *(mod.line(words, when=when) for words, when in lines), subtype="HELO")
    steps = [label for use in ("chest", "well", "ledger", "chest") for label in (f"Use {use}", "Talk to Ada")]
    play = mod.adapt().play(*steps)
    assert play.lines == ["Ada: Keys!", "Ada: Nothing.", "Ada: Joined!", "Ada: Keys!"]
    assert play.flags["has.key"] == 2


def test_perks_spells_and_actor_values_are_remembered(mod):
    perk, spell = mod.named("PERK", "Luck", "Luck"), mod.named("SPEL", "Spark", "Spark")
    grant = 'CALLMETHOD AddPerk who _ $Luck; CALLMETHOD AddSpell who b $Spark True; CALLMETHOD ModAV who _ "Mood" 2.0'
    mod.lever("shrine", f"{ME}; {grant}", Luck=perk, Spark=spell)
    tests = {
        "perk": "CALLMETHOD HasPerk who b $Luck",
        "spell": "CALLMETHOD HasSpell who b $Spark",
        "mood": 'CALLMETHOD GetActorValue who f "Mood"; COMPAREGT b f 1.0',
    }
    asks = "; ".join(either(test, say(name), label=name) for name, test in tests.items())
    mod.lever("mirror", f"{ME}; {say('Look.')}; {asks}", Luck=perk, Spark=spell)
    assert mod.adapt().play("Use mirror", "Use shrine", "Use mirror").lines == ["Look.", "Look.", *tests]


def test_killing_activating_and_giving_send_their_events(mod):
    ada = mod.actor("Ada", mod.script("Victim", "Actor", code("OnDeath", say("Argh."), "by Actor")))
    found = code("OnContainerChanged", say("Shiny."), "to ObjectReference, source ObjectReference")
    gem = mod.add(skyrim.misc, "Gem", "gem", scripts=mod.script("Gem", "ObjectReference", found))
    door = mod.lever("door", say("Creak."))
    deeds = "CALLMETHOD Kill $Ada _ None; CALLMETHOD Activate $Door b who False; CALLMETHOD AddItem who _ $Gem 1 False"
    mod.lever("lever", f"{ME}; {deeds}", Ada=ada, Door=door, Gem=gem)
    story = mod.adapt()
    assert {*story.play().offers} == {"Kill Ada", "Take gem", "Use door", USE}
    assert story.play(USE, USE).lines == ["Argh.", "Creak.", "Shiny.", "Creak.", "Shiny."]
    assert "Kill Ada" not in story.play("Kill Ada").offers


def test_an_event_is_offered_only_while_it_would_change_something(mod):
    mod.lever("lever", either("NOT b used", f"ASSIGN used True; {say('Click.')}"), variables=["used Bool False"])
    mod.lever("dud", 'CALLSTATIC Debug Trace _ "unheard" 0; IADD unread unread 1', variables=["unread Int 0"])
    story = mod.adapt()
    assert story.play().offers == [USE]
    assert story.play(USE).offers == []
    assert "unheard" not in story.text
    assert "unread" not in story.text


def test_many_events_move_under_do_something(mod):
    for number in range(9):
        mod.lever(f"lever {number}", say(f"Click {number}."))
    story = mod.adapt()
    assert story.play().offers == ["Do something"]
    assert story.play("Do something").options == [*(f"Use lever {number}" for number in range(9)), "Back"]
    assert story.play("Do something", "Use lever 8").last == ["Click 8."]


def test_an_effect_on_the_game_is_a_comment(mod):
    mod.lever("lever", f'CALLMETHOD PlayAnimation self b "Pull"; {say("Click.")}')
    story = mod.adapt()
    (comment,) = [line for line in story.text.splitlines() if "PlayAnimation" in line]
    assert comment.lstrip().startswith("#")
    assert (story.play(USE).last, story.report["gaps"]) == (["Click."], [])


def test_a_question_to_the_game_is_a_flag_that_the_reader_can_change(mod):
    mod.lever("lever", either(f"{ME}; CALLMETHOD GetLevel who i; COMPAREGTE b i 30", say("Strong."), say("Weak.")))
    story = mod.adapt()
    (change,) = story.play("Change the world").options[:-1]
    assert change.endswith("30")
    assert story.play(USE, "Change the world", change, USE).lines == ["Weak.", "Strong."]
    assert [row["flag"].partition(".")[0] for row in story.report["world"]] == ["game"]


def test_only_waits_that_are_felt_stay_and_none_is_long(mod):
    waits = "; ".join(f"CALLSTATIC Utility Wait _ {seconds}; {say('Tick.')}" for seconds in (0.1, 0.5, 600.0))
    mod.lever("lever", waits)
    assert mod.adapt().play(USE).waits == [500, 5000]


@pytest.mark.parametrize(("function", "repeats"), [("RegisterForSingleUpdate", False), ("RegisterForUpdate", True)])
def test_a_timer_is_an_option_while_it_runs(mod, function, repeats):
    clock = mod.lever("clock", f"CALLMETHOD {function} self _ 5.0", code("OnUpdate", say("Cuckoo.")))
    mod.lever("hammer", "CALLMETHOD UnregisterForUpdate $Clock _", Clock=clock)
    story, wait = mod.adapt(), "Wait a moment: clock"
    assert wait not in story.play().offers
    play = story.play("Use clock", wait)
    assert (play.lines, wait in play.offers) == (["Cuckoo."], repeats)
    assert wait not in story.play("Use clock", "Use hammer").offers


def test_fallout_s_timers_are_told_apart(tmp_path):
    mod = Mod(tmp_path, fallout4)
    rings = code("OnTimer", either("COMPAREEQ b id 1", say("Eggs."), say("Toast.")), "id Int")
    mod.lever("clock", "CALLMETHOD StartTimer self _ 5.0 1; CALLMETHOD StartTimer self _ 9.0 2", rings)
    story = mod.adapt()
    waits = [label for label in story.play("Use clock").offers if label.startswith("Wait")]
    assert sorted(story.play("Use clock", *waits).lines) == ["Eggs.", "Toast."]


def test_a_loop_that_waits_for_the_game_goes_round_once(mod):
    polls = loop("CALLMETHOD Is3DLoaded self b; NOT b b", f"{say('Waiting.')}; CALLSTATIC Utility Wait _ 1.0")
    mod.lever("lever", f"{polls}; {say('Ready.')}")
    assert mod.adapt().play(USE).last in (["Waiting.", "Ready."], ["Ready."])


@pytest.mark.parametrize(
    "instructions",
    [
        loop("ASSIGN b True", "NOOP"),
        loop("ASSIGN b True", say("Again.")),
        loop("ASSIGN b True", f"CALLSTATIC Utility Wait _ 1.0; {say('Again.')}"),
        loop("COMPAREGTE b turns 0", "IADD turns turns 2; IMOD turns turns 7"),
        loop("CALLSTATIC Utility RandomInt i 1 6; COMPARELT b i 7", "IADD turns turns 1"),
        "CALLMETHOD OnActivate self _ akActionRef",
    ],
    ids=["empty", "talking", "waiting", "counting", "rolling", "calling"],
)
def test_an_endless_loop_comes_back_to_the_hub(mod, instructions):
    mod.lever("lever", f"{say('Start.')}; {instructions}", variables=["turns Int 0"])
    play = mod.adapt().play(USE, USE)
    assert (play.last[0], play.offers) == ("Start.", [USE])


def test_a_loop_whose_count_is_known_only_in_play_runs_that_often(mod):
    knocks = loop("COMPARELT b i pulls", f"{say('Knock.')}; IADD i i 1")
    mod.lever("lever", f"IADD pulls pulls 1; ASSIGN i 0; {knocks}", variables=["pulls Int 0"])
    assert mod.adapt().play(USE, USE, USE).last == ["Knock."] * 3


def test_a_menu_that_calls_itself_last_goes_round(mod):
    menu = mod.message("More?", "Yes", "No")
    again = f"{say('Gulp.')}; CALLMETHOD Ask self _"
    ask = code("Ask", either("CALLMETHOD Show $Menu i; COMPAREEQ b i 0", again))
    mod.lever("lever", f"CALLMETHOD Ask self _; {say('Done.')}", ask, Menu=menu)
    story = mod.adapt()
    assert story.play(USE, *["Yes"] * 150, "No").lines == [*["Gulp."] * 150, "Done."]
    assert story.report["gaps"] == []


def test_other_recursion_is_a_gap(mod):
    menu = mod.message("Deeper?", "Yes", "No")
    ask = code("Ask", either("CALLMETHOD Show $Menu i; COMPAREEQ b i 0", f"CALLMETHOD Ask self _; {say('Up.')}"))
    mod.lever("lever", "CALLMETHOD Ask self _", ask, Menu=menu)
    story = mod.adapt()
    (gap,) = story.report["gaps"]
    assert "# TODO" in story.line_at(gap["story"])
    assert "LeverScript" in gap["origin"]
    assert story.play(USE, "No").offers == [USE]
    story.assert_compiles()


def test_recursion_with_known_arguments_is_worked_out(mod):
    step = f"ISUBTRACT i n 1; CALLMETHOD Count self _ i; {say_value('n')}"
    mod.lever("lever", "CALLMETHOD Count self _ 3", code("Count", either("COMPAREGT b n 0", step), "n Int"))
    assert mod.adapt().play(USE).last == ["1", "2", "3"]


def test_a_global_that_nothing_changes_is_a_setting(mod):
    mod.topic(mod.quest(), mod.line("On.", when=[mod.says(mod.actor("Ada")), global_is(mod.setting("Mode"), 3)]))
    story = mod.adapt()
    assert story.play().offers == []
    assert story.play("Change the world", "Mode → 3").offers == ["Talk to Ada"]


def relay(mod, length):
    """Each use hands the key on by one variable, and says whether the last has it."""
    handing = "".join(f"ASSIGN v{at + 1} v{at}; " for at in reversed(range(length)))
    test = either(f"COMPAREEQ b v{length} $Key", say("Key."), say("None."))
    variables = [f"v{at} ObjectReference None" for at in range(length + 1)]
    mod.lever("lever", f"{test}; {handing}ASSIGN v0 $Key", variables=variables, Key=mod.thing("key"))
    return mod


@pytest.mark.parametrize("length", [2, 6])
def test_an_object_is_followed_from_variable_to_variable(mod, length):
    story = relay(mod, length).adapt()
    assert story.play(*[USE] * (length + 2)).lines == ["None."] * (length + 1) + ["Key."]
    assert story.causes("gaps") == []


def test_an_object_that_is_handed_on_too_often_is_a_gap(mod, monkeypatch):
    monkeypatch.setattr("pexgraph.middle.adapt.pipeline._MAX_ROUNDS", 3)
    result = pexgraph.adapt(relay(mod, 6).write(), mod.root / "story", pexgraph.Options(namespace="t"))
    (cause,) = Story(mod.root / "story", result, "t").causes("gaps")
    assert "followed for only 3 steps" in cause


@pytest.mark.parametrize(
    ("sum_", "test"),
    [
        ("FMULTIPLY f 50000.0 50000.0", "COMPAREGT b f 0.0"),
        ("FADD f 0.1 0.2", "COMPAREEQ b f 0.3"),
        ("FADD f 1.0 0.00005", "COMPARELTE b f 1.0"),
        ("FADD f 16777216.0 1.0", "COMPAREEQ b f 16777216.0"),
        ("FDIVIDE f 1.0 0.0", "COMPAREEQ b f 0.0"),
        ("IMULTIPLY i 50000 50000", "COMPARELT b i 0"),
    ],
)
def test_constants_are_computed_as_the_game_does(mod, sum_, test):
    mod.lever("lever", f"{sum_}; " + either(test, say("Yes."), say("No.")))
    assert mod.adapt().play(USE).lines == ["Yes."]
