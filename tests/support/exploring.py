"""Explores stories on a clock that counts work, and searches them naively for comparison."""

from collections import deque
from functools import partial
from itertools import count
from types import SimpleNamespace
from unittest.mock import patch

import networkx as nx
from playing import Recorder

import pexgraph
from pexgraph.commands import explore as command
from pexgraph.middle.graph import ir
from pexgraph.runtime.explore.budget import Budget
from pexgraph.runtime.step import events
from pexgraph.runtime.step.story import Story


def explore(inputs, work=200_000, **keywords):
    """A second is a thousand looks at the clock, so the result does not depend on the machine."""
    with patch.object(command, "Budget", partial(Budget, clock=partial(next, count(0, 0.001)))):
        return pexgraph.explore(inputs, seconds=work / 1000, **{"megabytes": 256} | keywords)


def saved(folder, *texts):
    """Without a `graph` line, a text is the first node of t:main."""
    for at, text in enumerate(texts):
        text = text if text.startswith("graph ") else f"graph t:main\n== start\n{text}"
        (folder / f"{at}.story").write_text(text, "utf-8")
    return folder


class _Replaying(Recorder):
    def read_answer(self):
        raise pexgraph.StopPlay


def replay(inputs, route, patience=None, **keywords):
    """As `play --choose` does. Returns its result and its stage."""
    stage = _Replaying(route.choose, patience=patience)
    result = pexgraph.play(inputs, stage, **keywords)
    assert not stage.choices
    return result, stage


def search_naively(linked, start, most_states):
    """Every state of the step function, with nothing forgotten or merged. Each finding is its node and its distance."""
    story, graph = Story(linked), nx.DiGraph()
    first = story.start(start)
    distance, happening, pending, shown = {first: 0}, {}, deque([first]), set()
    graph.add_node(first)
    while pending and len(happening) < most_states:
        if (state := pending.popleft()) in happening:
            continue
        following, event = story.step(state)
        happening[state], here = event, state.position._replace(caller=None)
        asks = isinstance(event, events.Choice | events.Draw)
        if isinstance(event, events.Say):
            shown.add((here, None))
        elif isinstance(event, events.Choice):
            shown |= {(here, event.edges[answer]) for answer in event.answers}
        elif isinstance(event, events.End | events.Fault):
            continue
        for each in [story.step(state, answer)[0] for answer in event.answers] if asks else [following]:
            graph.add_edge(state, each)
            if distance[state] + asks < distance.get(each, most_states):
                distance[each] = distance[state] + asks
                (pending.append if asks else pending.appendleft)(each)

    def nearest(states, detail=lambda state: (), further=0):
        found = {}
        for state in sorted(states, key=distance.get):
            key = state.position._replace(caller=None), *detail(state)
            found.setdefault(key, (state.position.place, *detail(state), distance[state] + further))
        return sorted(found.values())

    def of_kind(*kinds):
        return [state for state, event in happening.items() if isinstance(event, kinds)]

    def leading_to(within, states):
        return {each for layer in nx.bfs_layers(within.reverse(copy=False), states) for each in layer}

    questions = of_kind(events.Choice, events.Draw)
    may_end = leading_to(graph, of_kind(events.End))
    locked = set(graph) - may_end - leading_to(nx.restricted_view(graph, questions, []), of_kind(events.Fault))
    fatal = [state for state in questions if state in may_end and not locked.isdisjoint(graph[state])]
    return SimpleNamespace(
        is_complete=happening.keys() >= set(pending),
        endings=nearest(of_kind(events.End)),
        faults=nearest(of_kind(events.Fault), lambda state: [happening[state].diagnostic.code]),
        softlocks=nearest(fatal, further=1),
        never_ends=first in locked,
        unshown=sorted(item for key, item in _texts(story) if key not in shown),
    )


def _texts(story):
    for graph_id, graph in story.graphs.items():
        for node, at, step in ir.steps(graph):
            here = story.entry(graph_id)._replace(node=node, instruction=at)
            if step["op"] == "core:say":
                yield (here, None), (here.place, "line")
            for option in step["args"]["options"] if step["op"] == "core:choice" else ():
                edge = None if option["edge"] == ir.CONTINUE else story.edge(graph_id, option["edge"])[0]
                yield (here, edge), (here.place, "option")
