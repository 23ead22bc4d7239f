"""What moves quests on, apart from the mod's own fragments: stock scripts, bindings and assumed steps."""

import pytest
from adapting import Mod, code, either, say, say_value, stage_is
from plugins import condition, field, u32
from quest_records import (
    COMPLETES,
    FAILS,
    RUNS_ONCE,
    SHUT_DOWN,
    START_UP,
    alias,
    entry,
    fallout4,
    phase,
    says,
    skyrim,
    stage,
)

USE, WORLD = "Use lever", "Change the world"
GET_EVENT_DATA = 576


@pytest.fixture
def mod(tmp_path):
    return Mod(tmp_path)


def stages(*numbers):
    return [stage(number, entry(f"At {number}.")) for number in numbers]


def sets(mod, quest, *numbers):
    for number in numbers:
        mod.lever(f"lever {number}", f"CALLMETHOD SetStage $Errand b {number}", Errand=quest)


def test_the_play_begins_with_the_quests_and_then_the_references(mod):
    def announcing(name, parent):
        return mod.script(name, parent, code("OnInit", say(name)))

    box = mod.thing("box", announcing("Box", "ObjectReference"))
    aliases = [alias(0, "Box", reference=box, scripts=announcing("Held", "ReferenceAlias"))]
    mod.quest(stage(5, entry("One."), flags=START_UP), scripts=announcing("Own", "Quest"), aliases=aliases)
    mod.quest(stage(5, entry("Two."), flags=START_UP), editor_id="Another")
    assert mod.adapt().play().lines == ["Own", "Held", "Journal: One.", "Journal: Two.", "Box"]


def test_a_label_at_stage_0_is_not_the_storys_first_line(mod):
    own = stage(0, entry("START"), flags=START_UP)
    quest = mod.quest(own, name="Cat", objectives=[skyrim.objective(5, "Look")])
    mod.lever("lever", "CALLMETHOD SetObjectiveDisplayed $Errand _ 5 True False", Errand=quest)
    story = mod.adapt()
    assert (story.play().lines, story.play().offers) == ([], [USE])
    assert story.play(USE, "Read the journal").lines == ["Objective: Look", "Cat: START", "Objective: Look"]


@pytest.mark.parametrize(("flags", "again"), [(0, ["Journal: Begun.", "1"]), (RUNS_ONCE, [])])
def test_a_stopped_quest_starts_afresh_unless_it_runs_once(mod, flags, again):
    counts = code("Count", f"IADD n n 1; {say_value('n')}")
    own = stage(0, entry("Begun.", run="Count"), flags=START_UP), stage(90, entry("Over."), flags=SHUT_DOWN)
    quest = mod.quest(*own, flags=flags, fragments=mod.script("QF", "Quest", counts, variables=["n Int 0"]))
    mod.lever("lever", f"{say('Click.')}; CALLMETHOD Start $Errand b", Errand=quest)
    mod.lever("brake", "CALLMETHOD Stop $Errand _", Errand=quest)
    lines = mod.adapt().play(USE, "Use brake", USE).lines
    assert lines == ["Click.", "Journal: Begun.", "1", "Journal: Over.", "Click.", *again]


def test_a_story_event_starts_the_first_quest_that_is_not_running(mod):
    keyword = mod.named("KYWD", "Trouble")
    quests = [mod.quest(stage(0, entry(name), flags=START_UP), editor_id=name, flags=0) for name in ("Rats", "Bats")]
    fields = [condition(GET_EVENT_DATA, "==", 1, 0x314B0000, keyword), *(field("NNAM", u32(own)) for own in quests)]
    mod.named("SMQN", "Node", None, *fields)
    mod.lever("lever", "CALLMETHOD SendStoryEvent $Trouble _ None None None 0 0", Trouble=keyword)
    story = mod.adapt()
    assert story.play(USE, USE).lines == ["Journal: Rats", "Journal: Bats"]
    assert story.report["assumed"] == []


def test_skyrim_s_stock_scripts_set_stages(mod):
    quest = mod.form(b"QUST")
    mod.thing("cave", {"defaultSetStageTrigSCRIPT": mod.values(myQuest=quest, stage=10, prereqStageOPT=-1)})
    on_death = {"defaultSetStageOnDeathRefAlias": {"StageToSet": 20, "preReqStage": 10}}
    mod.quest(*stages(10, 20, 30), aliases=[alias(0, "Boss", reference=mod.actor("Rat"), scripts=on_death)], form=quest)
    mod.thing("crate", {"defaultSetStageRefScript": mod.values(myQuest=quest, stage=30, TriggerType=9)})
    story = mod.adapt()
    assert story.play("Go to cave", "Kill Rat", "Open crate").lines == [f"Journal: At {n}." for n in (10, 20, 30)]
    assert not {"Use crate", "Hit crate"} & {*story.play().offers}
    assert story.report["gaps"] == story.report["assumed"] == []


def test_fallout_s_stock_scripts_keep_between_their_stages(tmp_path):
    mod = Mod(tmp_path, fallout4)
    quest = mod.quest(*stages(10, 20, 30))
    mod.thing(
        "pump", {"DefaultRefOnActivate": mod.values(MyQuest=quest, StageToSet=20, PrereqStage=10, TurnOffStage=30)}
    )
    sets(mod, quest, 10, 30)
    story = mod.adapt()
    assert "Use pump" not in story.play().offers + story.play("Use lever 10", "Use lever 30").offers
    assert story.play("Use lever 10", "Use pump").last == ["Journal: At 20."]


def test_a_mod_s_own_copy_of_a_stock_script_counts(mod):
    own = code("OnTriggerEnter", say("Ours."), "by ObjectReference")
    mod.thing("cave", mod.script("defaultSetStageTrigSCRIPT", "ObjectReference", own))
    assert mod.adapt().play("Go to cave").last == ["Ours."]


def test_bindings_describe_other_stock_scripts(mod):
    bindings = """
        [Mine]
        OnTriggerEnter = { sets_stage = "Stage", quest = "Target", at = "Now", only_if = { Mode = 1 } }
        OnHit = { sets_stage = "Stage", quest = "Target", after = "Done", before = "Late", only_if = { Mode = 2 } }
        OnOpen = { starts_scene = "Show", quest = "Target", only_if = { Mode = 3 } }
    """
    quest = mod.quest(*stages(10, 20, 30, 40), aliases=[alias(0, "Ada", reference=mod.actor("Ada"))])
    words = mod.topic(quest, mod.line("Boo."), subtype="SCEN")
    scene = mod.add(skyrim.scene, "Fright", quest, [phase()], [says(0, words, 0)])
    mod.thing("cave", {"Mine": mod.values(Target=quest, Stage=20, Now=10, Mode=1)})
    mod.thing("gong", {"Mine": mod.values(Target=quest, Stage=30, Done=10, Late=40, Mode=2)})
    mod.thing("crate", {"Mine": mod.values(Target=quest, Show=scene, Mode=3)})
    sets(mod, quest, 10, 40)
    story = mod.adapt(bindings=bindings)

    def offers(*labels):
        return [label for label in story.play(*labels).offers if "lever" not in label]

    assert offers() == ["Open crate"]
    assert offers("Open crate", "Use lever 10") == ["Go to cave", "Hit gong"]
    assert (
        offers("Open crate", "Use lever 10", "Hit gong") == offers("Open crate", "Use lever 10", "Use lever 40") == []
    )
    assert story.play("Open crate", "Use lever 10", "Go to cave").lines == [
        "Ada: Boo.",
        "Journal: At 10.",
        "Journal: At 20.",
    ]


def test_bindings_that_show_something(mod):
    bindings = """
        [Kit]
        Speak = { op = "core:say", args = { speaker = "{1}", text = "{2}" } }
        Scenery = { op = "core:bg", args = { asset = "assets/t/bg/{1}.png" } }
        Rumble = { op = "haptics:rumble", args = { ms = "{1*1000}" }, optional = true }
        Dice = { roll = "int" }
        Quiet = { nothing = true }
        Skipped = { skip = true }
        Vital = { require = true }
        Unheard = { nothing = true }
        [Message.Present]
        message = true
    """
    calls = [
        'Speak _ "Ada" "Hello."',
        'Scenery _ "cave"',
        "Rumble _ 0.5",
        "Quiet _",
        "Skipped _",
        "Vital _",
        "Dice i 7 8",
    ]
    instructions = "; ".join(f"CALLSTATIC Kit {call}" for call in calls)
    mod.lever("lever", f"{instructions}; {say_value('i')}; CALLMETHOD Present $Note i", Note=mod.message("Noted."))
    story = mod.adapt(["BINDINGS_UNUSED"], bindings)
    assert ["unheard" in own.message.lower() for own in story.result.diagnostics] == [True]
    assert set(story.draws(USE, plays=12)) == {"Ada: Hello. 7 Noted.", "Ada: Hello. 8 Noted."}
    assert story.play(USE).directions == [("core:bg", {"asset": "assets/t/bg/cave.png"})]
    assert "optional haptics:rumble ms=500" in story.text
    assert ("Skipped" in story.text, "Quiet" in story.text) == (True, False)
    (gap,) = story.report["gaps"]
    assert "LeverScript" in gap["origin"]
    story.assert_compiles()


def test_bindings_that_stand_for_flags(mod):
    bindings = """
        [Kit]
        Favour = { reads = "favour.{1}", type = "int" }
        SetFavour = { writes = "favour.{1}", type = "int" }
        AddFavour = { adds = "favour.{1}", type = "int" }
        Chapter = { raises = "chapter", type = "int" }
        Mood = { property = "mood", type = "string" }
    """
    favour = f'CALLSTATIC Kit AddFavour _ "ada" 2; CALLSTATIC Kit Favour i "ada"; {say_value("i")}'
    mod.lever("lever", f"{favour}; PROPGET Mood $Tools s; {say_value('s')}", Tools=("Kit", mod.quest()))
    reset = 'CALLSTATIC Kit SetFavour _ "ada" 10; CALLSTATIC Kit Chapter _ 3; CALLSTATIC Kit Chapter _ 2'
    mod.lever("dial", f'{reset}; PROPSET Mood $Tools "glad"', Tools=("Kit", mod.quest(editor_id="Other")))
    play = mod.adapt(bindings=bindings).play(USE, "Use dial", USE)
    assert [line for line in play.lines if line] == ["2", "12", "glad"]
    assert (play.flags["chapter"], play.flags["chapter.done.2"]) == (3, True)


def test_a_plugin_alone_plays_through_by_assumed_steps(mod):
    own = stage(10, entry("Asked.", run="Fragment_0")), stage(20, entry("Found.", flags=COMPLETES))
    objectives = [skyrim.objective(10, "Find the cat")]
    mod.quest(
        *own, stage(30, entry("Lost.", flags=FAILS)), name="Cat", flags=0, objectives=objectives, fragments={"QF": {}}
    )
    story = mod.adapt()
    steps = ["Begin: Cat (assumed)", "Go on with Cat (stage 10) (assumed)", "Find the cat (assumed)"]
    assert [story.play(*steps[:at]).offers for at in range(4)] == [*([step] for step in steps), []]
    assert story.play(*steps).lines == [
        "Journal: Asked.",
        "Objective: Find the cat",
        "Journal: Found.",
        "Quest completed: Cat",
    ]
    failed = story.play(
        *steps[:2], *next(way for label, way in changes(story, *steps[:2]).items() if "Fail" in label)[2:]
    )
    assert (failed.last, failed.offers) == (["Journal: Lost.", "Quest failed: Cat"], [])
    assert ["QF" in cause for cause in story.causes("gaps")] == [True]
    story.assert_compiles()


def changes(story, *labels):
    """The way to each option under "Change the world"."""
    ways = story.reachable(*labels, WORLD)
    headings = [way for label, way in ways.items() if not label.endswith("(assumed)") and "→" not in label]
    return ways | {label: way for own in headings if own[-1] != "Back" for label, way in story.reachable(*own).items()}


def test_a_step_that_a_script_takes_is_not_assumed(mod):
    fragments = mod.script("QF", "Quest", code("Next", "CALLMETHOD SetStage self b 20"))
    mod.quest(stage(10, entry("At 10.", run="Next")), *stages(20), name="Cat", fragments=fragments)
    story = mod.adapt()
    (step,) = story.play().offers
    assert story.play(step).last == ["Journal: At 10.", "Journal: At 20."]
    assert len(story.report["assumed"]) == 1


def test_the_steps_of_a_game_s_own_quest_are_changes_to_the_world(mod):
    mod.quest(*stages(10), name="War", form=0x1234)
    story = mod.adapt()
    assert story.play().offers == []
    (way,) = [way for label, way in changes(story).items() if label.endswith("(assumed)")]
    assert story.play(*way).last == ["Journal: At 10."]


def test_a_master_s_quest_is_a_world_flag_with_the_values_that_are_waited_for(mod):
    lines = [mod.line(f"At {number}.", when=[stage_is(0x1234, number)]) for number in (40, 70)]
    mod.topic(mod.quest(when=[mod.says(mod.actor("Ada"))]), *lines, subtype="HELO")
    mod.files["Skyrim.esm"] = skyrim.plugin(skyrim.quest(0x1234, "MQ101", *stages(40), name="War"), masters=[])
    story = mod.adapt()
    assert story.play(WORLD).options == ["War: stage → 40", "War: stage → 70", "Back"]
    assert story.play(WORLD, "War: stage → 70", "Talk to Ada").last == ["Ada: At 70."]
    assert story.play("Talk to Ada", stage__mq101=40).last == ["Ada: At 40."]


def test_an_alias_s_events_stop_with_its_quest(mod):
    event = code("OnActivate", say("Click."), "by ObjectReference")
    quest = mod.quest(
        aliases=[alias(0, "Box", reference=mod.thing("box"), scripts=mod.script("Held", "ReferenceAlias", event))]
    )
    mod.lever("brake", "CALLMETHOD Stop $Errand _", Errand=quest)
    story = mod.adapt()
    assert story.play("Use box").last == ["Click."]
    assert story.play("Use brake").offers == []


def test_what_is_left_out_is_named(mod):
    mod.quest(scripts=mod.script("Settings", "SKI_ConfigBase", code("OnOptionSelect", say("Chosen."), "option Int")))
    mod.thing("box", {"Absent": {}})
    story = mod.adapt()
    assert story.play().offers == []
    causes = " ".join(story.causes("gaps")).lower()
    assert "skyui" in causes
    assert "absent" in causes


def test_a_long_list_of_events_is_grouped_by_quest(mod):
    script = mod.script("Held", "ReferenceAlias", code("OnActivate", say("Click."), "by ObjectReference"))
    for name in ("Cat", "Dog"):
        aliases = [alias(n, f"Toy{n}", reference=mod.thing(f"{name} toy {n}"), scripts=script) for n in range(13)]
        mod.quest(editor_id=name, name=name, aliases=aliases)
    story = mod.adapt()
    assert story.play("Do something").options == ["Cat…", "Dog…", "Back"]
    assert story.play("Do something", "Dog…").options == [*(f"Use Dog toy {n}" for n in range(13)), "Back"]
    assert story.play("Do something", "Dog…", "Use Dog toy 12").last == ["Click."]


def test_flags_have_the_names_that_a_writer_is_told(mod):
    ada, guild, coin = mod.actor("Ada"), mod.named("FACT", "Guild"), mod.add(skyrim.misc, "Coin", "coin")
    own = stage(10, entry("Won.", flags=COMPLETES))
    quest = mod.quest(own, editor_id="CatHunt", name="Cat", objectives=[skyrim.objective(5, "Look")])
    forms = {"Ada": ada, "Guild": guild, "Coin": coin, "Hunt": quest, "Luck": mod.setting("BadLuck")}
    calls = [
        "SetObjectiveDisplayed $Hunt _ 5 True False",
        "SetStage $Hunt b 10",
        "SetValue $Luck _ 3.0",
        "AddItem $Ada _ $Coin 4 False",
        "SetFactionRank $Ada _ $Guild 2",
        "Disable $Ada _ False",
        "Kill $Ada _ None",
    ]
    mod.lever("lever", "; ".join(f"CALLMETHOD {call}" for call in calls), **forms)
    # A flag is there only if something reads it.
    asks = ["IsObjectiveDisplayed $Hunt b 5", "IsDead $Ada b", "IsDisabled $Ada b"]
    counts = ["GetValueInt $Luck i", "GetItemCount $Ada i $Coin", "GetFactionRank $Ada i $Guild"]
    tests = [*(f"CALLMETHOD {call}" for call in asks), *(f"CALLMETHOD {call}; COMPAREGT b i 1" for call in counts)]
    mod.lever("mirror", "; ".join(either(own, say("Yes."), label=f"at{at}") for at, own in enumerate(tests)), **forms)
    play = mod.adapt().play(USE, "Use mirror")
    assert play.last == ["Yes."] * 6
    expected = {"stage.cathunt": 10, "quest.cat-hunt.completed": True, "objective.cat-hunt.5": "open"}
    expected |= {"global.badluck": 3, "has.ada.coin": 4, "rank.ada.guild": 2, "dead.ada": True, "disabled.ada": True}
    assert {name: play.flags.get(name) for name in expected} == expected
