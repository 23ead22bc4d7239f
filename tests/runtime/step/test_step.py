import copy
import pickle
import random

import pytest
from playing import story
from random_stories import random_story

from pexgraph import PexgraphError, Player, Stage, StopPlay
from pexgraph.runtime.step import events
from pexgraph.runtime.step.state import FrozenFlags, Position, State
from pexgraph.runtime.step.story import Story

MAX_STEPS = 300
SHOWN = events.Say | events.Wait | events.Direction | events.Extension | events.Choice


def story_of(documents):
    return Story({document.graph["id"]: document.graph for document in documents})


def random_plays():
    for seed in range(150):
        played = story_of(random_story(random.Random(seed)))
        yield seed, played, next(iter(played.graphs))


def transcript(played, state, rng, between=lambda state: state):
    """Each state with its event. `between` is what happens to a state before every step."""
    steps, answer = [], None
    while len(steps) < MAX_STEPS and not (steps and isinstance(steps[-1][1], events.End | events.Fault)):
        state, event = played.step(between(state), answer)
        steps.append((state, event))
        if isinstance(event, events.Draw):
            answer = event.answer_for(rng.random())
        else:
            answer = rng.choice(event.answers) if isinstance(event, events.Choice) else None
    return steps


def reloaded(state):
    loaded = pickle.loads(pickle.dumps(state))
    assert loaded is not state and loaded == state and hash(loaded) == hash(state)
    return loaded


def test_saving_and_resuming_at_every_step_changes_nothing():
    kinds = set()
    for seed, played, first in random_plays():
        graphs = copy.deepcopy(played.graphs)
        expected = transcript(played, played.start(first), random.Random(seed))
        assert transcript(Story(graphs), played.start(first), random.Random(seed), reloaded) == expected
        kinds |= {type(event) for _, event in expected}
    assert kinds == set(events.Event.__args__)


def test_a_step_changes_nothing_that_it_is_given():
    for seed, played, first in random_plays():
        graphs, seen = copy.deepcopy(played.graphs), []

        def note(state, seen=seen):
            seen.append((state, copy.deepcopy(state)))
            return state

        transcript(played, played.start(first), random.Random(seed), note)
        assert all(state == saved for state, saved in seen) and played.graphs == graphs


class Audience(Stage):
    """Notes what it is shown, as the fields of events, and leaves after `limit` of them."""

    def __init__(self, rng, limit):
        self.rng, self.limit, self.seen = rng, limit, []

    def note(self, *fields):
        if len(self.seen) == self.limit:
            raise StopPlay
        self.seen.append(fields)

    say = wait = direct = skip = note

    def choose(self, prompt, options):
        self.note(prompt, options)
        return self.rng.choice([at for at, option in enumerate(options) if option.enabled])


def as_noted(event):
    fields = tuple(getattr(event, name) for name in event.__match_args__)
    return fields if isinstance(event, events.Say) else fields[:2]


def test_the_player_shows_what_the_steps_give():
    endings = set()
    for seed, played, first in random_plays():
        steps = transcript(played, played.start(first), random.Random(seed))
        shown, (state, last) = [as_noted(event) for _, event in steps if isinstance(event, SHOWN)], steps[-1]
        stage, fault = Audience(rng := random.Random(seed), len(shown)), None
        player = Player(played.graphs, stage, random=rng.random, max_silent_steps=10_000)
        try:
            player.play(first)
        except (PexgraphError, StopPlay) as error:
            fault = error.args
        assert stage.seen == shown
        if isinstance(last, events.End):
            assert (fault, FrozenFlags(player.flags), player.spent) == (None, state.flags, state.spent)
        elif isinstance(last, events.Fault):
            assert fault == (last.diagnostic,)
        endings.add(type(last))
    assert endings >= {events.End, events.Fault}


def test_every_option_and_every_draw_can_be_searched():
    played = story_of(
        story(
            'choice\n* "Roll" -> roll once\n* "Stay" -> start\n* "Go" -> out\n* "Win" -> out if n > 1 else disable\n'
            "== roll\n-> one weight 1\n-> two weight 1000000\n"
            "== one\nset n = 1\n-> start\n== two\nset n = 2\n-> start\n== out\nend"
        )
    )
    states, endings = [played.start("t:main")], []
    for state in states:
        _, event = played.step(state)
        endings += [state.flags.get("t:n", 0)] * isinstance(event, events.End)
        states += {played.step(state, answer)[0] for answer in getattr(event, "answers", [None])} - set(states)
    assert sorted(endings) == [0, 1, 2]


def test_a_question_an_end_and_a_fault_leave_the_state_as_it_is():
    texts = ['choice\n* "A" -> start', "-> start weight 1", "end", 'set a = "text", a += 1', "x:needed"]
    kinds = []
    for text in texts:
        played = story_of(story(text))
        state, event = played.step(played.start("t:main"))
        assert state == played.start("t:main")
        kinds.append(type(event))
    assert kinds == [events.Choice, events.Draw, events.End, events.Fault, events.Fault]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        *(('choice\n* "A" -> start if x else disable\n* "B" continue', answer) for answer in (-1, 0, 2)),
        ("-> start weight 1", 1),
        ('"A line"', 0),
    ],
)
def test_only_an_offered_answer_is_taken(text, answer):
    played = story_of(story(text))
    with pytest.raises(ValueError, match="no answer to what happens at t:main#start"):
        played.step(played.start("t:main"), answer)


def test_states_are_equal_by_their_flags_types_and_values_in_any_order():
    def state(**flags):
        return State(Position("t:main", "start"), FrozenFlags(flags))

    values = [True, 1, 1.0, "1", False, 0, 0.0, "", 2**70 + 1, 1e300, 0.1, "雨\U0010fe80"]
    states = [state(), *(state(x=value) for value in values)]
    assert [first == second for first in states for second in states].count(True) == len(states)
    assert len({state(a=1, b=True), state(b=True, a=1)}) == 1
    for copier in copy.deepcopy, reloaded:
        assert len({*states, *map(copier, states)}) == len(states)
