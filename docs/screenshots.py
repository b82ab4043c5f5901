"""This takes the pictures of the page: python docs/screenshots.py"""

import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

HERE = Path(__file__).parent
sys.path.append(str(HERE.parent / "tests"))
from served import BROWSER, Server  # noqa: E402

DICE = "# Three dice, or the best three of more?\n\nn = 4\n3d6\nn d6kh3\n"

if __name__ == "__main__":
    with Server() as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        dark = server.link(DICE, together=True, tail="at least")
        for name, address, theme in [("page", server.address, "light"), ("page-dark", dark, "dark")]:
            page = browser.new_page(viewport={"width": 1440, "height": 740}, color_scheme=theme)
            page.goto(address)
            page.wait_for_selector(".plot")
            page.keyboard.press("Control+Enter")
            page.wait_for_timeout(500)
            page.locator(".plot").last.hover(position={"x": 250, "y": 100})
            page.wait_for_timeout(200)
            page.screenshot(path=HERE / "pictures" / f"{name}.png")
