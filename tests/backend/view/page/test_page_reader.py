"""The reader, as a visual novel's player uses it."""

import wave

import pytest
from browsing import NARROW, expect
from golden import ROOT
from viewed import HOSTILE, drawn, hostile_graph, page_of, saved

import pexgraph
from pexgraph import Options

PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="16" height="9"><rect width="16" height="9"/></svg>'
INN = """
graph t:main
var coins = 5

== door
bg bg/inn.svg
bgm play bgm/fire.wav volume=0.5 fadeMs=0
cast show keeper cast/keeper.svg position=left
cast show guest cast/guest.svg position=right
Keeper: "A bed is three coins." voice=voice/bed.wav
call talk
bg bg/back-room.svg
cast hide guest
se se/door.wav
$"You sleep, with {coins} coins."

graph talk
== ask
"He waits."
choice "What now?"
  * "Pay"
    set coins -= 3
    Keeper: "Thank you."
  * "Bribe" if coins > 9 else disable
    "No."
  * "Stare"
    "He stares back."
return
"""


def make_inn(folder, story=INN):
    """It lacks back-room.svg and guest.svg."""
    for name in ("bg/inn.svg", "cast/keeper.svg", "bgm/fire.wav", "voice/bed.wav", "se/door.wav"):
        (path := folder / "art" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(PICTURE)
        if name.endswith(".wav"):
            with wave.open(str(path), "wb") as sound:
                sound.setparams((1, 1, 8000, 0, "NONE", ""))
                sound.writeframes(b"\x80" * 8000 * 30)
    return page_of(folder, story, reader=True, assets=folder / "art", title="The Inn")


@pytest.fixture(scope="module")
def inn(tmp_path_factory):
    return make_inn(tmp_path_factory.mktemp("inn"))


def button(page, name):
    return page.locator("#reader button:visible", has_text=name).first


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def reload(page):
    page.reload()
    expect(button(page, "Start")).to_be_visible()


def test_a_story_is_read_by_keyboard_alone(visit, inn):
    page = visit(inn)
    expect(page.locator("#book-title")).to_have_text("The Inn")
    expect(button(page, "Continue")).to_be_disabled()
    expect(page.locator("#sidebar, #canvas")).to_have_count(0)
    press(page, "Enter")
    expect(page.locator("#speaker")).to_have_text("Keeper")
    expect(page.locator("#line")).to_have_text("A bed is three coins.")
    expect(page.locator("#backgrounds img")).to_have_js_property("naturalWidth", 16)
    keeper, guest = (figure.bounding_box() for figure in page.locator(".figure").all())
    assert [round(box["x"] + box["width"] / 2) for box in (keeper, guest)] == [350, 1050]
    expect(page.locator(".figure.listening")).to_have_text("guest")
    press(page, "Space Enter Space Enter")  # the last two are too many, and answer nothing
    expect(page.locator("#line")).to_have_text("What now?")
    expect(button(page, "Bribe")).to_contain_text("Condition not met")
    press(page, "ArrowDown ArrowDown Enter")
    expect(page.locator("#line")).to_have_text("He stares back.")
    press(page, "ArrowLeft 1 Space")
    expect(page.locator("#line")).to_have_text("You sleep, with 2 coins.")
    expect(page.locator("#backgrounds")).to_have_text("back room")
    expect(page.locator(".figure")).to_have_count(1)
    press(page, "l")
    said = ["A bed is three coins.♪", "He waits.", "What now?", "Pay", "Thank you.", "You sleep, with 2 coins."]
    expect(page.locator(".backlog p")).to_have_text(said)
    press(page, "Escape Space Space")
    expect(page.locator(".the-end")).to_be_visible()
    press(page, "1")
    button(page, "2 missing assets").click()
    expect(page.locator(".missing li")).to_have_text(["assets/t/bg/back-room.svg", "assets/t/cast/guest.svg"])


def test_a_phone_shows_all_that_there_is_to_tap(visit, inn, browser):
    has_touch = browser.browser_type.name == "chromium"  # Firefox cannot be made to pretend
    page = visit(inn, viewport=NARROW, **{"has_touch": True} if has_touch else {})
    tap = page.touchscreen.tap if has_touch else page.mouse.click
    button(page, "Start").click()
    tap(200, 100)
    tap(100, 600)
    tap(100, 600)  # one too many
    expect(page.locator("#line")).to_have_text("What now?")
    for part in page.locator("#choices button, #quick button, #dialogue").all():
        expect(part).to_be_in_viewport(ratio=0.99)
        assert part.bounding_box()["height"] >= 40
    place = button(page, "Stare").bounding_box()
    tap(place["x"] + 99, place["y"] + 20)
    expect(page.locator("#line")).to_have_text("He stares back.")


def test_music_goes_on_and_a_voice_ends_with_its_line(visit, inn, browser):
    if browser.browser_type.name == "firefox":
        pytest.skip("without a sound card, Firefox plays nothing")
    page = visit(inn)
    button(page, "Start").click()
    expect(page.locator("audio.music")).to_have_js_property("volume", 0.5 * 0.8)
    expect(page.locator("audio.voice")).to_have_js_property("paused", False)
    press(page, "Space Space 1 Space")
    expect(page.locator("audio.voice")).to_have_count(0)
    expect(page.locator("audio.sound")).to_have_attribute("title", "assets/t/se/door.wav")
    expect(page.locator("audio.music")).to_have_js_property("paused", False)
    press(page, "Escape ArrowUp Enter")
    expect(page.locator("audio.music")).to_have_count(0)


def test_saves_survive_a_reload_and_a_new_start(visit, inn):
    page = visit(inn)
    press(page, "Enter Space Space s Enter 1")
    reload(page)
    press(page, "Enter")
    expect(page.locator("#line")).to_have_text("Thank you.")
    expect(page.locator(".figure")).to_have_count(2)
    press(page, "s")
    button(page, "Slot 1").click()
    expect(button(page, "Slot 1")).to_contain_text("again to replace it")
    reload(page)
    button(page, "Start").click()
    reload(page)
    button(page, "Start").click()
    press(page, "o")
    button(page, "An earlier play").click()
    press(page, "Space")
    expect(page.locator("#line")).to_have_text("You sleep, with 2 coins.")
    press(page, "o")
    button(page, "Slot 1").click()
    press(page, "3 Space")
    expect(page.locator("#line")).to_have_text("You sleep, with 5 coins.")


def test_a_save_follows_its_story_through_edits(visit, tmp_path):
    page = visit(make_inn(tmp_path))
    press(page, "Enter Space Space 1 s Enter")

    def load_in(story):
        make_inn(tmp_path, story)
        reload(page)
        button(page, "Load").click()
        button(page, "Slot 1").click()

    load_in(INN.replace("Thank you.", "Much obliged.").replace("call talk", '"A new line."\ncall talk'))
    expect(page.locator("#line")).to_have_text("Much obliged.")
    press(page, "Space")
    expect(page.locator("#line")).to_have_text("You sleep, with 2 coins.")
    load_in(INN.replace('"Pay"', '"Give in"'))
    expect(page.locator("#toasts")).to_contain_text("its scene starts again")
    expect(page.locator("#line")).to_have_text("He waits.")
    load_in(INN.replace("== ask", "== desk"))
    expect(page.locator("#toasts")).to_contain_text("the scene of this save is gone")
    load_in(INN)
    expect(page.locator("#line")).to_have_text("Thank you.")


def test_storage_that_is_damaged_or_full_is_said_to_be(visit, inn):
    page = visit(inn)
    press(page, "Enter")
    page.evaluate("""() => Object.keys(localStorage).forEach(key => (localStorage[key] = '{"format": 1}'))""")
    reload(page)
    press(page, "Enter")
    expect(page.locator("#toasts")).to_contain_text("This save is damaged")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error(); }; }")
    button(page, "Start").click()
    press(page, "s Enter")
    expect(page.locator("#toasts")).to_contain_text("Your place cannot be kept")
    expect(page.locator("#toasts")).to_contain_text("Not saved")


def test_waits_pass_by_themselves_or_at_a_click_and_auto_and_skip_go_on(visit, tmp_path):
    story = """
    graph t:main
    == a
    wait 600000
    "One."
    wait 30
    transition fade ms=40
    effect storm
    "Two."
    "Three."
    "Four."
    choice
      * "On"
    """
    page = visit(page_of(tmp_path, story, reader=True))
    press(page, "Enter")
    expect(page.locator("#dialogue")).to_be_hidden()
    page.mouse.click(900, 100)
    expect(page.locator("#line")).to_have_text("One.")
    button(page, "Auto").click()
    expect(page.locator("#toasts")).to_contain_text("storm")
    press(page, "f")
    expect(button(page, "On")).to_be_visible()
    expect(page.locator("#line")).to_have_text("Four.")
    expect(button(page, "Skip")).to_have_attribute("aria-pressed", "false")


def test_a_line_is_shown_whole_before_the_next(visit, tmp_path):
    page = visit(page_of(tmp_path, f'graph t:main\n== a\n"{"Word. " * 180}"\n"Next."\n', reader=True))
    button(page, "Settings").click()
    page.get_by_label("Text speed").press("Home")
    press(page, "Escape")
    button(page, "Start").click()
    expect(page.locator("#line .word").last).to_have_css("opacity", "0")
    press(page, "Space")
    expect(page.locator("#line .word").last).to_have_css("opacity", "1")
    press(page, "Space")
    expect(page.locator("#line .word").last).to_be_in_viewport()
    press(page, "Space")
    expect(page.locator("#line")).to_have_text("Next.")


def test_the_cover_is_the_first_background_and_a_broken_one_is_listed(visit, tmp_path):
    story = "graph t:main\n== a\ncall b\nbg bg/spoiler.svg\nend\n== b\nbg bg/opening.png\nchoice\n{}\nreturn\n"
    (tmp_path / "bg").mkdir()
    (tmp_path / "bg/opening.png").write_text("not a picture")
    options = "\n".join(f'  * "No. {number}."' for number in range(40))
    page = visit(page_of(tmp_path, story.format(options), reader=True, assets=tmp_path))
    expect(page.locator("#backgrounds")).to_have_text("opening")
    press(page, "Enter")
    expect(page.locator("#more-choices")).to_be_visible()
    press(page, "Escape ArrowUp Enter")
    expect(page.locator("#missing")).to_have_text("2 missing assets")


def test_a_fault_is_shown_and_can_be_skipped(visit, tmp_path):
    story = 'graph t:main\n== a\nmap:open\n"Past."\n-> b\n== b\nwait 1\n-> b\n'
    page = visit(page_of(tmp_path, story, reader=True))
    press(page, "Enter")
    expect(page.locator(".diagnostic")).to_contain_text("Nobody provides map:open, which t:main#a requires.")
    button(page, "Skip on").click()
    press(page, "Space")
    expect(page.locator(".diagnostic")).to_contain_text("loops without showing anything, through t:main#b")


def test_the_explorer_has_the_reader_as_a_mode(visit, tmp_path):
    ferry = ROOT / "corpus/ferry"
    page = visit(drawn(ferry, tmp_path / "ferry.html", Options(assets=ferry / "assets")), "#town")
    page.click("#read")
    button(page, "Start").click()
    press(page, "t p Space")
    reload(page)
    press(page, "Enter")
    expect(page.locator("#line .bold")).to_have_text("Come before they drain the mill pond.")
    expect(page.locator("#missing")).to_be_empty()
    press(page, "Escape")
    button(page, "Back to the map").click()
    expect(page.locator("#text")).to_be_visible()
    assert page.url.endswith("ferry.html#town")
    page.evaluate("history.forward()")
    expect(button(page, "Continue")).to_be_enabled()


def test_among_scripts_the_graph_on_show_is_read(visit, scripts):
    page = visit(scripts)
    expect(page.locator("#read")).to_be_hidden()
    page = visit(scripts, "#TollBridge.ShowGateMenu")
    page.click("#read")
    button(page, "Start").click()
    expect(button(page, "Haggle")).to_be_visible()


def test_an_adapted_mod_is_read(visit, tmp_path):
    assert pexgraph.adapt(ROOT / "corpus/lantern", tmp_path / "story", Options(namespace="lantern")).ok
    page = visit(drawn(tmp_path / "story", tmp_path / "lantern.html", Options(reader=True)))
    press(page, "Enter f")
    button(page, "Talk to").click()
    press(page, "1")
    expect(page.locator("#speaker")).to_be_visible()


def test_hostile_text_stays_text(visit, tmp_path):
    options = Options(reader=True, title=HOSTILE[0] + "{{code}}")
    page = visit(drawn(saved(tmp_path, hostile_graph()), tmp_path / "out.html", options))
    expect(page.locator("#book-title")).to_have_text(options.title)
    press(page, "Enter f")
    expect(page.locator("#choices button > span")).to_have_text(HOSTILE)
    press(page, "l")
    assert page.locator(".backlog .who").all_text_contents()[: len(HOSTILE)] == HOSTILE
    expect(page.locator("img, b")).to_have_count(0)
