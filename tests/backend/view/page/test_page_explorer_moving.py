"""Panning, zooming and going back, in a wide window and a narrow one."""

import pytest
from browsing import NARROW, box, expect, option, titles
from viewed import drawn, else_if_chain, graph_of, saved, say

WAYS = 150


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chain")
    return drawn(saved(folder, else_if_chain(WAYS)), folder / "chain.html")


def middle(locator):
    area = locator.bounding_box()
    return area["x"] + area["width"] / 2, area["y"] + area["height"] / 2


def drag(page, locator, across, down):
    x, y = middle(locator)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + across, y + down, steps=3)
    page.mouse.up()


def test_back_and_reload_return_to_the_very_place(visit, chain):
    page = visit(chain, "?kept#main#then9")
    page.fill("#search", "way 9")
    drag(page, page.locator("#canvas"), 30, -50)
    page.click("#zoom-in")
    page.locator("#story").get_by_text("== then60", exact=True).scroll_into_view_if_needed()
    view, scroll = page.locator("#sheet").get_attribute("style"), page.evaluate("byId('story').scrollTop")

    def expect_as_it_was():
        expect(page).to_have_url(f"{chain.as_uri()}?kept#main#then9")
        expect(page.locator("#sheet")).to_have_attribute("style", view)
        expect(page.locator("#story")).to_have_js_property("scrollTop", scroll)
        expect(page.locator("#list a").first).to_contain_text("Way 9")

    page.locator("#sheet .stub").nth(9).click()
    expect(titles(page, "selected")).to_have_text(["exit"])
    assert "?kept#" in page.url
    page.fill("#search", "")
    page.go_back()
    expect_as_it_was()
    page.reload()
    expect_as_it_was()
    page.click("#play-tab")
    page.reload()
    expect(option(page, "Start")).to_be_visible()


def test_a_long_diagram_can_be_seen_when_it_fits_and_cannot_be_lost(visit, chain):
    page = visit(chain, "#main")
    page.click("#fit")
    for title in ("if0", f"then{WAYS - 1}"):
        expect(box(page, title)).to_be_in_viewport()
    expect(box(page, "if0")).to_have_css("background-color", "rgb(26, 127, 75)")  # solid, and not the paper's
    assert page.evaluate("parseFloat(getComputedStyle(document.querySelector('#sheet .link')).strokeWidth)") > 8
    for _ in range(3):
        drag(page, page.locator("#canvas"), 0, 400)
    expect(box(page, "if0")).to_be_in_viewport()


def test_the_panes_are_resized_by_mouse_and_key(visit, chain):
    page = visit(chain, "#main")
    widths = [page.locator(pane).bounding_box()["width"] for pane in ("#sidebar", "#panel")]
    drag(page, page.locator("#list-grip"), 200, 0)
    page.locator("#panel-grip").press("ArrowLeft")
    page.reload()
    expect(box(page, "if0")).to_be_attached()
    now = [page.locator(pane).bounding_box()["width"] for pane in ("#sidebar", "#panel")]
    assert now == pytest.approx([widths[0] + 200, widths[1] + 32], abs=2)


def test_a_narrow_window_keeps_all_in_sight(visit, ferry):
    page = visit(ferry, "#", NARROW)
    page.click("#browse")
    page.fill("#search", "says lamps")
    page.locator("#list a").click()
    for marked in ("#sheet .marked", "#story .marked"):
        expect(page.locator(marked).first).to_be_in_viewport(ratio=0.9)
    expect(page.locator("#list")).to_be_hidden()
    page.click("#play-tab")
    option(page, "Start").click()
    expect(option(page, "Ask why")).to_be_attached()
    height = page.locator("#play").bounding_box()["height"]
    page.click("#enlarge")
    assert NARROW["height"] / 2 < height < page.locator("#play").bounding_box()["height"] - 100
    sizes = page.evaluate("[document.documentElement.scrollWidth, document.documentElement.scrollHeight]")
    assert sizes == [NARROW["width"], NARROW["height"]]


def test_one_finger_pans_and_two_zoom(visit, browser, chain):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be sent touches")
    page = visit(chain, "#main#then9", NARROW, has_touch=True)
    touch, target = page.context.new_cdp_session(page), box(page, "then9")

    def swipe(*moments):
        for at, points in enumerate([*moments, []]):
            kind = "touchStart" if at == 0 else "touchMove" if points else "touchEnd"
            fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    (x, y), width = middle(target), target.bounding_box()["width"]
    swipe(*([(x - reach, y), (x + reach, y)] for reach in (40, 60, 80)))
    assert (*middle(target), target.bounding_box()["width"]) == pytest.approx((x, y, 2 * width), abs=2)
    swipe(*([(x, y - lift)] for lift in (0, 30, 60)))
    assert middle(target) == pytest.approx((x, y - 60), abs=2)


def test_a_wider_font_cuts_no_text(visit, tmp_path):
    graph = graph_of({"quay": [say("The tide will turn at six.", "Harbour master")], "mmm": []}, [("quay", "mmm")])
    page = visit(drawn(saved(tmp_path, graph), tmp_path / "quay.html"), "#")
    page.add_style_tag(content=":root { --sans: monospace }")
    box(page, "t:main").click()
    expect(box(page, "quay")).to_be_visible()
    overflows = page.locator("#sheet .box > div").evaluate_all("all => all.map(e => e.scrollWidth - e.clientWidth)")
    assert len(overflows) == 4 and max(overflows) <= 1
    assert page.locator("#sheet .box > div[style*=font-size]").count()
