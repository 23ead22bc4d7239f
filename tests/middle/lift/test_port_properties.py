"""What must hold of every port, on seeded random scripts. PEXGRAPH_PROGRAMS sets how many."""

import os
from contextlib import suppress
from random import Random

import pytest
from random_programs import CONSTANTS, random_program
from random_scripts import random_script

import pexgraph
from pexgraph import Interpreter, Options, PexgraphError, Player, Stage
from pexgraph.middle.bytecode.games import GAMES
from pexgraph.middle.game.bindings import default_bindings
from pexgraph.middle.graph.init_chain import init_chain
from pexgraph.middle.lift.debug import verify_unit
from pexgraph.middle.lift.port import port_script
from pexgraph.middle.lift.program.outline import outline
from pexgraph.middle.lift.program.program import Program

COUNT = int(os.environ.get("PEXGRAPH_PROGRAMS", 40))


@pytest.mark.parametrize("seed", range(COUNT))
def test_graphs_and_their_way_back_do_what_the_script_does(seed, tmp_path):
    (tmp_path / "Sample.pex").write_bytes(pexgraph.write_pex(random_program(seed)))
    result = pexgraph.verify(tmp_path, runs=5)
    assert result.errors == []
    assert result.functions > 0


class Lines(Stage):
    def __init__(self):
        self.said = []

    def say(self, speaker, text, voice):
        self.said.append(text)


def stock_play(seed):
    """Yields, for each function, whether the stock engine came to the end."""
    script, rng = random_program(seed, asks_game=False), Random(seed)
    program = Program("papyrus", {"sample": outline(script.objects[0])}, default_bindings())
    (sidecar, graphs, _), report = port_script(script, program, "Sample.pex", [], verify_unit)
    by_id = {graph["id"]: graph for graph in [*graphs, init_chain("papyrus", [sidecar.init])]}
    levels = {function.graph: function.status.level for function in report.functions}
    for site, function in script.functions():
        graph_id = f"papyrus:sample.{site.name.lower()}"
        if site.state or not site.name.startswith("F") or graph_id not in by_id:
            continue
        args, expected, stage = (
            [rng.choice([c for c in CONSTANTS[p.type] if c not in ("a", "A")]) for p in function.params],
            [],
            Lines(),
        )
        machine = Interpreter([script], {"Debug.Notification": expected.append}, max_steps=20_000)
        instance = machine.new("Sample")
        try:
            result = machine.call(instance, site.name, *args)
        except PexgraphError:
            continue  # recursion without end
        player = Player(by_id, stage)
        player.initialise(graph_id)
        player.flags.update({f"{graph_id}.{param.name}": arg for param, arg in zip(function.params, args, strict=True)})
        try:
            player.run(graph_id)
        except PexgraphError as error:
            assert error.diagnostics[0].code == "SCRIPT_UNKNOWN_COMMAND"
            assert levels[graph_id] == "provider"
            assert _folded(stage.said) == _folded(expected[: len(stage.said)])
            yield False
            continue
        assert _folded(stage.said) == _folded(expected)
        names = [f"v{index}" for index in range(5)]
        assert _folded(player.flags[f"papyrus:sample.{n}"] for n in names) == _folded(
            instance.variables[f"sample.{n}"] for n in names
        )
        with suppress(KeyError):  # a result that was in a flag already stays there
            assert player.flags[f"{graph_id}.result"] == result
        yield True


def _folded(values):
    return [value.lower() if isinstance(value, str) else value for value in values]


def test_a_stock_engine_does_what_the_interpreter_does_or_stops():
    outcomes = [outcome for seed in range(COUNT * 4) for outcome in stock_play(seed)]
    assert outcomes.count(True) > len(outcomes) / 4
    assert False in outcomes


@pytest.mark.parametrize("game", GAMES)
def test_any_bytecode_ports_to_valid_graphs_that_compile_back(game, tmp_path):
    for seed in range(COUNT // 4):
        folder = tmp_path / str(seed)
        folder.mkdir()
        (folder / "in.pex").write_bytes(pexgraph.write_pex(random_script(Random(seed), GAMES[game])))
        assert pexgraph.compile(folder / "in.pex", "ir", folder / "pack", Options(debug_passes=["all"])).errors == [], (
            seed
        )
        assert pexgraph.compile(folder / "pack", "pex", folder / "back").errors == [], seed
