"""The static site is tested here, with `--site FOLDER`. The other tests of the page run on it too."""

import gzip
import json
import re
import shutil
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import oddly
from browsing import button, row, write
from oddly.web.answers import answer
from oddly.web.guide import examples
from served import ENDLESS, Site, eventually
from test_cases import cases

pytestmark = pytest.mark.site
# This counts the page's workers, and hears each request and its reply. A worker that is ended has none.
TAP = """window.workers = 0;
window.Worker = class extends Worker {
    constructor(...values) {
        super(...values);
        window.workers++;
        this.addEventListener("message", ({ data }) => data.line?.startsWith('{"reply"') && this.hear(data.line));
    }
    postMessage(order) {
        const listener = order.request && window.listener;
        this.hear = (line) => listener?.([order.request, line]);
        super.postMessage(order);
    }
    terminate() {
        window.workers--;
        this.hear?.(null);
        super.terminate();
    }
}"""
OPEN = "address => new Promise((resolve) => { window.listener = resolve; location.href = address })"


@pytest.fixture
def site(pytestconfig):
    with Site(Path(pytestconfig.getoption("--site"))) as site:
        yield site


def packs(site):
    return {name.split("/")[1].split("-")[0] for name in site.fetched if name.startswith("packs/")}


def kept_for_offline(page):
    eventually(lambda: page.evaluate("Boolean(navigator.serviceWorker.controller)"))


def test_the_first_example_needs_no_python(visit, site, tmp_path):
    shutil.copytree(site.folder, folder := tmp_path / "site", ignore=shutil.ignore_patterns("packs"))
    site.folder = folder
    page = visit(address=site.address)
    expect(row(page, "7", "1/6", "16.67%", "58.33%")).to_be_visible()
    write(page, "d4")
    expect(page.locator(".problems")).to_contain_text("This site has been updated")


def test_a_first_answer_is_small_and_libraries_come_when_needed(visit, site):
    page = visit(address=site.link("E(10d10); pig(hold=20); tree(d2)"))
    expect(page.locator(".answer .line")).to_have_text("55")
    kept_for_offline(page)
    files = [site.folder / name for name in site.fetched]
    assert sum(len(gzip.compress(file.read_bytes())) for file in set(files) if file.is_file()) < 8_000_000
    assert packs(site) == {"runtime", "python", "oddly"} and len([x for x in files if x.suffix == ".bin"]) == 3
    write(page, "symbol N in 1..inf; E(d(N))")
    expect(page.locator(".phase")).to_contain_text(re.compile("(Downloading|Starting) (FLINT|SymPy)"))
    expect(page.locator(".katex")).to_be_visible()
    assert "sympy" in packs(site) and "numpy" not in packs(site)


def test_a_second_visit_works_offline(visit, site, downloaded):
    kept_for_offline(page := visit(address=site.address))
    page.close()
    site.stop()
    page = visit(address=site.link("explain(P(2d6 >= 11))"))
    expect(page.locator(".steps .katex .mfrac")).to_have_count(2)
    assert b"<math>" in downloaded(page, button(page, "Download HTML handout").click)[1]
    write(page, "symbol N in 1..inf; E(d(N))")
    expect(page.locator(".problems")).to_contain_text("could not be downloaded")
    write(page, "E(d3)")
    expect(page.locator(".answer .line")).to_have_text("2")


def test_a_new_release_mixes_with_no_cached_file(visit, site, tmp_path):
    kept_for_offline(old := visit(address=site.address))
    [static], [pack] = site.folder.glob("static-*"), site.folder.glob("packs/oddly-*")
    shutil.copytree(site.folder, later := tmp_path / "later")
    (later / static.name).rename(later / "static-later")
    (later / "packs" / pack.name).rename(later / "packs/oddly-later.bin")
    for file in (later / "index.html", later / "offline.js", later / "static-later/page.js"):
        file.write_text(file.read_text("utf-8").replace(static.name, "static-later").replace(pack.stem, "oddly-later"))
    site.folder, site.fetched = later, []
    expect(visit(address=site.link("E(d3)")).locator(".answer .line")).to_have_text("2")
    assert {"static-later/page.js", "static-later/worker.js", "packs/oddly-later.bin"} <= set(site.fetched)
    assert packs(site) == {"oddly"}
    write(old, ENDLESS)
    expect(old.get_by_role("progressbar")).to_be_visible()
    write(old, "E(d5)")
    expect(old.locator(".answer .line")).to_have_text("3")


def test_stop_ends_the_worker_and_a_spare_takes_over(visit, context):
    context.add_init_script(TAP)
    page = visit("sum(n % 7 for n in 1..10^7 for m in 1..99)")
    eventually(lambda: page.evaluate("window.workers") == 2)
    button(page, "Stop").click()
    expect(page.get_by_role("status")).to_have_text("Stopped.")
    assert page.evaluate("window.workers") == 1
    write(page, "E(d3)")
    expect(page.locator(".answer .line")).to_have_text("2")


def test_a_library_that_arrives_during_another_run_holds_nothing_up(visit, site):
    page = visit(address=site.link("d2"))
    expect(page.locator(".part")).to_be_visible()
    site.held = threading.Event()
    write(page, "symbol N in 1..inf; E(d(N))")
    expect(page.locator(".phase")).to_contain_text("Downloading")
    write(page, "t = 0; for i in 1..7000000 { t += i }; t")
    expect(page.locator(".phase")).to_contain_text("Looping")
    site.held.set()
    expect(page.locator(".answer .line")).to_have_text("24500003500000")


def test_a_download_does_not_wait_for_a_run(visit, downloaded):
    page = visit("d2")
    expect(page.locator(".part")).to_be_visible()
    write(page, ENDLESS)
    expect(page.get_by_role("progressbar")).to_be_visible()
    assert b"2,0.5,1,2" in downloaded(page, button(page, "Download CSV").click)[1]
    expect(button(page, "Stop")).to_be_enabled()


def test_what_is_too_large_says_how_to_install(visit, site):
    page = visit(address=site.link("5000d1000"))
    expect(page.locator(".problems")).to_contain_text("too large for a browser")
    wheel = re.search(rf"pipx install {site.address}(\S+\.whl)", page.locator(".problems").inner_text())[1]
    assert (site.folder / wheel).is_file() and "--max" not in page.locator(".problems").inner_text()


def shown(reply):
    """This is what a reply says, apart from its charts, which a slow machine may leave out, and its hints."""
    panels = [x for part in reply.get("parts", ()) for x in part["panels"] if x.get("role") != "note"]
    return json.loads(json.dumps(reply["error"]["message"] if reply["error"] else panels))


@pytest.mark.parametrize("share", range(4))
def test_answers_are_those_of_an_installed_oddly(visit, context, server, share):
    context.add_init_script(TAP)
    quick = [case.values[0] for case in cases() if not case.marks]
    programs = [re.sub(r"(?m)^@.*\n", "", x.replace("@digits", ":digits")) for x in quick]
    programs = [*programs, *(x["program"] for x in examples())][share::4]
    page, refused, different = visit("1"), [], []
    expect(page.locator(".answer")).to_be_visible()
    for n, program in enumerate(programs):
        request, line = page.evaluate(OPEN, server.link(program, form="fraction", serial=n))
        there = line and json.loads(line)["reply"]
        here = answer(json.loads(request), oddly.Limits(), lambda _: None)
        if there and shown(there) == shown(here):
            continue
        if not there or (there["error"] and there["error"]["isTooLarge"]):
            expect(page.locator(".problems")).to_contain_text("too large for a browser")
            refused.append(program)
        else:
            different.append((program, shown(there), shown(here)))
    print(f"{len(programs)} programs, and {len(refused)} refused for size:", *refused, sep="\n")
    assert not different and len(refused) <= len(programs) / 20
