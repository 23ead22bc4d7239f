"""Drives the page in Chromium."""

import json
import shutil
from random import Random
from urllib.parse import quote

import pytest
from golden import ROOT
from packs import compile_to
from playing import Recorder
from random_rich_stories import random_rich_story
from viewed import (
    EVERY_LOOK,
    FERRY,
    HOSTILE,
    HOSTILE_ID,
    PAPYRUS,
    WITH_PLUGIN,
    drawn,
    graph_of,
    hostile_graph,
    saved,
    say,
)

import pexgraph
from pexgraph import Options
from pexgraph.middle.graph.ir import DEFAULT_UNMET_TEXT
from pexgraph.middle.lift.status import LEVEL_TITLES

playwright = pytest.importorskip("playwright.sync_api", reason="the page's tests need playwright")
expect = playwright.expect

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome", "chrome"))), None)
if CHROMIUM is None:
    pytest.skip("the page's tests need chromium on PATH", allow_module_level=True)

CASES = json.loads((ROOT / "tests/runtime/player_cases.json").read_text("utf-8"))["cases"]


@pytest.fixture(scope="module")
def tab():
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM)
        yield browser.new_page(viewport={"width": 1400, "height": 900}, reduced_motion="reduce")
        browser.close()


@pytest.fixture
def visit(tab):
    """Opens a page. It must raise no error, and ask for nothing but itself."""
    complaints, requests = [], []
    listeners = {"pageerror": complaints.append, "console": complaints.append, "request": requests.append}
    listeners = {event: lambda news, note=note: note(news) for event, note in listeners.items()}

    def open_page(path, address=""):
        tab.goto("about:blank")
        tab.goto(path.as_uri() + address)
        tab.wait_for_selector("#sheet .box")
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert (complaints, len(requests)) == ([], 1)


@pytest.fixture(scope="module")
def ferry(tmp_path_factory):
    return drawn(FERRY, tmp_path_factory.mktemp("page") / "ferry.html")


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    return drawn(PAPYRUS, tmp_path_factory.mktemp("page") / "scripts.html", WITH_PLUGIN)


def box(page, title):
    return page.locator("#sheet .box").filter(has=page.get_by_text(title, exact=True)).first


def titles(page, kind):
    return page.locator(f"#sheet .box.{kind} .title b")


def option(page, text):
    return page.locator("#options button", has_text=text)


def flag(page, name):
    return page.locator("#flags").get_by_label(name, exact=True)


def start_play(page):
    page.keyboard.press("p")
    option(page, "Start").click()


def test_the_player_passes_the_shared_cases(visit, ferry):
    run_case = (ROOT / "tests/backend/view/cases/run_case.js").read_text("utf-8")
    outcomes = visit(ferry).evaluate(run_case, [json.dumps(CASES), DEFAULT_UNMET_TEXT])
    for case, outcome in zip(CASES, json.loads(outcomes), strict=True):
        assert outcome == {key: case[key] for key in ("name", "events", "fault", "final")} | {"unused": 0}
        assert all(isinstance(outcome["final"][name], bool) == isinstance(v, bool) for name, v in case["final"].items())


def test_from_the_map_through_an_edge_to_another_graph_and_back(visit, ferry):
    page = visit(ferry, "#")
    box(page, "ferry:main").click()
    expect(page.locator("h1")).to_have_text("ferry:main")
    page.keyboard.press("0")
    box(page, "» ferry:town").click()
    expect(page.locator("#list [aria-current]")).to_have_text("ferry:town")
    expect(titles(page, "selected")).to_have_text(["square"])
    page.go_back()
    expect(page.locator("h1")).to_have_text("ferry:main")


def test_an_adapted_mods_page_opens_onto_its_story(visit, tmp_path):
    assert pexgraph.adapt(ROOT / "corpus/lantern", tmp_path / "story", Options(namespace="lantern")).ok
    page = visit(drawn(tmp_path / "story", tmp_path / "lantern.html"))
    expect(page.locator("#play-tab")).to_have_attribute("aria-selected", "true")
    option(page, "Talk to").click()
    page.locator("#options button").first.click()
    expect(page.locator("#transcript .speaker").first).to_be_visible()


def test_search_finds_names_and_lines(visit, ferry):
    page = visit(ferry, "#")
    page.keyboard.type("/FAR_")
    expect(page.locator("#list a").first).to_have_text("ferry:far_bank")
    page.fill("#search", "says lamps")
    expect(page.locator("#list h2")).to_have_text(["1 line"])
    page.keyboard.press("Enter")
    expect(titles(page, "selected")).to_have_text(["why"])
    expect(page.locator("#story .selected")).to_contain_text("He says lamps")
    page.fill("#search", "no such words")
    expect(page.locator("#list")).to_have_text("Nothing found.")


def test_the_page_has_the_reports_figures(visit, scripts, tmp_path):
    summary = compile_to(PAPYRUS, "story", tmp_path, WITH_PLUGIN).summary
    figures = json.loads((tmp_path / "porting-report.json").read_bytes())["summary"]
    page = visit(scripts)
    assert f"; {page.locator('#headline').inner_text()}; " in summary
    for level, words in LEVEL_TITLES.items():
        expect(page.locator(f"#facts .{level}")).to_have_text(f"{words}: {figures['all'][level]}")
        expect(page.locator(f"#level [value={level}]")).to_have_text(f"{words} ({figures['all'][level]})")
    page.select_option("#level", "text")
    assert sum(map(int, page.locator("#list summary small").all_inner_texts())) == figures["withText"]["functions"]


def test_the_list_filters_by_porting_status(visit, scripts):
    page = visit(scripts, "#script=SupplyLocker")
    page.select_option("#level", "provider")
    page.fill("#search", ".")
    expect(page.locator("#list .level:not(.provider)")).to_have_count(0)
    page.locator("#list a").first.click()
    expect(page.locator("#status")).to_have_text("needs a provider")
    page.locator("#facts div", has_text="Because it").locator("a").first.click()
    expect(page.locator("#sheet .selected .row.required").first).to_be_visible()


def test_a_node_its_story_and_its_assembly_select_each_other(visit, tmp_path):
    page = visit(drawn(PAPYRUS, tmp_path / "exact.html", Options(exact=True), "tollbridge.showgatemenu"))
    expect(page.locator("h1")).to_have_text("TollBridge › ShowGateMenu")
    expect(page.locator("#views")).to_be_hidden()
    for part in ("Story", "Assembly"):
        page.get_by_role("button", name=part).click()
    box(page, "b0").locator(".title").click()
    expect(page.locator("#story .selected")).to_contain_text("pex:callmethod Show ::GateMenu_var")
    expect(page.locator("#assembly .selected")).to_contain_text("CALLMETHOD Show ::GateMenu_var")
    page.locator("#story").get_by_text("== b2", exact=True).click()
    expect(titles(page, "selected")).to_have_text(["b2"])
    call = page.locator("#assembly p", has_text="CALLMETHOD ShowHaggleMenu")
    call.get_by_text("CALLMETHOD").click()
    expect(page.locator("#sheet .selected")).to_contain_text("ShowHaggleMenu(")
    call.locator("a").click()
    expect(page.locator("h1")).to_have_text("TollBridge › ShowHaggleMenu")


def test_a_function_as_written_is_linked_to_its_source_by_line(visit, scripts):
    page = visit(scripts, "#TollBridge.ShowGateMenu")
    page.get_by_role("button", name="As written").click()
    expect(page.locator("#sheet .box.choice")).to_have_count(0)
    page.locator("#sheet .row", has_text="GateMenu.Show(").click()
    expect(page.locator("#papyrus .marked")).to_contain_text("GateMenu.Show(")
    page.locator("#papyrus p", has_text="ElseIf").first.click()
    condition = page.locator("#papyrus .marked").inner_text().partition("ElseIf ")[2]
    expect(page.locator("#sheet .label .marked")).to_contain_text(condition)
    assert page.url.rpartition("#@")[2].isdigit()
    page.locator("#papyrus p", has_text="ShowHaggleMenu").locator("a").click()
    expect(page.locator("h1")).to_have_text("TollBridge › ShowHaggleMenu")
    expect(page.locator("#plain-view")).to_have_attribute("aria-pressed", "true")


def test_the_selection_goes_from_one_view_to_the_other(visit, scripts):
    page = visit(scripts, "#TollBridge.ShowGateMenu")
    page.locator("#sheet .box.choice").first.click()
    expect(page.locator("#papyrus .selected").first).to_contain_text("GateMenu.Show(")
    page.keyboard.press("s")
    expect(page.locator("#sheet .selected")).to_contain_text("GateMenu.Show(")
    page.keyboard.press("s")
    expect(page.locator("#sheet .selected.choice")).to_have_count(1)
    page.keyboard.press("s")
    start_play(page)
    expect(page.locator("#sheet .current.choice")).to_have_count(1)


def test_a_ported_menu_plays_and_knows_its_assembly(visit, scripts):
    page = visit(scripts, "#TollBridge.ShowGateMenu")
    page.locator("#sheet .box.choice").first.click()
    expect(page.locator("#assembly .selected").first).to_contain_text("CALLMETHOD Show ::GateMenu_var")
    start_play(page)
    option(page, "Haggle").click()
    expect(page.locator("#transcript .picked")).to_have_text("Haggle")


def test_a_link_to_nothing_says_so(visit, ferry):
    expect(visit(ferry, "#lost%").locator("#note")).to_have_text("There is no graph lost% in this page.")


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


def test_keys_and_the_mouse_move_about(visit, ferry):
    page = visit(ferry, "#main")
    page.keyboard.press("Escape")
    for title in ("dock", "bargain"):
        page.keyboard.press("ArrowDown")
        expect(page.locator("#story .selected")).to_contain_text(f"== {title}")
    before = box(page, "dock").bounding_box()
    page.mouse.move(before["x"] + 20, before["y"] + 20)
    page.mouse.down()
    page.mouse.move(before["x"] + 70, before["y"] + 120, steps=4)
    page.mouse.up()
    assert box(page, "dock").bounding_box()["y"] == pytest.approx(before["y"] + 100, abs=1)
    expect(titles(page, "selected")).to_have_text(["bargain"])  # a drag is no click
    page.keyboard.press("+")
    assert box(page, "dock").bounding_box()["width"] == pytest.approx(before["width"] * 1.3, abs=1)


def test_light_and_dark(visit, ferry):
    page = visit(ferry)
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 246, 243)")
    page.click("#theme")
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 22, 27)")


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
  const pack = await Pack.open(), seen = [];
  const session = new Session(await pack.allGraphs(), "t:main", [], draws, pack.startingValues);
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
