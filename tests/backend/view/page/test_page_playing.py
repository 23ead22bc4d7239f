"""The page's Play tab."""

from urllib.parse import quote

from browsing import expect, flag, option, start_play, titles
from golden import ROOT
from viewed import (
    HOSTILE,
    HOSTILE_ID,
    drawn,
    graph_of,
    hostile_graph,
    page_of,
    saved,
    say,
)

import pexgraph
from pexgraph import Options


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
    assert page.locator("#options button > span").all_text_contents() == HOSTILE
    page.keyboard.press("1")
    expect(titles(page, "current")).to_have_text(["__proto__"])
    expect(page.locator("img, b:not(.title > b)")).to_have_count(0)


def test_a_call_is_followed_and_only_the_authors_flags_show(visit, tmp_path):
    page = visit(drawn(ROOT / "corpus/light", tmp_path / "light.html"), "#main")
    start_play(page)
    for text, graph in (("pen has ink", "main"), ("chandler", "shop"), ("A crowbar (5s)", "shop"), ("Leave", "main")):
        option(page, text).click()
        expect(page.locator("h1")).to_have_text(f"light:{graph}")
    expect(flag(page, "purse")).to_have_value("4")
    expect(page.locator("#options .prompt")).to_have_text("It is 1 o'clock.")
    expect(page.locator("body")).not_to_contain_text("@-", use_inner_text=True)


def test_a_fault_keeps_the_play_while_a_flag_is_mended(visit, tmp_path):
    story = """
    graph t:main
    == a
    "Before."
    set tries += 1, coins += 1
    map:open
    "After."
    """
    page = visit(page_of(tmp_path, story), "#main")
    page.keyboard.press("p")
    flag(page, "coins").fill("many")
    option(page, "Start").click()
    expect(page.locator(".diagnostic:visible")).to_contain_text('it holds "many", not a number, at t:main#a')
    flag(page, "coins").fill("+05")
    option(page, "Try again").click()
    expect(page.locator(".diagnostic:visible")).to_contain_text("Help: mark it optional")
    option(page, "Skip on").click()
    expect(page.locator("#transcript p")).to_contain_text(["Before.", "skipped", "After."])
    expect(flag(page, "coins")).to_have_value("6")
    expect(flag(page, "tries")).to_have_value("1")
    page.keyboard.press("Enter")
    expect(page.locator("#transcript p")).to_have_count(3)
    page.keyboard.press("r")
    expect(flag(page, "coins")).to_have_value('"many"')
    option(page, "Start").click()
    page.locator("#flags .kept:visible").click()
    expect(page.locator("#transcript")).to_have_text("Before.")
    page.click("#restart")
    expect(flag(page, "coins")).to_have_value("")


def test_a_play_lasts_through_other_graphs_a_reload_and_a_restart(visit, ferry):
    page = visit(ferry)
    option(page, "Ask why").click()
    page.locator("#list a", has_text="ferry:town").click()
    expect(page.locator("#to-play")).to_be_visible()
    page.reload()
    expect(page.locator("#transcript .picked")).to_be_visible()
    expect(flag(page, "knows_bell")).to_have_value("true")
    page.click("#start-here")
    expect(page.locator("#transcript .picked")).to_have_count(0)
    expect(option(page, "fountain")).to_be_visible()
    page.keyboard.type("bb")
    expect(page.locator("#transcript .picked")).to_contain_text("Ask why")
    expect(page.locator("h1")).to_have_text("ferry:main")


MENU = "graph t:main\nvar coins = 0 in 0..9\n== a\nchoice\n{}\n-> a\n".format(
    "".join(f'  * "No. {number}."\n' for number in range(1, 14)) + '  * "Pay" if coins > 6 else disable'
)


def test_each_click_and_number_answers_once(visit, tmp_path):
    page, picked = visit(page_of(tmp_path, MENU), viewport={"width": 1400, "height": 1600}), "#transcript .picked"
    option(page, "No. 3.").dblclick()
    page.keyboard.type("12")
    page.keyboard.type("19")
    page.keyboard.type("1\n")
    page.keyboard.type("4")
    expect(page.locator(picked)).to_have_text(["No. 3.", "No. 12.", "No. 1.", "No. 4."])
    expect(option(page, "Pay")).to_contain_text("Condition not met")
    flag(page, "coins").fill("77")
    expect(page.locator("#flags .need")).to_contain_text("a whole number from 0 to 9")
    page.keyboard.press("Backspace")
    option(page, "Pay").click()
    expect(page.locator(picked).last).to_have_text("Pay")


def test_new_lines_are_shown_from_the_first(visit, tmp_path):
    lines = "".join(f'"Line {number}."\n' for number in range(60))
    page = visit(page_of(tmp_path, f'graph t:main\n== a\nchoice\n  * "Go"\n{lines}-> a\n'))
    option(page, "Go").click()
    expect(page.locator("#transcript").get_by_text("Line 0.")).to_be_in_viewport()
    expect(page.locator("#unread")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.locator("#transcript .picked")).to_have_count(1)


def test_a_step_back_keeps_earlier_rolls_and_long_talk_pauses(visit, tmp_path):
    bodies = {"roll": [], "heads": [say("heads")], "tails": [say("tails")], "out": []}
    edges = [("roll", "heads", {"weight": 1}), ("roll", "tails"), ("heads", "roll"), ("tails", "roll")]
    edges.append(("roll", "out", {"weight": 1e-300}))
    page = visit(drawn(saved(tmp_path, graph_of(bodies, edges)), tmp_path / "coin.html"))
    expect(page.locator("#transcript p")).to_have_count(200)
    rolls = page.locator("#transcript p").all_text_contents()
    assert set(rolls) == {"heads", "tails"}
    option(page, "Continue").click()
    page.keyboard.press("b")
    assert page.locator("#transcript p").all_text_contents() == rolls


def test_loops_are_reported_in_the_play_and_in_the_warnings(visit, tmp_path):
    story = """
    graph t:counting
    == a
    set n += 1
    "Again."
    -> a

    graph waiting
    == a
    "Not yet."
    -> a if ready is unset

    graph silent
    == a
    -> a
    """
    page = visit(page_of(tmp_path, story))
    page.click("#play-story")
    expect(page.locator("#options")).to_contain_text(
        "repeats its lines without a choice or an end, through t:counting#a"
    )
    page.locator("#list a", has_text="waiting").click()
    page.click("#start-here")
    expect(page.locator("#options")).to_contain_text("through t:waiting#a")
    page.click("#warnings summary")
    page.locator("#warnings .diagnostic", has_text="LINT_NO_WAY_OUT").last.locator("a").click()
    expect(page.locator("h1")).to_have_text("t:silent")
    expect(page.locator("#status")).not_to_contain_text("provider")


def test_calls_and_sums_are_stepped_as_written(visit, tmp_path):
    story = """
    graph t:main
    const PRICE = 3
    var coins = 7
    == a
    call pay
    if coins > PRICE
      "Enough for another."
    end
    == pay
    set coins = coins - PRICE
    return
    """
    page = visit(page_of(tmp_path, story), "#main")
    page.keyboard.press("p")
    page.check("#by-node")
    page.check("#directions")
    option(page, "Start").click()
    expect(titles(page, "current")).to_have_text(["pay"])
    page.uncheck("#by-node")
    option(page, "Continue").click()
    steps = ["call pay", "set coins = coins - PRICE", "return", "Enough for another."]
    expect(page.locator("#transcript p")).to_have_text(steps)


def test_flags_are_filtered_and_the_games_are_marked(visit, tmp_path, scripts):
    story = """
    graph t:main
    var coins = 0
    var gold = 0
    == a
    read Gold001 gold
    "Rain." if is_raining and coins < gold

    graph world
    var is_raining = false
    """
    page = visit(page_of(tmp_path, story))
    page.select_option("#flag-kind", "game")
    expect(page.locator("#flags span")).to_have_text(["is_raining", "gold"])
    page.fill("#flag-filter", "RAIN")
    expect(page.locator("#flags span")).to_have_text(["is_raining"])
    page = visit(scripts, "#TollBridge.Approach")
    page.keyboard.press("p")
    expect(page.locator("#flags .game").first).to_be_attached()
    assert page.locator("#flags .game").count() < page.locator("#flags input").count()


def test_keys_do_no_harm_while_the_story_loads(visit, ferry):
    page = visit(ferry, "#main")
    page.evaluate("() => { storyLoading = new Promise(() => {}); }")
    page.keyboard.type("prb1")
    expect(page.locator("#restart")).to_be_disabled()
