"""Conversations and scenes, as a reader of the adapted story has them."""

from types import SimpleNamespace

import pytest
from adapting import Mod, code, global_is, say, stage_is
from archives import bsa
from plugins import GET_RANDOM_PERCENT, condition, field
from quest_records import (
    BEGINS_WITH_QUEST,
    BLOCKING,
    CONTINUES,
    ENDS_SCENE,
    EXCLUSIVE,
    GET_IN_FACTION,
    GET_IS_ID,
    GET_IS_VOICE_TYPE,
    GOODBYE,
    HAS_PLAYER_DIALOGUE,
    IS_GROUP,
    OR,
    RANDOM,
    RANDOM_END,
    REPEATS,
    SAY_ONCE,
    STOPS_QUEST,
    TOP_LEVEL,
    WALK_AWAY,
    alias,
    entry,
    fallout4,
    phase,
    player_dialogue,
    runs_packages,
    says,
    skyrim,
    stage,
    starts_scene,
    timer,
)

TALK = "Talk to Ada"
RANDOM_MEMBERS = 0x200


def with_ada(root, game, *stages):
    """All the quest's lines are hers, as is its alias 0."""
    mod = Mod(root, game)
    ada = mod.actor("Ada")
    quest = mod.quest(*stages, when=[mod.says(ada)], aliases=[alias(0, "Ada", reference=ada)])
    return mod, quest


@pytest.fixture
def mod(tmp_path):
    return Mod(tmp_path)


@pytest.fixture
def ada(tmp_path):
    mod, quest = with_ada(tmp_path, skyrim)
    return SimpleNamespace(mod=mod, quest=quest)


def test_a_run_of_random_lines_is_drawn_from_up_to_its_end(ada):
    mod, never = ada.mod, global_is(ada.mod.setting("Never"), 1)
    lines = [mod.line("One.", flags=RANDOM), mod.line("Barred.", flags=RANDOM, when=[never])]
    lines += [mod.line("Two.", flags=RANDOM | RANDOM_END), mod.line("Beyond.", flags=RANDOM)]
    mod.branch(ada.quest, "News?", *lines)
    assert set(mod.adapt().draws(TALK, "News?")) == {"Ada: One.", "Ada: Two."}


def test_random_lines_that_are_said_once_run_out(ada):
    mod = ada.mod
    lines = [mod.line(words, flags=RANDOM | SAY_ONCE) for words in ("One.", "Two.")]
    mod.branch(ada.quest, "News?", *lines, mod.line("None."))
    story = mod.adapt()
    plays = {tuple(story.play(TALK, "News?", "News?", "News?", seed=seed).lines) for seed in range(12)}
    assert plays == {("Ada: One.", "Ada: Two.", "Ada: None."), ("Ada: Two.", "Ada: One.", "Ada: None.")}


def test_a_line_with_a_chance_has_that_chance(ada):
    mod = ada.mod
    mod.branch(ada.quest, "News?", mod.line("Rare.", when=[condition(GET_RANDOM_PERCENT, "<", 20)]), mod.line("Usual."))
    draws = mod.adapt().draws(TALK, "News?", plays=100)
    assert set(draws) == {"Ada: Rare.", "Ada: Usual."}
    assert 10 <= draws.count("Ada: Rare.") <= 30


def test_the_menu_goes_by_priority_and_has_the_answering_line_s_prompt(ada):
    mod = ada.mod
    mod.branch(ada.quest, "Low", mod.line("A."), priority=10)
    mod.branch(ada.quest, "High", mod.line("B.", prompt="At first", flags=SAY_ONCE), mod.line("C."), priority=90)
    story = mod.adapt()
    assert story.play(TALK).options == ["At first", "Low", "Goodbye"]
    assert story.play(TALK, "At first").options == ["High", "Low", "Goodbye"]


def test_a_blocking_branch_of_the_highest_quest_replaces_the_greeting_and_the_menu(ada):
    mod = ada.mod
    urgent = mod.quest(editor_id="Urgent", priority=90, when=[mod.says(*mod.bases)])
    mod.topic(ada.quest, mod.line("Hello."), subtype="HELO")
    mod.branch(ada.quest, "News?", mod.line("None."))
    mod.branch(ada.quest, None, mod.line("Second.", flags=SAY_ONCE), flags=BLOCKING)
    mod.branch(urgent, None, mod.line("First.", flags=SAY_ONCE), flags=BLOCKING)
    story = mod.adapt()
    first = story.play(TALK)
    assert (first.last, first.offers) == (["Ada: First."], [TALK])
    second = story.play(TALK, TALK)
    assert (second.last, second.options) == (["Ada: Second."], ["News?", "Goodbye"])
    assert story.play(TALK, TALK, "Goodbye", TALK).last == ["Ada: Hello."]


def test_an_exclusive_branch_holds_the_talk_until_a_line_of_another(ada):
    mod, quest = ada.mod, ada.quest
    free = mod.topic(quest, mod.line("Good."), prompt="Pay")
    held = mod.form()
    stall = mod.topic(quest, mod.line("I'll wait.", flags=GOODBYE), prompt="Later", branch=held)
    mod.branch(quest, "My debt?", mod.line("Pay up.", leads_to=[stall, free]), flags=TOP_LEVEL | EXCLUSIVE, form=held)
    mod.branch(quest, "News?", mod.line("None."))
    story = mod.adapt()
    again = story.play(TALK, "My debt?", "Later", TALK)
    assert (again.last, again.options) == (["Ada: Pay up."], ["Later", "Pay"])
    after = story.play(TALK, "My debt?", "Later", TALK, "Pay", "Goodbye", TALK)
    assert (after.last, after.options) == ([], ["My debt?", "News?", "Goodbye"])


def test_leaving_a_line_speaks_its_walk_away_topic(ada):
    mod, quest = ada.mod, ada.quest
    rude, yes = mod.topic(quest, mod.line("Rude!")), mod.topic(quest, mod.line("Thanks."), prompt="Yes")
    mod.branch(quest, "Hm?", mod.line("Help me?", leads_to=[yes], walk_away=rude, flags=WALK_AWAY))
    story = mod.adapt()
    assert story.play(TALK, "Hm?").options == ["Yes", "(Leave)"]
    left = story.play(TALK, "Hm?", "(Leave)")
    assert (left.last, left.offers) == (["Ada: Rude!"], [TALK])


def test_links_in_a_circle_can_be_left(ada):
    mod, quest, why = ada.mod, ada.quest, ada.mod.form()
    mod.topic(quest, mod.line("Because.", leads_to=[why]), prompt="Why?", form=why)
    mod.branch(quest, "Hm?", mod.line("No.", leads_to=[why]))
    play = mod.adapt().play(TALK, "Hm?", "Why?", "Why?", "(Leave)")
    assert (play.lines, play.offers) == (["Ada: No.", "Ada: Because.", "Ada: Because."], [TALK])


def test_invisible_continues_in_a_circle_end(ada):
    mod, quest, more = ada.mod, ada.quest, ada.mod.form()
    mod.topic(quest, mod.line("And.", leads_to=[more], flags=CONTINUES), form=more)
    mod.branch(quest, "Hm?", mod.line("So.", leads_to=[more], flags=CONTINUES))
    assert mod.adapt().play(TALK, "Hm?").last[:2] == ["Ada: So.", "Ada: And."]


def test_an_invisible_continue_takes_its_first_open_link_and_closed_links_go_back(ada):
    mod, quest = ada.mod, ada.quest
    once, rest = mod.topic(quest, mod.line("Once.", flags=SAY_ONCE)), mod.topic(quest, mod.line("Ever after."))
    mod.branch(quest, "Go on", mod.line("Well.", leads_to=[once, rest], flags=CONTINUES))
    mod.branch(quest, "Ask", mod.line("Yes?", leads_to=[mod.topic(quest, mod.line("So.", flags=SAY_ONCE), prompt="Q")]))
    story = mod.adapt()
    assert story.play(TALK, "Go on", "Go on").lines == ["Ada: Well.", "Ada: Once.", "Ada: Well.", "Ada: Ever after."]
    assert story.play(TALK, "Ask", "Q", "Ask").options == ["Go on", "Ask", "Goodbye"]


def test_a_shared_line_has_the_other_s_words_or_is_a_gap(ada):
    mod, stock = ada.mod, ada.mod.form()
    mod.topic(ada.quest, mod.line("Of course.", "At once.", form=stock), subtype="IDAT")
    mod.branch(ada.quest, "Ours", mod.line(shared=stock))
    mod.branch(ada.quest, "Theirs", mod.line(shared=0x1234))
    story = mod.adapt()
    assert story.play(TALK).options == ["Ours", "Theirs", "Goodbye"]
    assert story.play(TALK, "Ours").last == ["Ada: Of course.", "Ada: At once."]
    (gap,) = story.report["gaps"]
    assert "001234" in gap["cause"]


def test_lines_are_tried_in_the_order_that_they_name(ada):
    mod = ada.mod
    first, second, third = mod.form(), mod.form(), mod.form()
    lines = ("Third.", third, second), ("Second.", second, first), ("First.", first, 0)
    mod.branch(ada.quest, "Next", *(mod.line(w, form=own, previous=p, flags=SAY_ONCE) for w, own, p in lines))
    assert mod.adapt().play(TALK, *["Next"] * 3).lines == ["Ada: First.", "Ada: Second.", "Ada: Third."]


def test_fragments_run_around_the_responses(ada):
    mod = ada.mod
    fragments = [code(name, say(name), "akSpeakerRef ObjectReference") for name in ("Before", "After")]
    line = mod.line("A.", "B.", fragments=mod.script("TIF", "TopicInfo", *fragments), begin="Before", end="After")
    mod.branch(ada.quest, "Hm?", line)
    assert mod.adapt().play(TALK, "Hm?").last == ["Before", "Ada: A.", "Ada: B.", "After"]


def test_remarks_and_loose_topics_are_under_listen(ada):
    mod = ada.mod
    mod.topic(ada.quest, mod.line("Have at you!"), subtype="TAUT")
    mod.topic(ada.quest, mod.line("A secret."), prompt="Whisper")
    mod.topic(ada.quest, mod.line("Farewell."), subtype="GBYE")
    story = mod.adapt()
    assert story.play(TALK).options == ["(Listen)", "Goodbye"]
    heard = [story.play(TALK, "(Listen)", label).last for label in story.play(TALK, "(Listen)").options[:2]]
    assert heard == [["Ada: Have at you!"], ["Ada: A secret."]]
    assert story.play(TALK, "Goodbye").last == ["Ada: Farewell."]
    assert len(story.report["assumed"]) == 1


def test_speakers_by_voice_by_faction_and_by_nothing(mod):
    gruff, guild, quest = mod.named("VTYP", "Gruff"), mod.named("FACT", "Guild"), mod.quest()
    mod.actor("Ada", voice=gruff)
    mod.actor("Bo", factions=[guild])
    mod.branch(quest, "Voice", mod.line("Grr.", when=[condition(GET_IS_VOICE_TYPE, "==", 1, gruff)]))
    mod.branch(quest, "Guild", mod.line("Dues.", when=[condition(GET_IN_FACTION, "==", 1, guild)]))
    mod.branch(quest, "Weather", mod.line("Wet."))
    story = mod.adapt()
    assert {who: story.play(who).options[:-1] for who in story.play().offers} == {
        "Talk to Ada": ["Voice", "Weather"],
        "Talk to Bo": ["Guild", "Weather"],
        "Talk to someone": ["Weather"],
    }
    assert story.play("Talk to Bo", "Weather").last == ["Bo: Wet."]


def test_each_speaker_of_a_shared_topic_tries_its_lines_in_order(mod):
    ada, bo, cy = (mod.bases[mod.actor(name)] for name in ("Ada", "Bo", "Cy"))
    lines = {
        "Not Bo.": [condition(GET_IS_ID, "==", 0, bo)],
        "Cy.": [condition(GET_IS_ID, "==", 1, cy)],
        "Anyone.": [],
        "Ada or Bo.": [condition(GET_IS_ID, "==", 1, ada, flags=OR), condition(GET_IS_ID, "==", 1, bo)],
    }
    mod.branch(mod.quest(), "Hm?", *(mod.line(words, when=when, flags=SAY_ONCE) for words, when in lines.items()))
    story = mod.adapt()
    assert story.play(TALK, *["Hm?"] * 3).lines == ["Ada: Not Bo.", "Ada: Anyone.", "Ada: Ada or Bo."]
    assert story.play("Talk to Bo", *["Hm?"] * 2).lines == ["Bo: Anyone.", "Bo: Ada or Bo."]
    assert story.play("Talk to Cy", *["Hm?"] * 3).lines == ["Cy: Not Bo.", "Cy: Cy.", "Cy: Anyone."]


@pytest.mark.parametrize(("speakers", "is_said_again"), [(4, True), (5, False)])
def test_a_line_is_said_once_by_each_of_a_few_speakers(mod, speakers, is_said_again):
    guild, quest = mod.named("FACT", "Guild"), mod.quest()
    for name in ["Ada", "Bo", "Cy", "Di", "Ed"][:speakers]:
        mod.actor(name, factions=[guild])
    when = [condition(GET_IN_FACTION, "==", 1, guild)]
    mod.branch(quest, "Hm?", mod.line("New.", when=when, flags=SAY_ONCE), mod.line("Old.", when=when))
    play = mod.adapt().play(TALK, "Hm?", "Hm?", "Goodbye", "Talk to Bo", "Hm?")
    assert play.lines == ["Ada: New.", "Ada: Old.", "Bo: New." if is_said_again else "Bo: Old."]


def test_two_speakers_of_one_name_are_told_apart(mod):
    quest = mod.quest()
    for words in ("North.", "South."):
        mod.topic(quest, mod.line(words, when=[mod.says(mod.actor("Guard"))]), subtype="HELO")
    story = mod.adapt()
    assert [story.play(label).last for label in story.play().offers] == [["Guard: North."], ["Guard: South."]]


def test_the_dead_and_the_absent_do_not_talk(mod):
    ada, bo, quest = mod.actor("Ada"), mod.actor("Bo"), mod.quest()
    anyone = [condition(GET_IS_ID, "==", 1, mod.bases[ada], flags=OR), mod.says(bo)]
    mod.topic(quest, mod.line("Hello.", when=anyone), subtype="HELO")
    mod.lever("trap", "CALLMETHOD Kill $Ada _ None; CALLMETHOD Disable $Bo _ False", Ada=ada, Bo=bo)
    story = mod.adapt()
    assert story.play().offers == [TALK, "Talk to Bo", "Use trap"]
    assert not {TALK, "Talk to Bo"} & {*story.play("Use trap").offers}


def test_each_of_a_hundred_speakers_can_be_reached(mod):
    quest, names = mod.quest(), [f"Guest {number:03}" for number in range(100)]
    mod.topic(quest, *(mod.line(f"I am {name}.", when=[mod.says(mod.actor(name))]) for name in names), subtype="HELO")
    story = mod.adapt()
    assert story.play().offers == ["Talk to someone"]
    assert story.play("Talk to someone", "Back").offers == ["Talk to someone"]
    ways = story.reachable("Talk to someone")
    assert ways.keys() == {"Back", *(f"Talk to {name}" for name in names)}
    for name in names[::33]:
        assert story.play(*ways[f"Talk to {name}"]).last == [f"{name}: I am {name}."]


def test_more_topics_than_a_choice_can_have(ada):
    mod = ada.mod
    for number in range(70):
        mod.branch(ada.quest, f"Ask {number}", mod.line(f"Answer {number}."))
    story = mod.adapt()
    ways = story.reachable(TALK)
    assert ways.keys() >= {"Goodbye", *(f"Ask {number}" for number in range(70))}
    assert story.play(*ways["Ask 69"]).last == ["Ada: Answer 69."]
    assert story.play(*ways["Goodbye"]).offers == [TALK]
    story.assert_compiles()


@pytest.mark.parametrize("is_archived", [False, True])
def test_a_response_has_the_file_of_its_speaker_s_voice(mod, is_archived):
    ada, line = mod.actor("Ada", voice=mod.named("VTYP", "FemaleSultry")), mod.form()
    mod.topic(mod.quest(), mod.line("One.", "Two.", "Three.", form=line, when=[mod.says(ada)]), subtype="HELO")
    stem = f"errand__{line & 0xFFFFFF:08x}"
    names = f"FemaleChild/{stem}_1.fuz", f"FemaleSultry/{stem}_1.fuz", f"FemaleSultry/{stem}_3.fuz"
    files = {f"Sound/Voice/Mod.esp/{name}": b"sound" for name in names}
    mod.files |= {"Mod.bsa": bsa(files)} if is_archived else files
    voices = mod.adapt().play(TALK).voices
    assert voices == [f"assets/t/voice/femalesultry/{stem}_1.fuz", None, f"assets/t/voice/femalesultry/{stem}_3.fuz"]


def scene_line(mod, quest, *responses, **named):
    return mod.topic(quest, mod.line(*responses, **named), subtype="SCEN")


def scene_of(mod, quest, *lines, editor_id="Chat", **named):
    actions = [says(0, scene_line(mod, quest, words), at) for at, words in enumerate(lines)]
    return mod.add(mod.game.scene, editor_id, quest, [phase() for _ in lines], actions, **named)


def test_a_started_scene_waits_for_the_hub_and_its_conditions(ada):
    mod, ready = ada.mod, ada.mod.setting("Ready")
    scene = scene_of(mod, ada.quest, "At last.", when=[global_is(ready, 1)])
    mod.lever("bell", f"CALLMETHOD Start $Chat _; {say('Dong.')}", Chat=scene)
    mod.lever("door", "CALLMETHOD SetValue $Ready _ 1.0", Ready=ready)
    story = mod.adapt()
    assert story.play("Use bell").lines == ["Dong."]
    assert story.play("Use bell", "Use door").last == ["Ada: At last."]
    assert story.play("Use door", "Use bell").lines == ["Dong.", "Ada: At last."]


def test_phases_run_in_turn_with_their_fragments_and_packages(ada):
    mod, quest = ada.mod, ada.quest
    walk = mod.script("PF", "Package", *(code(name, say(name), "akActor Actor") for name in ("Walks", "Arrives")))
    package = mod.named("PACK", "Walk", None, skyrim.begin_and_end(walk, "Walks", "Arrives"), field("PKCU", bytes(12)))
    names = "Opens", "Starts", "Completes", "Closes"
    phases = [
        phase(begin="Starts", end="Completes"),
        phase(when=[global_is(mod.setting("Never"), 1)]),
        phase(),
        phase(),
    ]
    actions = [says(0, scene_line(mod, quest, words), at) for at, words in enumerate(["One.", "Skipped.", "Three."])]
    actions += [timer(60, 0), runs_packages(0, [package], 3)]
    fragments = mod.script("SF", "Scene", *(code(name, say(name)) for name in names))
    named = {"flags": BEGINS_WITH_QUEST, "fragments": fragments, "begin": "Opens", "end": "Closes"}
    mod.add(skyrim.scene, "Chat", quest, phases, actions, **named)
    expected = ["Opens", "Starts", "Ada: One.", "Completes", "Ada: Three.", "Walks", "Arrives", "Closes"]
    assert mod.adapt().play().lines == expected


def test_a_scene_that_another_starts_plays_before_the_next_choice(ada):
    mod = ada.mod
    sequel = scene_of(mod, ada.quest, "Second.", editor_id="Sequel")
    fragments = mod.script("SF", "Scene", code("Next", "CALLMETHOD Start $Sequel _"), Sequel=sequel)
    scene_of(mod, ada.quest, "First.", flags=BEGINS_WITH_QUEST, fragments=fragments, end="Next")
    assert mod.adapt().play().lines == ["Ada: First.", "Ada: Second."]


def test_scenes_that_repeat_or_that_nothing_starts_are_options(ada):
    mod = ada.mod
    scene_of(mod, ada.quest, "La la.", editor_id="Song", flags=BEGINS_WITH_QUEST | REPEATS)
    scene_of(mod, ada.quest, "Closing time.", editor_id="Curfew", flags=STOPS_QUEST)
    story = mod.adapt()
    assert story.play().offers == ["Watch: Song", "Watch: Curfew (assumed)"]
    assert story.play("Watch: Song", "Watch: Song").lines == ["Ada: La la."] * 2
    closed = story.play("Watch: Curfew (assumed)")
    assert (closed.last, closed.offers) == (["Ada: Closing time."], [])


def test_fallout_s_greeting_leads_to_a_scene_where_the_player_answers(tmp_path):
    mod = Mod(tmp_path, fallout4)
    ada, scene = mod.actor("Ada"), mod.form()
    quest = mod.quest(stage(10, entry("I agreed.")), aliases=[alias(0, "Ada", reference=ada)])
    later = mod.line("Back again.", when=[mod.says(ada), stage_is(quest, 10)])
    mod.topic(quest, later, mod.line("You there.", when=[mod.says(ada)], scene=scene), subtype="GREE")

    def exchange(prompt, words, reply, **named):
        return scene_line(mod, quest, words, prompt=prompt), scene_line(mod, quest, reply, **named)

    exchanges = [
        exchange("Yes", "Count me in.", "Good.", stages=(-1, 10)),
        exchange("No", "Not today.", "Pity.", flags=ENDS_SCENE),
        exchange("Why?", "What for?", "Caps.", scene=scene, at="Ask"),
    ]
    actions = [says(0, scene_line(mod, quest, "I need help."), 0), player_dialogue(0, 1, *exchanges)]
    actions += [says(0, scene_line(mod, quest, "Off you go."), 2)]
    phases = [phase(), phase("Ask"), phase()]
    mod.add(fallout4.scene, "Offer", quest, phases, actions, flags=HAS_PLAYER_DIALOGUE, form=scene)
    story = mod.adapt()
    asked = story.play(TALK)
    assert (asked.last, asked.options) == (["Ada: You there.", "Ada: I need help."], ["Yes", "No", "Why?", "(Leave)"])
    why = story.play(TALK, "Why?")
    assert (why.last, why.options) == (["Player: What for?", "Ada: Caps."], asked.options)
    refused = story.play(TALK, "No")
    assert (refused.last, refused.offers) == (["Player: Not today.", "Ada: Pity."], [TALK])
    assert story.play(TALK, "(Leave)", TALK).last == asked.last
    agreed = ["Player: Count me in.", "Ada: Good.", "Journal: I agreed.", "Ada: Off you go.", "Ada: Back again."]
    assert story.play(TALK, "Yes", TALK).lines[2:] == agreed
    assert story.report["gaps"] == story.report["assumed"] == []
    story.assert_compiles()


def test_fallout_s_phases_set_stages_and_start_other_scenes(tmp_path):
    mod, quest = with_ada(tmp_path, fallout4, stage(10, entry("Begun.")), stage(20, entry("Ended.")))
    lines = [says(0, scene_line(mod, quest, words), at) for at, words in enumerate(["Passed over.", "Late."])]
    sequel = mod.add(fallout4.scene, "Sequel", quest, [phase(), phase("Late")], lines)
    actions = [says(0, scene_line(mod, quest, "Early."), 0), starts_scene(0, 1, sequel, at="Late")]
    mod.add(fallout4.scene, "Opener", quest, [phase(stages=(10, 20)), phase()], actions, flags=BEGINS_WITH_QUEST)
    assert mod.adapt().play().lines == ["Journal: Begun.", "Ada: Early.", "Journal: Ended.", "Ada: Late."]


def test_a_group_gates_its_lines_and_can_make_them_random(tmp_path):
    mod, quest = with_ada(tmp_path, fallout4)
    group, cheer = mod.form(), mod.setting("Cheer")
    lines = [mod.line("Hi!", in_group=group), mod.line("Hey!", in_group=group), mod.line("Hmph.")]
    lines.insert(1, mod.line(form=group, when=[global_is(cheer, 1)], flags=RANDOM_MEMBERS, record_flags=IS_GROUP))
    mod.topic(quest, *lines, subtype="GREE")
    mod.lever("jukebox", "CALLMETHOD SetValue $Cheer _ 1.0", Cheer=cheer)
    story = mod.adapt()
    assert set(story.draws(TALK, plays=8)) == {"Ada: Hmph."}
    assert set(story.draws("Use jukebox", TALK, plays=16)) == {"Ada: Hi!", "Ada: Hey!"}
