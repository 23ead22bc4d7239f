"""Plays adapted random mods, and holds each play to a model of the game. PEXGRAPH_MODS is how many, or FIRST:END."""

import os
import re
from collections import Counter
from contextlib import suppress
from functools import cache
from random import Random
from typing import NamedTuple

import pytest
from mod_model import LEAVE, Game, Unspecified
from random_mods import random_mod, write_mod

import pexgraph

USUAL_MODS, PLAYS, CHOICES = 10, 5, 60
SEEDS = range(*map(int, os.environ.get("PEXGRAPH_MODS", str(USUAL_MODS)).split(":")))
RULES = (
    "stage that starts its quest", "stage from a stage", "repeated stage", "shut-down stage", "restart", "greeting",
    "blocking", "links", "invisible continue", "goodbye", "say once", "scene", "skipped phase", "scene after a line",
    "player dialogue", "terminal", "event of a reference", "event of an alias", "state", "parent",
    "call to another script", "result", "loop", "form list", "message", "option left out",
)  # fmt: skip
HUB = "What now?"
ACTION = re.compile(r"(Talk to [A-Z]|Kill |Use |Go to |Read the journal)")
STAGE = re.compile(r"Go on with (\w+) \(stage (\d+)\) \(assumed\)")
START = re.compile(r"(?:Start|Begin):? (\w+) \(assumed\)")
SCENE = re.compile(r"Watch: Scene ?(\d+) \(assumed\)")
GLOBAL = re.compile(r"(Mood|Tally|Luck) → (-?\d+)")
COMPARED = re.compile(r"m:(stage|global)\.\w+(\.done\.\d+)?")
# No number that these mods show is out of range, so that gap is none.
GAP = re.compile(r"# TODO: (?!this value is shown only).*")


class Line(NamedTuple):
    speaker: str | None
    text: str


class Choice(NamedTuple):
    prompt: str | None
    labels: list
    chosen: str


class Hub(NamedTuple):
    """A visit to look into one of its submenus has neither `offered` nor `chosen`."""

    flags: dict
    offered: list | None
    chosen: str | None


class Visitor(pexgraph.Stage):
    """Plays at random, and keeps a transcript. It looks into every submenu of the hub before it picks."""

    def __init__(self, rng):
        self.rng, self.flags, self.transcript, self.patience = rng, {}, [], CHOICES
        self.picked, self.route, self.here, self.seen = Counter(), [], (), None

    def say(self, speaker, text, voice):
        if text == "A gap.":
            raise pexgraph.StopPlay
        self.transcript.append(Line(speaker, text))
        self.seen = None

    def choose(self, prompt, options):
        # A scene may play at every visit to the hub, so that the visitor never gets to pick.
        if len(self.transcript) > 50 * CHOICES:
            raise pexgraph.StopPlay
        labels = [option.text for option in options]
        assert all(option.enabled for option in options) and len(set(labels)) == len(labels), labels
        if prompt == HUB or labels[-1] == "Back":
            return labels.index(self.navigate(prompt == HUB, labels))
        self.transcript.append(Choice(prompt, labels, chosen := self.pick(labels)))
        return labels.index(chosen)

    def pick(self, labels):
        """Prefers what is new. A death, and a step that the mod never takes, close more ways than they open."""
        self.patience, self.seen = self.patience - 1, None
        if self.patience < 0:
            raise pexgraph.StopPlay
        weights = [(0.2 if re.search(r"^Kill|→|\)$", item) else 1) / (1 + self.picked[item]) for item in labels]
        (chosen,) = self.rng.choices(labels, weights)
        self.picked[chosen] += 1
        return chosen

    def navigate(self, is_top, labels):
        if not is_top:
            if self.route:
                return self.route.pop(0)
            if self.here:
                self.look(labels)
            return "Back"
        flags = {name[2:]: value for name, value in self.flags.items() if COMPARED.fullmatch(name)}
        if self.seen != self.flags:
            self.seen, self.routes, self.unseen, self.here = dict(self.flags), {}, [], ()
            self.look(labels)
        if self.unseen:
            self.transcript.append(Hub(flags, None, None))
            self.here = self.unseen.pop()
            self.route = list(self.here)
        else:
            known = [
                item for item in self.routes if any(it.match(item) for it in (ACTION, STAGE, START, SCENE, GLOBAL))
            ]
            self.transcript.append(Hub(flags, list(self.routes), chosen := self.pick(known or ["Stop"])))
            self.route = list(self.routes[chosen])
        return self.route.pop(0)

    def look(self, labels):
        for label in labels:
            if ACTION.match(label) or re.search(r"→|\(assumed\)|^Stop$", label):
                self.routes[label] = (*self.here, label)
            elif label != "Back":
                self.unseen.append((*self.here, label))
        self.here = ()


class Finished(Exception):
    pass


class Replay:
    """The model's screen. It requires what the story showed, and answers as the visitor did."""

    def __init__(self, transcript):
        self.transcript, self.at = transcript, 0

    def next(self, kind, wanted):
        if self.at == len(self.transcript):
            raise Finished
        self.at += 1
        self.require(type(event := self.transcript[self.at - 1]) is kind, f"the model has {wanted}")
        return event

    def require(self, holds, complaint):
        if not holds:
            events = [item for item in self.transcript[: self.at] if not isinstance(item, Hub) or item.chosen]
            shown = [f"hub: {item.chosen}" if isinstance(item, Hub) else str(tuple(item)) for item in events]
            pytest.fail("\n".join([complaint, "and the story showed:", *shown[-25:]]), pytrace=False)

    def say(self, *line):
        self.require(self.next(Line, line) == line, f"the model has {line}")

    def choose(self, prompt, labels, may_leave):
        choice = self.next(Choice, (prompt, labels))
        shown = [label for label in choice.labels if label != LEAVE or not may_leave]
        self.require((choice.prompt, shown) == (prompt, labels), f"the model has {prompt, labels}")
        return choice.chosen


class Shown(Exception):
    pass


class Probe:
    def say(self, *what):
        raise Shown(what)

    choose = say


def check_what_is_left_out(game, replay, offered):
    for label in [label for label in game.actions() if label not in offered]:
        trial = game.fork(Probe())
        try:
            trial.do(label)
        except Shown as shown:
            replay.require(False, f"the hub lacks {label!r}, which shows {shown}")
        except Unspecified:
            continue
        before, after = game.flags(), trial.flags()
        changed = [name for name in replay.transcript[replay.at - 1].flags if before[name] != after[name]]
        replay.require(not changed, f"the hub lacks {label!r}, which changes {changed}")
        game.used["option left out"] += 1
        # If it is true that this changes nothing, the model can have done it and still agree with the story.
        if not label.startswith("Kill"):
            game.state = trial.state


def take(game, label):
    if found := STAGE.match(label):
        quest, stage = game.mod.quests[found[1]], int(found[2])
        game.stop(quest) if stage == quest.shut_down else game.set_stage(quest, stage)
    elif found := START.match(label):
        game.start(game.mod.quests[found[1]])
    elif found := SCENE.match(label):
        game.play_scene(game.mod.scenes[f"Scene{found[1]}"])
    elif found := GLOBAL.match(label):
        game.state["value", found[1]] = int(found[2])
    elif label != "Stop":
        game.do(label)


def compare(mod, transcript):
    """Counts what the play used of the rules."""
    game = Game(mod, replay := Replay(transcript))
    try:
        game.begin()
        while True:
            game.reach_hub()
            hub, flags = replay.next(Hub, "the hub"), game.flags()
            wrong = {name: (value, flags[name]) for name, value in hub.flags.items() if value != flags[name]}
            replay.require(not wrong, f"flags differ, as (story, model): {wrong}")
            if hub.chosen:
                impossible = [label for label in hub.offered if ACTION.match(label) and label not in game.actions()]
                replay.require(not impossible, f"the hub offers {impossible}")
                check_what_is_left_out(game, replay, hub.offered)
                take(game, hub.chosen)
    except Finished:
        game.used["whole play"] += 1
    except Unspecified as reason:
        game.used[str(reason)] += 1
    return game.used + Counter(type(event).__name__ for event in transcript[: replay.at])


def played(graphs, rng):
    visitor = Visitor(rng)
    with suppress(pexgraph.StopPlay):
        pexgraph.Player(graphs, visitor, visitor.flags).play("m:main")
    return visitor.transcript


def try_mod(seed, folder):
    write_mod(mod := random_mod(seed), folder / "mod")
    assert not pexgraph.adapt(folder / "mod", folder / "story", pexgraph.Options(namespace="m")).errors
    assert not pexgraph.check(folder / "story").errors
    # A gap is where the story owns up to differing, so a play ends there.
    texts = {
        path.name: GAP.sub('"A gap."', path.read_text("utf-8")) for path in sorted(folder.glob("story/**/*.story"))
    }
    documents = [item for name, text in texts.items() for item in pexgraph.read_story(text.encode(), name, "m")]
    transcripts = [played(documents, Random(play)) for play in range(PLAYS)]
    used = sum((compare(mod, transcript) for transcript in transcripts), Counter())
    if seed % 4 == 0:
        used += compare(mod, played(pexgraph.expand(documents), Random(PLAYS)))
    return used


@pytest.fixture(scope="module")
def uses_of(tmp_path_factory):
    return cache(lambda seed: try_mod(seed, tmp_path_factory.mktemp(f"mod{seed}-")))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_mod_plays_by_the_rules(seed, uses_of):
    uses_of(seed)


def test_the_plays_use_every_rule(uses_of):
    used = sum(map(uses_of, range(USUAL_MODS)), Counter())
    assert [rule for rule in RULES if not used[rule]] == []
    assert used["whole play"] > 0.8 * PLAYS * USUAL_MODS
    assert min(used["Line"], used["Choice"], used["Hub"]) > 10 * PLAYS * USUAL_MODS
