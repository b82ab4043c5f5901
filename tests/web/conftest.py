"""The page is tested in Chromium or Firefox, on either back end. Any error in the console fails a test."""

import re

import pytest
from playwright.sync_api import expect, sync_playwright

from browsing import editor
from served import BROWSER, FIREFOX, Server, Site, eventually

expect.set_options(timeout=30_000)
# When typing replaces coloured text, Chromium itself tries to carry its style over. That comes from no script.
BREACHES = """addEventListener("securitypolicyviolation", (breach) => {
    if (breach.sourceFile || breach.effectiveDirective !== "style-src-attr") console.error(breach.effectiveDirective);
})"""


@pytest.fixture(scope="module")
def server(pytestconfig):
    with Site(folder) if (folder := pytestconfig.getoption("--site")) else Server() as server:
        yield server


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def browser(pytestconfig, downloads):
    with sync_playwright() as playwright:
        if pytestconfig.getoption("--firefox"):
            yield playwright.firefox.launch(channel="moz-firefox", executable_path=FIREFOX, downloads_path=downloads)
        elif BROWSER:
            yield playwright.chromium.launch(executable_path=BROWSER)
        else:
            pytest.skip("the page's tests need Chromium, on PATH or in ODDLY_BROWSER")


@pytest.fixture
def downloaded(pytestconfig, downloads):
    """This does an action, and gives the name and the bytes of the file that it downloads."""

    def announced(page, action):
        with page.expect_download() as download:
            action()
        return download.value.suggested_filename, download.value.path().read_bytes()

    def found(page, action):  # Firefox tells Playwright nothing of a file that a page makes itself
        action()
        [file] = eventually(lambda: [x for x in downloads.iterdir() if x.suffix != ".part" and x.stat().st_size])
        data = file.read_bytes()
        file.unlink()
        return file.name, data

    return found if pytestconfig.getoption("--firefox") else announced


@pytest.fixture
def context(browser):
    faults = []

    def logged(message):
        if message.type == "error" and not message.text.startswith(("Failed to load", "Applying inline")):
            faults.append(message.text)

    with browser.new_context() as context:
        context.add_init_script(BREACHES)
        context.on("console", logged)
        context.on("weberror", lambda event: faults.append(event.error))
        context.on("request", lambda x: re.match("http://127.0.0.1:|blob:", x.url) or faults.append(x.url))
        yield context
    assert not faults


@pytest.fixture
def visit(context, server):
    def opened(program=None, *, address=None, **settings):
        page = context.new_page()
        page.goto(address or (server.address if program is None else server.link(program, **settings)))
        expect(editor(page)).to_be_focused()
        return page

    return opened
