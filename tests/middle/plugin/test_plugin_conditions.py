import itertools
import operator
import random

import plugins as build
import pytest
from plugins import GET_GLOBAL_VALUE, Ref, condition, field, plugin, record

from pexgraph.middle.graph.comparisons import HOLDS
from pexgraph.middle.plugin.conditions import Condition, clauses_of
from pexgraph.middle.plugin.ctda import read_conditions
from pexgraph.middle.plugin.forms import AliasId, FormId

OR = 1


@pytest.fixture
def read(tmp_path):
    def read(*fields, version=build.SKYRIM):
        (info,) = build.records_of(tmp_path, plugin(record("INFO", 1, "", *fields), version=version))
        return read_conditions(info, info.fields())

    return read


def own(local_id):
    return FormId("mod.esp", local_id)


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (condition(74, "!=", 0.1, 9, flags=1), Condition("GetGlobalValue", (own(9),), "ne", 0.1, True)),
        (condition(58, ">", Ref(8), 9), Condition("GetStage", (own(9),), "gt", own(8))),
        (condition(59, "==", 1, 9, 20), Condition("GetStageDone", (own(9), 20), "eq", 1)),
        (
            condition(47, ">=", 5, 9, run_on=2, reference=20),
            Condition("GetItemCount", (own(9),), "ge", 5, False, "reference", own(20)),
        ),
        (condition(448, "<", 1, 9, flags=16), Condition("HasPerk", (own(9),), "lt", 1, run_on="target")),
        (condition(264, "<=", 0, 9), Condition("HasSpell", (own(9),), "le", 0)),
        (condition(14, "==", 0, 9), Condition("GetActorValue", (9,), "eq", 0)),
        (condition(1, "==", 0, 9, flags=2), Condition("GetDistance", (AliasId(None, 9),), "eq", 0)),
        (condition(999, "==", 0, 1, 2), Condition("Function999", (1, 2), "eq", 0)),
        (
            condition(629, "==", 1, 9, 77) + field("CIS2", "::Met_var"),
            Condition("GetVMQuestVariable", (own(9), "::Met_var"), "eq", 1),
        ),
    ],
    ids=lambda value: getattr(value, "function", ""),
)
def test_a_condition_is_decoded(read, data, expected):
    assert read(data) == (expected,)


GAMES = build.SKYRIM, build.FALLOUT4, build.STARFIELD


@pytest.mark.parametrize(
    ("number", "by_game"),
    [
        (14, [("GetActorValue", 9), ("GetActorValue", own(9)), ("GetActorValue", own(9))]),
        (59, [("GetStageDone", own(9), 20)] * 3),
        (77, [("GetRandomPercent",)] * 3),
        (131, [("GetPCIsSex", 9), *[("GetSceneActionPercent", own(9), 20)] * 2]),
        (507, [("Function507", 9, 20), ("DialogueHasPerk", own(9)), ("GetPerkRank", own(9))]),
        (550, [("IsSceneActionComplete", own(9), 20)] * 3),
        (566, [("GetIsAliasRef", AliasId(None, 9))] * 3),
        (630, [("GetVMScriptVariable", own(9), ""), *[("GetCombatAudioDetection",)] * 2]),
        (660, [("EPTemperingItemHasKeyword", own(9)), *[("GetVMScriptVariable", "", "")] * 2]),
    ],
)
def test_a_number_means_what_it_does_in_the_plugins_game(read, number, by_game):
    found = [read(condition(number, "==", 0, 9, 20), version=game)[0] for game in GAMES]
    assert [(item.function, *item.parameters) for item in found] == by_game


@pytest.mark.parametrize(
    ("data", "game", "parameters"),
    [
        (condition(GET_GLOBAL_VALUE, "==", 0, 9, flags=build.USES_ALIASES), build.FALLOUT4, (own(9),)),
        (condition(650, "==", 0, 3, 9, flags=build.USES_ALIASES), build.SKYRIM, (AliasId(None, 3), own(9))),
        (condition(639, "==", 0, 3, 0x3FC00000, flags=build.USES_PACKAGE_DATA), build.SKYRIM, ("package-data-3", 1.5)),
        (condition(161, "==", 0, 9, flags=build.USES_ALIASES, run_on=build.ALIAS), build.FALLOUT4, (own(9),)),
        (condition(98, "==", 0, 1, 0, third=1), build.STARFIELD, (1, 0, 1)),
        (condition(660, "==", 0, 77, 78) + field("CIS2", "b") + field("CIS1", "a"), build.FALLOUT4, ("a", "b")),
        (condition(46, "==", 0) + field("CIS2", "stale"), build.SKYRIM, ()),
        (condition(999, "==", 0, 1, 77) + field("CIS2", "name"), build.SKYRIM, (1, "name")),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else str(value),
)
def test_parameters_go_by_their_kind(read, data, game, parameters):
    assert read(data, version=game)[0].parameters == parameters


@pytest.mark.parametrize(
    ("joins", "expected"),
    [([], []), ([0, 0], [[1], [2]]), ([0, OR, OR, 0, 0], [[1], [2, 3, 4], [5]]), ([0, OR], [[1], [2]])],
)
def test_or_binds_tighter_than_and(read, joins, expected):
    fields = [condition(GET_GLOBAL_VALUE, "==", number, 7, flags=join) for number, join in enumerate(joins, 1)]
    assert [[test.value for test in clause] for clause in clauses_of(read(*fields))] == expected


def test_random_lists_hold_exactly_when_the_game_says(read):
    rng = random.Random(1)
    ops = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt}
    for _ in range(100):
        rows = [(rng.randint(1, 3), rng.choice([*ops]), rng.randint(0, 1), rng.randint(0, OR)) for _ in range(4)]
        fields = [condition(GET_GLOBAL_VALUE, op, value, form, flags=join) for form, op, value, join in rows]
        clauses = clauses_of(read(*fields))
        for values in itertools.product((0, 1), repeat=3):
            marks = "".join("TF"[not ops[op](values[form - 1], n)] + "&|"[join] for form, op, n, join in rows)
            flags = {own(form): value for form, value in enumerate(values, 1)}
            found = all(
                any(HOLDS[test.op](flags[test.parameters[0]], test.value) for test in clause) for clause in clauses
            )
            assert found == all("T" in run for run in marks[:-1].split("&"))
