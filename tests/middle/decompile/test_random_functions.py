"""Bytecode, the tree recovered from it, and that tree compiled again all do the same.

PEXGRAPH_PROGRAMS sets how many random scripts there are of each kind.
"""

import os
from collections import Counter
from copy import deepcopy

import pytest
from random_jumps import random_jumps
from random_programs import random_program
from shapes import assert_compilers_shape
from statement_runner import Machine, TreeMachine, behaviour

from pexgraph import write_psc
from pexgraph.middle.bytecode.check import find_faults
from pexgraph.middle.decompile import finish, regions
from pexgraph.middle.decompile.function import decompile, restructure
from pexgraph.middle.decompile.scope import Scope, member_types
from pexgraph.middle.lower.shape import shape

PROGRAMS = int(os.environ.get("PEXGRAPH_PROGRAMS", "60"))


def shaped(script):
    script = deepcopy(script)
    for _, function in script.functions():
        shape(function, member_types(script.objects[0]))
        assert_compilers_shape(function)
    assert find_faults(script) == []
    return script


def assert_all_agree(script, seed):
    """Returns the trees."""
    trees = [TreeMachine(script, seed, recover) for recover in (decompile, restructure)]
    original, *others = Machine(script, seed), *trees, Machine(shaped(script), seed)
    for function in script.objects[0].states[0].functions * 3:
        expected = behaviour(original, function)
        for machine in others:
            assert behaviour(machine, function) == expected, f"seed {seed}, {function.name}"
    return trees[0].trees.values()


def test_structured_programs():
    for seed in range(PROGRAMS):
        assert_all_agree(random_program(seed), seed)
        # One that asks the game also assigns in the middle of an expression, as no source can.
        source = write_psc(random_program(seed, asks_game=False))
        assert b"temp" not in source and b"nextStep" not in source, f"seed {seed}"


def test_random_jumps():
    trees = [tree for seed in range(PROGRAMS) for tree in assert_all_agree(random_jumps(seed), seed)]
    kinds = Counter((bool(tree.state), bool(tree.dead)) for tree in trees)
    assert len(kinds) == 4 and min(kinds.values()) > 5


@pytest.mark.parametrize(("limit", "value"), [("MAX_DEPTH", 0), ("_MAX_ROUNDS", 1)])
def test_random_jumps_past_a_limit(limit, value, monkeypatch):
    monkeypatch.setattr(regions, limit, value)
    monkeypatch.setattr(finish, "_MAX_CASES", 4)
    monkeypatch.setattr(regions, "_FLAT_DEPTH", 1)
    trees = [tree for seed in range(PROGRAMS // 3) for tree in assert_all_agree(random_jumps(f"{limit}{seed}"), seed)]
    assert any(tree.state for tree in trees)


def test_shaped_code_comes_back_as_it_is():
    for seed in range(PROGRAMS):
        script = shaped(random_jumps(seed))
        for _, function in script.functions():
            tree = decompile(function, Scope.of(function, member_types(script.objects[0])))
            assert (tree.state, tree.dead) == (None, ())
