"""Time the page in a browser: python benchmarks/page.py

The clock is the page's own. It starts with the key's event, and stops after the frame that has the new chart.
Beside it are the floor that a browser and a server set, and a run of the command line. Needs the `test` extra.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from served import BROWSER, ENDLESS, Server, eventually, is_alive

WARM_UPS, REPEATS = 5, 40
WATCH = """(title) => {
    window.timed = new Promise((resolve) => {
        const before = document.querySelector(".plot");
        addEventListener("keydown", (key) => (window.pressed = key.timeStamp), { capture: true });
        new MutationObserver((_, observer) => {
            const chart = document.querySelector(".plot");
            if (chart === before || chart?.ariaLabel !== `A chart of ${title}`) return;
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - window.pressed)));
        }).observe(document.body, { childList: true, subtree: true });
    });
}"""
FLOOR = """async () => {
    const started = performance.now();
    await (await fetch("token")).text();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    return performance.now() - started;
}"""


def report(name, measure, repeats=REPEATS):
    times = sorted([measure(n) for n in range(WARM_UPS + repeats)][WARM_UPS:])
    print(f"| {name} | {statistics.median(times):.0f} ms | {times[-1]:.0f} ms |", flush=True)


def main(server, page):
    def to_chart(key, title):
        page.wait_for_timeout(150)
        page.evaluate(WATCH, title)
        page.keyboard.press(key)
        return page.evaluate("window.timed")

    def typed(_):
        page.keyboard.press("Control+a")
        page.keyboard.type("3d")
        return to_chart("6", "3d6")

    def stopped(n):
        page.goto(server.link(f"{ENDLESS}  # {n}"))
        worker = server.busiest()
        started = time.perf_counter()
        page.keyboard.press("Escape")
        eventually(lambda: not is_alive(worker))
        return 1000 * (time.perf_counter() - started)

    def command_line(_):
        started = time.perf_counter()
        subprocess.run([sys.executable, "-m", "oddly", "3d6"], check=True, stdout=subprocess.DEVNULL)
        return 1000 * (time.perf_counter() - started)

    print("| From | Median | Slowest |\n|---|--:|--:|")
    page.goto(server.link("3d6"))
    page.wait_for_selector(".plot")
    report("Ctrl-Enter to the chart of `3d6`", lambda _: to_chart("Control+Enter", "3d6"))
    report("The last key of `3d6` to its chart", typed)
    report("An empty request to the next frame", lambda _: page.evaluate(FLOOR))
    page.goto(server.link("hold = 20\npig(hold)"))
    page.get_by_role("slider").focus()
    report("A step of `hold` to Pig's chart", lambda n: to_chart(["ArrowRight", "ArrowLeft"][n % 2], "pig(hold)"))
    report("Stop to the worker's end", stopped, 10)
    report("`oddly 3d6` to its exit", command_line, 10)


if __name__ == "__main__":
    with Server() as server, sync_playwright() as playwright:
        main(server, playwright.chromium.launch(executable_path=BROWSER).new_page())
