"""Plays stories, as graphs and compiled, and records what they show."""

import json

from pexgraph import PexgraphError, Player, read_pex, read_story, write_pex
from pexgraph.cli.json_events import JsonStage
from pexgraph.middle.bytecode.games import SKYRIM
from pexgraph.middle.lower.story.lowering import lower_story
from pexgraph.runtime.compiled_story import CompiledPlayer
from pexgraph.runtime.player import StopPlay


class Recorder(JsonStage):
    """Keeps the events of `play --json`. It picks with `rng`, and leaves after `patience` lines or choices."""

    def __init__(self, choices=(), rng=None, patience=None):
        super().__init__(choices)
        self.events, self.rng, self.patience = [], rng, patience

    def emit(self, event):
        self.events.append(json.loads(json.dumps(event)))

    def say(self, speaker, text, voice):
        super().say(speaker, text, voice)
        self._tire()

    def choose(self, prompt, options):
        self._tire()
        if self.rng:
            self.choices.append(self.rng.choice([n for n, option in enumerate(options, 1) if option.enabled]))
        return super().choose(prompt, options)

    def _tire(self):
        if self.patience is not None:
            self.patience -= 1
            if self.patience < 0:
                raise StopPlay


def story(text):
    """Without a `graph` line, the text is the first node of t:main."""
    return read_story((text if "graph " in text[:8] else f"graph t:main\n== start\n{text}").encode(), "t.story", "t")


def compiled(documents, game=SKYRIM):
    """The story's scripts, as they are read from their bytes."""
    return [read_pex(write_pex(script)) for script in lower_story(documents, game).scripts]


def source_player(documents, stage, random, **limits):
    return Player({document.graph["id"]: document.graph for document in documents}, stage, random=random, **limits)


def compiled_player(documents, stage, random, game=SKYRIM, **limits):
    return CompiledPlayer(compiled(documents, game), stage, random, **limits)


def outcome(player, graph_id, flags=None):
    """The events, the fault's code and the final flags, each with whether it is a bool, since Python has True == 1."""
    fault = None
    try:
        player.initialise(graph_id)
        player.set_flags(flags or {})
        player.play(graph_id)
    except PexgraphError as error:
        fault = error.diagnostics[0].code
    except StopPlay:
        pass
    player.stage.finish({}, fault)
    return (
        [event for event in player.stage.events if event["event"] not in ("fault", "end")],
        fault,
        typed(player.flags),
    )


def typed(flags):
    return {flag: (isinstance(value, bool), value) for flag, value in flags.items()}
