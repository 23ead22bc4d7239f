"""Reading what a mod tells from its records."""

from contextlib import closing

import pytest
from plugins import DELETED, GET_STAGE, Ref, condition, field, record, u32
from quest_records import (
    BLOCKING,
    COMPLETES,
    CONTINUES,
    ENDS_SCENE,
    EXCLUSIVE,
    FAILS,
    GOODBYE,
    IS_GROUP,
    RANDOM,
    REPEATS,
    REPEATS_STAGES,
    SAY_ONCE,
    SHUT_DOWN,
    START_UP,
    TO_TOP,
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
    terminal_item,
    timer,
)

from pexgraph.frontend.plugin.reader import open_plugins
from pexgraph.middle.plugin.content.mod import Mod
from pexgraph.middle.plugin.forms import AliasId, FormId

QUEST, TOPIC, BRANCH, SCENE, ACTOR, OTHER, LINE = range(0x800, 0x807)
both_games = pytest.mark.parametrize("game", [skyrim, fallout4], ids=["skyrim", "fallout4"])


def own(number):
    return FormId("mod.esp", number)


def at(number):
    return condition(GET_STAGE, "==", number, QUEST)


def values(conditions):
    return [each.value for each in conditions]


@pytest.fixture
def read(tmp_path):
    def read(game, *records, patch=None, adapted=("mod.esp",)):
        files = {"Mod.esp": game.plugin(*records, masters=[])}
        files |= {"Patch.esp": game.plugin(*patch, masters=["Mod.esp"])} if patch else {}
        for name, data in files.items():
            (tmp_path / name).write_bytes(data)
        with closing(open_plugins([tmp_path / name for name in files])) as plugins:
            return Mod(plugins, adapted, [])

    return read


@both_games
def test_each_condition_of_a_quest_stays_with_its_own_part(read, game):
    late = stage(20, entry("Won.", flags=COMPLETES, when=[at(2)]), entry(flags=FAILS), flags=SHUT_DOWN)
    quest = game.quest(
        QUEST,
        "Errand",
        late,
        stage(10, entry(" Begun. "), flags=START_UP),
        flags=REPEATS_STAGES,
        priority=70,
        when=[at(1)],
        objectives=[game.objective(15, "Go", 0, 1) + at(3)],
        aliases=[alias(0, "Ada", actor=ACTOR), alias(1, "Any", when=[at(4)]), alias(5, "Far", external=Ref(OTHER, 3))],
    )
    found = read(game, quest).quest(own(QUEST))
    assert (found.priority, found.is_start_enabled, found.repeats_stages, found.runs_once) == (70, False, True, False)
    assert values(found.dialogue_conditions) == [1]
    assert [(n, s.is_on_start, s.is_on_stop) for n, s in found.stages.items()] == [(10, True, False), (20, False, True)]
    entries = [(e.text, values(e.conditions), e.completes, e.fails) for s in found.stages.values() for e in s.entries]
    assert entries == [("Begun.", [], False, False), ("Won.", [2], True, False), ("", [], False, True)]
    assert (found.objectives[15].text, found.objectives[15].targets) == ("Go", (0, 1))
    assert {number: (each.name, each.fill, each.is_found) for number, each in found.aliases.items()} == {
        0: ("Ada", own(ACTOR), False),
        1: ("Any", None, True),
        5: ("Far", AliasId(own(OTHER), 3), False),
    }


@both_games
def test_a_line_belongs_to_its_topic_and_quest(read, game):
    line = game.info(LINE, "One.", "", "Three.", when=[at(1)], flags=RANDOM | SAY_ONCE, prompt="Hm?", speaker=ACTOR)
    topic = game.topic(TOPIC, "Ask", QUEST, line, prompt="Well?", branch=BRANCH, priority=12.5)
    mod = read(game, game.quest(QUEST, "Errand"), game.branch(BRANCH, "B", QUEST, TOPIC, BLOCKING | EXCLUSIVE), topic)
    (info,), topic, branch = mod.infos[own(TOPIC)], mod.topic(own(TOPIC)), mod.branch(own(BRANCH))
    assert [tuple(response) for response in info.responses] == [(1, "One."), (3, "Three.")]
    assert (info.prompt, info.speaker, values(info.conditions)) == ("Hm?", own(ACTOR), [1])
    assert info.is_random and info.is_said_once
    assert (topic.prompt, topic.priority, topic.branch, topic.subtype) == ("Well?", 12.5, own(BRANCH), "CUST")
    assert (branch.is_top_level, branch.is_blocking, branch.is_exclusive) == (False, True, True)
    assert mod.quest_of(own(LINE)) == own(QUEST)


def test_the_same_flags_mean_other_things_in_fallout(read):
    def meanings(game):
        line = game.info(LINE, flags=GOODBYE | CONTINUES | ENDS_SCENE, record_flags=IS_GROUP)
        info = read(game, game.quest(QUEST, "Errand"), game.topic(TOPIC, "", QUEST, line)).info(own(LINE))
        return {name for name in ("is_goodbye", "continues", "ends_scene", "is_group") if getattr(info, name)}

    assert meanings(skyrim) == {"is_goodbye", "continues"}
    assert meanings(fallout4) == {"ends_scene", "is_group"}


def test_an_old_line_has_its_flags_in_another_field(read):
    line = record("INFO", LINE, "", field("DATA", bytes([0, 0, GOODBYE, 0, 0, 0, 0, 0])), version=31)
    assert read(skyrim, skyrim.topic(TOPIC, "", QUEST, line)).info(own(LINE)).is_goodbye


@pytest.mark.parametrize(
    ("previous", "order"),
    [
        ([None, None, None], [1, 2, 3]),
        ([2, 3, 0], [3, 2, 1]),
        ([None, None, 0], [3, 1, 2]),
        ([None, 1, 1], [1, 3, 2]),
        ([None, 99, None], [1, 2, 3]),
        ([2, 1, None], [3, 1, 2]),
        ([1, None, None], [2, 3, 1]),
    ],
    ids=["unnamed", "backwards", "first", "inserted", "unknown", "circle", "itself"],
)
def test_lines_come_after_the_one_that_they_name(read, previous, order):
    lines = [skyrim.info(LINE + n, "Hm.", previous=after and LINE + after) for n, after in enumerate(previous, 1)]
    infos = read(skyrim, skyrim.topic(TOPIC, "", QUEST, *lines)).infos[own(TOPIC)]
    assert [info.form.local_id - LINE for info in infos] == order


@both_games
def test_a_scene_s_quest_is_not_taken_for_a_package(read, game):
    phases = [phase("Meet", when=[at(1)], until=[at(2)]), phase()]
    actions = [says(3, TOPIC, 0), timer(2.5, 1), runs_packages(4, [OTHER], 1)]
    scene = game.scene(SCENE, "Chat", QUEST, phases, actions, flags=REPEATS, when=[at(3)])
    found = read(game, game.quest(QUEST, "Errand"), scene).scene(own(SCENE))
    assert (found.quest, found.repeats, values(found.conditions)) == (own(QUEST), True, [3])
    assert [(each.name, values(each.conditions)) for each in found.phases] == [("Meet", [1]), ("", [])]
    assert [(each.first_phase, each.topic, each.packages) for each in found.actions] == [
        (0, own(TOPIC), ()),
        (1, None, ()),
        (1, None, (own(OTHER),)),
    ]


def test_fallout_s_scenes(read):
    actions = [player_dialogue(0, 0, (0, 0), (TOPIC, OTHER)), starts_scene(0, 0, SCENE, at="Again", when=[at(1)])]
    scene = fallout4.scene(SCENE, "Chat", QUEST, [phase(stages=(10, -1))], actions)
    found = read(fallout4, fallout4.quest(QUEST, "Errand"), scene).scene(own(SCENE))
    assert found.phases[0].stages == (10, -1)
    assert [pair for pair in found.actions[0].exchanges if any(pair)] == [(own(TOPIC), own(OTHER))]
    (sequel,) = found.actions[1].scenes
    assert (sequel.scene, sequel.phase, values(sequel.conditions)) == (own(SCENE), "Again", [1])


def test_a_terminal(read):
    items = terminal_item(9, "In", submenu=QUEST, when=[at(2)]), terminal_item(4, "Up", response="Bye", does=TO_TOP)
    built = fallout4.terminal(OTHER, "Desk", "Desk", *items, header="OS", welcome="Hi", bodies=[("A", [at(1)]), "B"])
    found = read(fallout4, built).terminal(own(OTHER))
    assert (found.header, found.welcome) == ("OS", "Hi")
    assert [(body.text, values(body.conditions)) for body in found.bodies] == [("A", [1]), ("B", [])]
    assert [(i.number, i.label, values(i.conditions), i.response, i.submenu, i.goes_to_top) for i in found.items] == [
        (9, "In", [2], "", own(QUEST), False),
        (4, "Up", [], "Bye", None, True),
    ]


def test_a_later_plugin_overrides_and_deletes(read):
    masters = [skyrim.npc(form, "Someone", "Old") for form in (ACTOR, OTHER, LINE)]
    patch = [
        skyrim.npc(ACTOR, "Ada", "New"),
        record("NPC_", OTHER, "", flags=DELETED),
        skyrim.npc(0x01000800, "B", "Bo"),
    ]
    mod, added = read(skyrim, *masters, patch=patch, adapted=["patch.esp"]), FormId("patch.esp", 0x800)
    assert [mod.full_name(own(form)) for form in (ACTOR, OTHER, LINE)] == ["New", "", "Old"]
    assert mod.own(b"NPC_") == [own(ACTOR), added]
    assert (mod.is_new(own(ACTOR)), mod.is_new(added)) == (False, True)
    assert mod.place(own(ACTOR)) == "NPC_ Ada [000804]"


def test_references_are_found_by_their_base(read):
    cell = skyrim.cell(OTHER, "Room", "Room", skyrim.placed(LINE, "", ACTOR, kind="ACHR", scripts={"Own": {}}))
    mod = read(skyrim, skyrim.npc(ACTOR, "Ada", "Ada"), cell)
    assert (mod.placed, mod.base(own(LINE)), mod.base(own(ACTOR))) == ({own(ACTOR): [own(LINE)]}, own(ACTOR), None)
    assert len(mod.scripts(own(LINE))) == 1


def test_a_record_of_another_type_is_none_and_a_damaged_one_is_named_once(read):
    mod = read(skyrim, skyrim.npc(ACTOR, "Ada", "Ada"), record("QUST", QUEST, "Bad", field("CTDA", u32(1))))
    assert [mod.quest(form) for form in (own(ACTOR), own(OTHER), None)] == [None] * 3
    assert mod.warnings == []
    assert [mod.quest(own(QUEST)), mod.quest(own(QUEST))] == [None] * 2
    assert ["000800" in warning.message for warning in mod.warnings] == [True]
