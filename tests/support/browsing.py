"""What the page's tests look for in it."""

import pytest

expect = pytest.importorskip("playwright.sync_api", reason="the page's tests need playwright").expect
expect.set_options(timeout=15_000)  # the tests share a machine

NARROW = {"width": 390, "height": 780}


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
