"""The page's player, and its Play tab."""

import json
from random import Random
from urllib.parse import quote

import pytest
from browsing import expect, flag, option, start_play, titles
from golden import ROOT
from playing import Recorder
from random_rich_stories import random_rich_story
from viewed import (
    EVERY_LOOK,
    HOSTILE,
    HOSTILE_ID,
    drawn,
    graph_of,
    hostile_graph,
    saved,
    say,
)

import pexgraph
from pexgraph import Options
from pexgraph.middle.graph.ir import DEFAULT_UNMET_TEXT

CASES = json.loads((ROOT / "tests/runtime/player_cases.json").read_text("utf-8"))["cases"]


def test_the_player_passes_the_shared_cases(visit, ferry):
    run_case = (ROOT / "tests/backend/view/cases/run_case.js").read_text("utf-8")
    outcomes = visit(ferry).evaluate(run_case, [json.dumps(CASES), DEFAULT_UNMET_TEXT])
    for case, outcome in zip(CASES, json.loads(outcomes), strict=True):
        assert outcome == {key: case[key] for key in ("name", "events", "fault", "final")} | {"unused": 0}
        assert all(isinstance(outcome["final"][name], bool) == isinstance(v, bool) for name, v in case["final"].items())


def test_an_adapted_mods_page_opens_onto_its_story(visit, tmp_path):
    assert pexgraph.adapt(ROOT / "corpus/lantern", tmp_path / "story", Options(namespace="lantern")).ok
    page = visit(drawn(tmp_path / "story", tmp_path / "lantern.html"))
    expect(page.locator("#play-tab")).to_have_attribute("aria-selected", "true")
    option(page, "Talk to").click()
    page.locator("#options button").first.click()
    expect(page.locator("#transcript .speaker").first).to_be_visible()


def test_play_lights_the_path_and_steps_back(visit, ferry):
    page = visit(ferry, "#ferry:main")
    start_play(page)
    expect(page.locator("#transcript .bold")).to_have_text("Come before they drain the mill pond.")
    expect(option(page, "You have too few coins")).to_be_disabled()
    page.keyboard.press("2")
    expect(titles(page, "visited")).to_have_text(["dock", "bargain", "why"])
    expect(titles(page, "current")).to_have_text(["bargain"])
    expect(page.locator("#sheet .link.taken")).to_have_count(3)
    expect(flag(page, "knows_bell")).to_have_value("true")
    expect(option(page, "Ask why")).to_have_count(0)
    page.click("#back")
    expect(flag(page, "knows_bell")).to_have_value("false")
    expect(option(page, "Ask why")).to_be_enabled()
    expect(titles(page, "visited")).to_have_text(["dock", "bargain"])


def test_a_changed_flag_opens_an_option_and_play_crosses_graphs(visit, ferry):
    page = visit(ferry, "#main")
    start_play(page)
    flag(page, "coins").fill("7")
    page.keyboard.press("Enter")
    option(page, "Pay him").click()
    expect(page.locator("h1")).to_have_text("ferry:crossing")
    expect(flag(page, "coins")).to_have_value("4")
    page.click("#restart")
    expect(page.locator("h1")).to_have_text("ferry:main")
    expect(flag(page, "coins")).to_have_value("2")
    expect(page.locator("#transcript")).to_be_empty()


def test_node_by_node_to_a_fault_and_again_with_another_flag(visit, tmp_path):
    page = visit(drawn(EVERY_LOOK, tmp_path / "inn.html", graph="main"))
    page.keyboard.press("p")
    flag(page, "coins").fill("3")
    page.check("#by-node")
    for words in ("Start", "Continue", "A room"):
        option(page, words).click()
    expect(titles(page, "current")).to_have_text(["room"])
    option(page, "Continue").click()
    expect(page.locator("#options")).to_contain_text("Nobody provides pex:iadd")
    flag(page, "coins").fill("")
    page.keyboard.press("Enter")
    page.uncheck("#by-node")
    option(page, "Start").click()
    expect(option(page, "A room")).to_be_disabled()


def test_a_step_back_keeps_earlier_rolls_and_endless_talk_pauses(visit, tmp_path):
    bodies = {"roll": [], "heads": [say("heads")], "tails": [say("tails")]}
    edges = [("roll", "heads", {"weight": 1}), ("roll", "tails"), ("heads", "roll"), ("tails", "roll")]
    page = visit(drawn(saved(tmp_path, graph_of(bodies, edges)), tmp_path / "coin.html"), "#main")
    start_play(page)
    rolls = page.locator("#transcript p").all_text_contents()
    assert (len(rolls), set(rolls)) == (200, {"heads", "tails"})
    option(page, "Continue").click()
    page.keyboard.press("b")
    assert page.locator("#transcript p").all_text_contents() == rolls


def test_hostile_text_stays_text(visit, tmp_path):
    source = saved(tmp_path, hostile_graph()).rename(tmp_path / "{{code}} &lt; '.json")
    page = visit(drawn(source, tmp_path / "out.html"), f"#{quote(HOSTILE_ID)}#__proto__")
    expect(page.locator("#home")).to_have_text("{{code}} &lt; '")
    expect(page.locator("h1")).to_have_text(HOSTILE_ID)
    expect(page.locator("#story .selected")).to_contain_text('"done"')
    assert set(page.locator("#sheet .row").all_text_contents()) >= set(HOSTILE)
    page.fill("#search", "<img")
    expect(page.locator("#list a").first).to_contain_text("<img src=x")
    page.keyboard.press("Escape")
    start_play(page)
    assert page.locator("#transcript .speaker").all_text_contents() == HOSTILE
    assert page.locator("#options span").all_text_contents() == HOSTILE
    page.keyboard.press("1")
    expect(titles(page, "current")).to_have_text(["__proto__"])
    expect(page.locator("img, b:not(.title > b)")).to_have_count(0)


PLAY_IN_PAGE = """async ([picks, draws]) => {
  const story = await unpack("story"), graphs = new Map(story.graphs.map(graph => [graph.id, graph]));
  const session = new Session(graphs, "t:main", [], draws, story.startingValues);
  session.make({});
  for (const pick of picks) if (session.pause.event === "choice") session.make({ option: pick });
  return session.transcript.filter(line => !line.op).map(line => plainText(line.text));
}"""


@pytest.mark.parametrize("seed", range(8))
def test_the_player_agrees_on_random_rich_stories(visit, seed, tmp_path):
    (tmp_path / "t.story").write_text("".join(random_rich_story(Random(seed))), "utf-8")
    stage, rng = Recorder(rng=Random(seed), patience=40), Random(seed)
    pexgraph.play(tmp_path / "t.story", stage, seed=seed)
    picks = [event["chosen"] - 1 for event in stage.events if event["event"] == "choice"]
    shown = (event for event in stage.events if event["event"] in ("say", "choice"))
    expected = [event["text"] if "text" in event else event["options"][event["chosen"] - 1] for event in shown]
    assert pexgraph.view(tmp_path / "t.story", tmp_path / "t.html").ok
    lines = visit(tmp_path / "t.html").evaluate(PLAY_IN_PAGE, [picks, [rng.random() for _ in range(200)]])
    assert expected and lines[: len(expected)] == expected


def test_a_call_is_followed_and_only_the_authors_flags_show(visit, tmp_path):
    page = visit(drawn(ROOT / "corpus/light", tmp_path / "light.html"), "#main")
    start_play(page)
    for text, graph in (("pen has ink", "main"), ("chandler", "shop"), ("A crowbar (5s)", "shop"), ("Leave", "main")):
        option(page, text).click()
        expect(page.locator("h1")).to_have_text(f"light:{graph}")
    expect(flag(page, "purse")).to_have_value("4")
    expect(page.locator("#options .prompt")).to_have_text("It is 1 o'clock.")
    expect(page.locator("body")).not_to_contain_text("@-", use_inner_text=True)
