"""`explore` against a naive search of the step function's states."""

import os
import re
from collections import Counter
from random import Random

import pytest
from exploring import explore, replay, saved, search_naively
from random_hubs import random_hub_story
from random_rich_stories import random_rich_story
from random_stories import random_story

import pexgraph
from pexgraph.files.inputs import find_inputs
from pexgraph.loading.load import load_graphs
from pexgraph.runtime.explore import search
from pexgraph.runtime.explore.report import SOFTLOCK
from pexgraph.runtime.explore.sampling import steered


def ir_story(rng, folder):
    documents = random_story(rng)
    for at, document in enumerate(documents):
        (folder / f"{at}.json").write_bytes(pexgraph.write_ir(document.graph))
    return rng.choice(documents).graph["id"]


def rich_story(rng, folder):
    saved(folder, *random_rich_story(rng))


def hub_story(rng, folder):
    saved(folder, random_hub_story(rng))


def stories(make, tmp_path, number):
    for seed in range(int(os.environ.get("PEXGRAPH_STORIES", number))):
        (folder := tmp_path / str(seed)).mkdir()
        graph = make(Random(seed), folder)
        try:
            _, linked = load_graphs(find_inputs(folder), pexgraph.Options(), refused := [])
        except pexgraph.PexgraphError:
            continue
        if not any(diagnostic.severity == "error" for diagnostic in refused):
            yield folder, graph, search_naively(linked, graph or "t:main", 4000)


def summarised(result):
    locks = [finding for finding in result.findings if finding.code == SOFTLOCK]
    faults = [finding for finding in result.findings if finding.route and finding.code != SOFTLOCK]
    return {
        "endings": sorted((ending.node, len(ending.route.choose)) for ending in result.endings),
        "faults": sorted((fault.node, fault.code, len(fault.route.choose)) for fault in faults),
        "softlocks": sorted((lock.node, len(lock.route.choose)) for lock in locks if lock.route.choose),
        "never_ends": any(not lock.route.choose for lock in locks),
    }


def unshown(findings):
    return Counter((finding.node, finding.kind) for finding in findings if finding.kind in ("line", "option"))


def assert_replays(result, folder, graph):
    for ending in (ending for ending in result.endings if ending.route):
        played, stage = replay(folder, ending.route, graph=graph)
        assert played.ok and not stage.is_asking
        picks = [event["options"][event["chosen"] - 1] for event in stage.events if event["event"] == "choice"]
        for written, shown in zip([*ending.route.picks, ending.text], [*picks, stage.last_line], strict=True):
            assert re.search(".*".join(map(re.escape, written.split("{...}"))) + "$", shown)
    for finding in result.findings:
        if finding.route and finding.code != SOFTLOCK:
            assert replay(folder, finding.route, graph=graph)[0].fault == finding.code
        elif finding.route and "without asking" not in finding.message:
            played, stage = replay(folder, finding.route, 300, graph=graph)
            assert played.fault or stage.is_asking or stage.patience < 0


@pytest.mark.parametrize("plays_first", [True, False])
@pytest.mark.parametrize(("make", "number"), [(hub_story, 30), (rich_story, 10), (ir_story, 20)])
def test_it_agrees_with_a_naive_search(make, number, plays_first, tmp_path, monkeypatch):
    if not plays_first:  # in stories this small, they would leave the exhaustive search little to find
        monkeypatch.setattr(search.Steering, "search", lambda *arguments: None)
    compared = Counter()
    for folder, graph, naive in stories(make, tmp_path, number):
        result = explore(folder, 20_000 if naive.is_complete else 3000, graph=graph)
        found, expected = summarised(result) if result.complete else {}, vars(naive)
        assert_replays(result, folder, graph)
        if naive.is_complete:
            assert result.complete, folder
            assert found == {key: expected[key] for key in found}, folder
            left_out = any(doubt.code == "EXPLORE_LEFT_OUT" for doubt in result.diagnostics)
            assert unshown(result.findings) <= Counter(naive.unshown), folder
            assert left_out or unshown(result.findings) == Counter(naive.unshown), folder
            compared.update(key for key in [*found, "unshown"] if expected[key])
        elif result.complete:  # its counters are endless only to the naive search
            assert all(set(expected[key]) <= set(found[key]) for key in ("endings", "faults")), folder
            assert unshown(result.findings) <= Counter(naive.unshown), folder
            compared["endless"] += 1
        else:
            assert not unshown(result.findings), folder
    assert compared["endings"] and compared["unshown"]
    assert make is not hub_story or (compared["softlocks"] and compared["faults"] and compared["endless"])


def test_the_steered_search_alone_claims_nothing_false(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "search_exhaustively", lambda *given: setattr(given[-1], "ran_out_of", "time"))
    softlocks = 0
    for folder, graph, naive in stories(hub_story, tmp_path, 25):
        result = explore(folder, 4000)
        assert not result.complete and not unshown(result.findings)
        assert_replays(result, folder, graph)
        if naive.is_complete:
            found = summarised(result)
            assert (found["endings"], found["faults"]) == (naive.endings, naive.faults), folder
            assert unshown(result.unseen) == Counter(naive.unshown), folder
            assert not (found["softlocks"] or found["never_ends"]) or naive.softlocks or naive.never_ends, folder
            softlocks += bool(found["softlocks"])
    assert softlocks


def test_the_steered_search_finishes_an_errand_in_a_submenu_before_it_spoils_it(tmp_path, monkeypatch):
    monkeypatch.setattr(search, "search_exhaustively", lambda *given: setattr(given[-1], "ran_out_of", "time"))
    monkeypatch.setattr(steered, "_MAX_NEARBY", 1)
    lines = ["graph t:main", "var step = 0 in 0..40", "var spoilt = false"]
    lines += ["== hub", "choice", '  * "Errands" -> errands', '  * "Stop"', "    end"]
    for n in range(3):
        lines += [f'  * "Idle {n}"', "    set spoilt = true"]
    lines += ["-> hub", "== errands", "choice", '  * "Back"']
    for n in range(40):
        lines += [f'  * "Step {n}" if step == {n} and not spoilt', f"    set step = {n + 1}"]
    lines += ['"Done" if step == 40', "-> hub"]
    result = explore(saved(tmp_path, "\n".join(lines)), 12_000)
    assert not unshown(result.unseen)
