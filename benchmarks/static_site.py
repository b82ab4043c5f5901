"""Time the static site in Chromium, beside Icepool under the same Pyodide: python benchmarks/static_site.py FOLDER

Each first visit is in a new profile, from a host on this machine, and counts from the navigation to the answer. Icepool
has the stock runtime, no page to load and nothing to draw. Needs the `test` extra, Icepool, and `npm ci` in `page/`.
"""

import gzip
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import icepool
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests"))
from served import BROWSER, Server, Site  # noqa: E402

REPEATS = 5
PEER = """<!doctype html><script type="module">
import { loadPyodide } from "./pyodide.mjs";
const wheel = fetch("icepool.zip").then((response) => response.arrayBuffer());
window.python = await loadPyodide();
python.unpackArchive(await wheel, "zip");
document.body.innerHTML = `<p class="part">${python.runPython("from icepool import d; str(3 @ d(6))")}</p>`;
</script><body>"""
# Each question is in Oddly, and in Icepool's Python if that is timed.
QUESTIONS = {
    "E(4d6kh3)": "d(6).highest(4, 3).mean()",
    "E(30d20kh15)": "d(20).highest(30, 15).mean()",
    "P(60d100 > 3000)": "(60 @ d(100) > 3000).mean()",
    "P(500d6 > 1750)": "(500 @ d(6) > 1750).mean()",
    "best(pig_race(goal=30))": None,
    "symbol N in 1..inf; E(advantage(d(N)))": None,
}


def seconds_to_answer(page, address):
    started = time.perf_counter()
    page.goto(address)
    page.wait_for_function("document.querySelector('.part')", polling=10, timeout=120_000)
    return time.perf_counter() - started


def visits(browser, site, address):
    """The result has the seconds of a first visit, its compressed megabytes, and the seconds of a second."""
    with browser.new_context(bypass_csp=True) as context:
        site.fetched.clear()
        first = seconds_to_answer(page := context.new_page(), address)
        files = {site.folder / name for name in site.fetched}
        page.wait_for_timeout(2500)
        page.close()
        size = sum(len(gzip.compress(file.read_bytes())) for file in files if file.is_file())
        return first, size / 1e6, seconds_to_answer(context.new_page(), address)


def question(browser, host, program):
    """The result is the seconds of a question on a page that is ready, with any library that it has to load."""
    with browser.new_context(bypass_csp=True) as context:
        seconds_to_answer(page := context.new_page(), host.link("d2"))
        page.wait_for_timeout(4000)
        page.get_by_role("button", name="New").click()
        return seconds_to_answer(page, host.link(program))


def in_icepool(browser, peer, code):
    with browser.new_context() as context:
        seconds_to_answer(page := context.new_page(), peer.address)
        started = time.perf_counter()
        page.evaluate("code => void python.runPython(code)", code)
        return time.perf_counter() - started


def main(browser, site, peer, server):
    print("| Visit | First | Compressed | Second |\n|---|--:|--:|--:|")
    for name, host, address in [
        ("The first example", site, site.address),
        ("A link to `3d6`", site, site.link("3d6")),
        ("`3 @ d(6)` in Icepool", peer, peer.address),
    ]:
        first, size, second = map(statistics.median, zip(*(visits(browser, host, address) for _ in range(REPEATS))))
        print(f"| {name} | {first:.2f} s | {size:.1f} MB | {second:.2f} s |", flush=True)
    print("\n| Question | Site | `oddly serve` | Icepool in the browser |\n|---|--:|--:|--:|")
    for program, code in QUESTIONS.items():
        times = [question(browser, site, program), question(browser, server, program)]
        times += [code and in_icepool(browser, peer, code)]
        print(f"| `{program}` | {' | '.join(f'{x:.2f} s' if x else '' for x in times)} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        shutil.copytree(ROOT / "page/node_modules/pyodide", folder := Path(name) / "peer")
        shutil.copytree(Path(icepool.__file__).parent, f"{name}/own/icepool", ignore=shutil.ignore_patterns("*.pyc"))
        shutil.make_archive(folder / "icepool", "zip", f"{name}/own")
        (folder / "index.html").write_text(PEER)
        with Site(Path(sys.argv[1])) as site, Site(folder) as peer, Server() as server:
            main(playwright.chromium.launch(executable_path=BROWSER), site, peer, server)
