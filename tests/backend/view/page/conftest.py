"""Every test of the page runs in each browser, with real mouse and key events."""

import shutil

import pytest
from viewed import FERRY, PAPYRUS, WITH_PLUGIN, drawn

WIDE = {"width": 1400, "height": 900}
PROGRAMS = {
    "chromium": ("chromium", "chromium-browser", "google-chrome", "chrome"),
    "firefox": ("firefox-esr", "firefox"),
}


@pytest.fixture(scope="module")
def driver():
    """Its event loop must not outlast these tests, since the language server's start one of their own."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def launched(driver):
    """Starting a browser takes seconds, so each stays as long as the driver."""
    browsers = {}
    yield browsers
    for each in browsers.values():
        each.close()


@pytest.fixture(params=PROGRAMS)
def browser(request, driver, launched):
    name = request.param
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
        pytest.skip(f"the page's tests need {name} on PATH")
    if name not in launched:
        still = {"channel": "moz-firefox", "firefox_user_prefs": {"ui.prefersReducedMotion": 1}}
        launched[name] = getattr(driver, name).launch(executable_path=program, **(still if name == "firefox" else {}))
    return launched[name]


@pytest.fixture
def visit(browser):
    """Opens a page, with nothing stored. It must raise no error, and ask for nothing but itself."""
    complaints, requests, contexts = [], [], []

    def open_page(path, address="", viewport=WIDE, **settings):
        contexts.append(browser.new_context(viewport=viewport, **{"reduced_motion": "reduce"} | settings))
        tab = contexts[-1].new_page()
        tab.set_default_timeout(15_000)
        tab.on("pageerror", lambda error: complaints.append(error))
        tab.on("console", lambda message: complaints.append(message))
        tab.on(
            "request",
            lambda request: request.url.startswith((path.as_uri(), "blob:", "data:")) or requests.append(request),
        )
        tab.goto(path.as_uri() + address)
        tab.wait_for_selector("#sheet .box, #title-menu button", state="attached")
        return tab

    yield open_page
    for context in contexts:
        context.close()
    assert (complaints, requests) == ([], [])


@pytest.fixture(scope="session")
def ferry(tmp_path_factory):
    return drawn(FERRY, tmp_path_factory.mktemp("page") / "ferry.html")


@pytest.fixture(scope="session")
def scripts(tmp_path_factory):
    return drawn(PAPYRUS, tmp_path_factory.mktemp("page") / "scripts.html", WITH_PLUGIN)
