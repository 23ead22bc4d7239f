"""Finding one's way in the page."""

import json

import pytest
from browsing import box, expect, option, start_play, titles
from packs import compile_to
from viewed import (
    PAPYRUS,
    WITH_PLUGIN,
    drawn,
)

from pexgraph import Options
from pexgraph.middle.lift.status import LEVEL_TITLES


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


def test_search_finds_names_and_lines(visit, ferry):
    page = visit(ferry, "#")
    page.keyboard.type("/FAR_")
    expect(page.locator("#list a").first).to_have_text("ferry:far_bank")
    page.fill("#search", "says lamps")
    expect(page.locator("#list h2")).to_have_text(["Lines and buttons 1"])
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
    page.locator("#reasons a").first.click()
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
