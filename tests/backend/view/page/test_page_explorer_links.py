"""Reasons, callers and search lead to the very line."""

import pytest
from browsing import box, expect, titles
from lighthouse import TRIMS, write_lighthouse
from packs import put
from viewed import drawn

SAYINGS = """graph t:main
== start
set lantern = 1
"Bring a lantern, or don’t come."
Ilse: ["She said ", bold "\\"never\\"", " at the café."]
choice
  * "Lantern" -> start
  * "Don't" -> far
== far
"Far off."
"""


@pytest.fixture(scope="module")
def lighthouse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lighthouse")
    return drawn(write_lighthouse(folder / "scripts"), folder / "out.html")


def expect_marked(page, **texts):
    """Each is in sight, in the view of that id."""
    for view, text in texts.items():
        marked = page.locator(f"#{view} .marked").last
        expect(marked).to_contain_text(text)
        expect(marked).to_be_in_viewport(ratio=0.9)


def test_a_reason_in_an_inlined_call_shows_that_functions_line(visit, lighthouse):
    page = visit(lighthouse, "#keeper.wake")
    page.get_by_role("button", name="Assembly").click()
    page.get_by_role("link", name="does arithmetic (line 31 of Climb)").click()
    expect_marked(page, sheet="wicks = ", story="pex:iadd", papyrus="wicks = steps + cans", assembly="IADD wicks")
    expect(page.locator("#papyrus-part .inlined")).to_have_text("Of Climb, inlined here through line 21")
    page.keyboard.press("s")
    expect(page.locator("h1")).to_have_text("Keeper › Climb")
    expect_marked(page, sheet="wicks = steps + cans", papyrus="wicks = steps + cans", assembly="IADD wicks")
    page.go_back()
    box(page, "start").locator(".title").click()
    expect(page.locator("#papyrus")).to_contain_text("Function Wake")
    expect(page.locator("#papyrus-part .inlined")).to_be_hidden()


def test_a_reason_that_its_box_leaves_out_is_shown_and_a_fold_opens(visit, lighthouse):
    page = visit(lighthouse, "#keeper.stock")
    page.get_by_role("link", name="builds a string").click()
    expect_marked(page, sheet="label += label", story="pex:strcat", papyrus="label += label")
    page.keyboard.press("s")
    expect(page.locator("#story")).to_be_hidden()
    expect_marked(page, sheet="label += label", papyrus="label += label")
    page.goto(f"{lighthouse.as_uri()}#keeper.patrol#start")
    page.get_by_role("link", name="line 300 of Search").click()
    expect(page.locator("#sheet .selected")).to_contain_text("inlined call")
    expect_marked(page, sheet="cans *= wicks", story="pex:imul", papyrus="cans *= wicks")
    page.locator("#sheet .row", has_text="» Search").click()
    expect(page.locator("h1")).to_have_text("Keeper › Search")


def test_callers_are_counted_and_open_at_their_call(visit, lighthouse):
    page = visit(lighthouse, "#lamp.trim")
    expect(page.locator("#callers > button")).to_have_text(f"Comes from {TRIMS + 2}")
    shown = page.locator("#callers a").count()
    page.get_by_role("button", name=f"{TRIMS + 2 - shown} more").click()
    expect(page.locator("#callers a")).to_have_count(TRIMS + 2)
    page.get_by_role("link", name="Keeper.Watch").click()
    expect_marked(page, papyrus="Light.Trim()")
    expect(page.locator("#overrides a")).to_have_text(["Beacon.Trim"])
    page.go_back()
    expect(page.locator("#callers a")).to_have_count(TRIMS + 2)
    page.select_option("#level", "provider")
    expect(page.locator("#list summary", has_text="Keeper")).to_be_visible()
    expect(page.locator("#list summary", has_text="Gull")).to_have_count(0)  # whose GotoState alone needs one


def test_search_finds_what_a_reader_sees_first(visit, tmp_path):
    page = visit(drawn(put(tmp_path / "t.story", SAYINGS), tmp_path / "t.html"), "#main")
    found = page.locator("#list .found span")
    for typed, wanted in {
        "lantern": ["Lantern", "Bring a lantern, or don’t come.", "set lantern = 1"],
        "don't": ["Don't", "Bring a lantern, or don’t come."],
        "DON’T  come": ["Bring a lantern, or don’t come."],
        "cafe ilse": ['She said "never" at the café.'],
        "said “never” at": ['She said "never" at the café.'],
    }.items():
        page.fill("#search", typed)
        expect(found).to_have_text(wanted)
    expect(page.locator("#list mark")).to_have_text('said "never" at')
    page.keyboard.press("Enter")
    expect_marked(page, sheet="never", story="She said")
    page.locator("#sheet .selected .row", has_text="• Don't").click()
    expect(titles(page, "selected")).to_have_text(["far"])


def test_search_finds_papyrus_last_and_lists_the_rest_when_asked(visit, lighthouse):
    page = visit(lighthouse)
    page.keyboard.type("/trim")
    expect(page.locator("#list h2")).to_contain_text(["Names", "Story code", "Papyrus"])
    page.fill("#search", "Light.Trim()")
    expect(page.locator("#list h2")).to_have_text([f"Papyrus {TRIMS + 1}"])
    page.locator("#list .more").click()
    expect(page.locator("#list a")).to_have_count(TRIMS + 1)
    page.locator("#list a", has_text="Keeper.Round8").click()
    expect_marked(page, sheet="Light.Trim()", papyrus="Light.Trim()")


def test_a_stale_address_says_what_is_gone(visit, lighthouse):
    page = visit(lighthouse, "#keeper.rest#gone")
    expect(page.locator("#note")).to_have_text("There is no node gone in this graph.")
    for address, note in {
        "#keeper.rest#start#99": "There is no line 99 under start in this graph.",
        "#keeper.rest#+99": "There is no instruction 99 in this graph.",
        "#keeper.rest#@99": "There is no line 99 in this graph.",
        "#script=Gone": "There is no script Gone in this page.",
        "#keeper.rest#start": "",
    }.items():
        page.goto(lighthouse.as_uri() + address)
        expect(page.locator("#note")).to_have_text(note)
