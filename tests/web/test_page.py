"""These tests do what a person does on the page, in a real browser. Any error in the console fails a test."""

import json
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from served import BROWSER, ENDLESS, Server, eventually, is_alive

if not BROWSER:
    pytest.skip("the page's tests need Chromium, on PATH or in ODDLY_BROWSER", allow_module_level=True)
expect.set_options(timeout=30_000)
# When typing replaces coloured text, Chromium itself tries to carry its style over. That comes from no script.
BREACHES = """addEventListener("securitypolicyviolation", (breach) => {
    if (breach.sourceFile || breach.effectiveDirective !== "style-src-attr") console.error(breach.effectiveDirective);
})"""


@pytest.fixture(scope="module")
def server():
    with Server() as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def context(browser):
    faults = []

    def logged(message):
        if message.type == "error" and not message.text.startswith(("Failed to load", "Applying inline")):
            faults.append(message.text)

    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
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


def editor(page):
    return page.get_by_role("textbox", name="Program")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def write(page, program):
    editor(page).focus()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(program)


def row(page, *cells):
    return page.get_by_role("row", name=" ".join(cells), exact=True)


def downloaded(page, action):
    with page.expect_download() as download:
        action()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_typing_gives_a_table_and_a_chart_with_values_on_hover(visit):
    page = visit("")
    page.keyboard.type("2d6")
    expect(row(page, "7", "1/6", "16.67%", "58.33%")).to_be_visible()
    expect(page.locator(".is-dice")).to_have_text("2d6")
    chart, bars = page.get_by_role("img", name="A chart of 2d6"), page.locator(".plot rect")
    expect(bars).to_have_count(11)
    frame, first, last = chart.bounding_box(), bars.first.bounding_box(), bars.last.bounding_box()
    assert frame["x"] < first["x"] and last["x"] + last["width"] < frame["x"] + frame["width"]
    bars.nth(4).hover()
    expect(chart.get_by_label("tip")).to_contain_text("5/36 ≈ 13.89%")


def test_views_forms_and_one_chart(visit):
    page = visit("d4\n2d2")
    page.get_by_label("at most").check()
    page.get_by_label("fraction").check()
    expect(row(page, "2", "1/2")).to_be_visible()
    page.get_by_label("at least", exact=True).check()
    page.get_by_label("percent").check()
    page.get_by_label("One chart").check()
    expect(row(page, "3", "50%", "75%")).to_be_visible()
    expect(page.locator(".legend li")).to_have_text(["d4", "2d2"])


def test_control_enter_runs_afresh_and_another_view_does_not(visit):
    page = visit("sample(30, d100); P(d4 == 1)")
    sample = page.locator(".part .line").first
    first = sample.inner_text()
    page.get_by_label("decimal").check()
    expect(page.locator(".answer .line")).to_have_text("0.25")
    expect(sample).to_have_text(first)
    editor(page).press("Control+Enter")
    expect(sample).not_to_have_text(first)
    expect(page.locator(".cm-line")).to_have_count(1)


def test_problems_are_marked_at_their_place_past_wide_characters(visit):
    page = visit('x = "🎲🎲"; maxx(1, 2)')
    expect(page.locator(".marked.error")).to_have_text("maxx")
    expect(page.locator(".editor .remark")).to_contain_text("Did you mean max?")
    write(page, '"🎲"; P(d6 == "six")')
    expect(page.locator(".marked.error")).to_have_text('d6 == "six"')
    write(page, "d2")
    expect(page.locator(".remark")).to_have_count(0)


def test_a_warning_is_marked_beside_its_result(visit):
    page = visit("output [explode d2]", anydice=True)
    expect(page.locator(".marked.warning")).to_have_text("[explode d2]")
    expect(page.locator(".part")).to_have_count(1)


def test_completion_and_help(visit):
    page = visit("## Rolls for luck.\ndef fortune(bonus) = d6 + bonus\nfortune(1)\n")
    expect(page.locator(".part")).to_have_count(1)
    page.keyboard.press("ControlOrMeta+End")
    for typed, offered in [("fortu", "fortune"), ("(bo", "bonus=")]:
        page.keyboard.type(typed)
        expect(page.get_by_role("option").first).to_contain_text(offered)
        page.wait_for_timeout(100)  # CodeMirror ignores a key that comes as its list opens
        page.keyboard.press("Tab")
    expect(page.locator(".cm-line").last).to_have_text("fortune(bonus=")
    expect(page.locator(".call")).to_have_text("fortune(bonus) Rolls for luck.")
    write(page, "advantage")
    page.keyboard.press("Escape")
    page.locator(".cm-line").hover(position={"x": 30, "y": 8})
    expect(page.locator(".cm-tooltip .signature")).to_have_text("advantage(die: Dice = d20)")


def test_dragging_hold_changes_pig(visit):
    page = visit()
    slider = page.get_by_role("slider", name="hold")
    slider.fill("10")
    expect(page.get_by_role("rowheader", name="15").first).to_be_visible()
    box = slider.bounding_box()
    page.mouse.move(box["x"] + box["width"] * 9 / 39, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 8 + (box["width"] - 16) * 29 / 39, box["y"] + box["height"] / 2, steps=25)
    page.mouse.up()
    expect(editor(page)).to_contain_text("hold = 30")
    expect(page.locator(".part").first.get_by_role("rowheader")).to_have_text(["0", *map(str, range(30, 36))])


def test_fractions_and_decimals_can_be_varied(visit):
    page = visit('"🎲"; p = 1/6; q = 0.25; p + q')
    page.get_by_role("slider", name="p").press("ArrowRight")
    page.get_by_role("slider", name="q").press("End")
    expect(editor(page)).to_have_text('"🎲"; p = 2/6; q = 1.00; p + q')
    expect(page.locator(".answer .line").last).to_contain_text("4/3")


def test_formulas_trees_working_and_strategies(visit):
    page = visit("tree(d4 > 1); explain(P(2d6 >= 11)); strategy(pig_choice()); symbol N in 1..inf; E(d(N))")
    expect(page.locator(".tree .chance")).to_have_text(["1/4", "3/4"])
    expect(page.locator(".steps .katex .mfrac")).to_have_count(2)
    expect(row(page, "21 and up", "hold")).to_be_visible()
    expect(page.locator(".answer .katex annotation")).to_contain_text(r"\frac{N + 1}{2}")


def test_what_is_long_comes_a_part_at_a_time(visit):
    page = visit("{n: n for n in 1..5000}; 7^100000")
    expect(page.locator("tbody tr")).to_have_count(64)
    button(page, "Show more rows (4,936 left)").click()
    expect(page.locator("tbody tr")).to_have_count(314)
    expect(page.locator(".answer")).to_contain_text("(84,510 digits)")


def test_stop_kills_the_work_and_another_tab_is_not_held_up(visit, server):
    page = visit(ENDLESS)
    expect(page.get_by_role("progressbar")).to_be_visible()
    worker = server.busiest()
    expect(row(visit("d2"), "2", "1/2", "50%", "50%")).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_role("status")).to_have_text("Stopped.")
    eventually(lambda: not is_alive(worker))
    page.get_by_label("percent").check()
    page.wait_for_timeout(500)
    expect(page.get_by_role("status")).to_have_text("Stopped.")
    write(page, "E(d3)")
    expect(page.locator(".answer .line")).to_have_text("2")


def test_a_killed_worker_costs_one_answer(visit, server):
    page = visit(ENDLESS)
    server.busiest().kill()
    expect(page.locator(".problems")).to_contain_text("ended without an answer")
    write(page, "E(d3)")
    expect(page.locator(".answer .line")).to_have_text("2")


def test_one_click_tries_digits(visit):
    page = visit("# A walk\n\nat = 0; while flip() { at += d{-1, 1} }; P(at == 0)")
    button(page, "Try 9 proven digits").click()
    expect(page.locator(".answer")).to_contain_text("~0.57735026")
    expect(page.locator(".cm-line").nth(2)).to_have_text(":digits 9")


def test_one_click_estimates_what_is_refused(visit):
    page = visit("# 🎲\nat = 0; while flip() { at += d{-1, 1} }\nP(at == 0)")
    button(page, "Estimate it").click()
    expect(page.locator(".answer")).to_contain_text(re.compile(r"5[78]\.\d+% ± "))
    expect(page.locator(".cm-line").nth(2)).to_have_text("estimate(P(at == 0))")


def test_a_dropped_csv_file_is_read_and_stays_with_the_work(visit):
    def drop(name, text):
        script = "([name, text]) => { const x = new DataTransfer(); x.items.add(new File([text], name)); return x }"
        editor(page).dispatch_event("drop", {"dataTransfer": page.evaluate_handle(script, [name, text])})

    page = visit('E(d(read_csv("cards.csv")).cost)')
    expect(page.locator(".problems")).to_contain_text("Drop it on the page")
    drop("cards.csv", "\ufeffname;cost\r\nBolt;0,5\r\nWall;2")
    expect(page.locator(".answer")).to_contain_text("1.25")
    drop("cards.csv", "cost\n7.75")
    expect(page.locator(".answer")).to_contain_text("7.75")
    page.reload()
    expect(page.locator(".answer")).to_contain_text("7.75")
    drop("foes.csv", "name\nOgre")
    expect(page.locator(".cm-line").nth(1)).to_have_text('read_csv("foes.csv")')
    expect(page.locator(".part").nth(1)).to_contain_text("Ogre")
    button(page, "Remove cards.csv").click()
    expect(page.locator(".problems")).to_contain_text("The page has no file 'cards.csv'")
    drop("cards.xlsx", "PK")
    expect(page.locator(".banner")).to_contain_text("Save its sheet as CSV")


def test_one_click_runs_an_anydice_program_and_the_link_and_the_file_keep_the_language(visit):
    write(page := visit(""), '\\ Two\ncoins \\\nN: 2\noutput Nd2 named "[N] coins"')
    button(page, "Run it as AnyDice").click()
    expect(row(page, "3", "1/2", "50%", "75%")).to_be_visible()
    expect(page.locator(".is-comment")).to_have_text(["\\ Two", "coins \\"])
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".part h2")).to_have_text("3 coins")
    assert downloaded(page, button(page, "Save").click)[0].endswith(".anydice")
    button(page, "Copy link").click()
    expect(button(page, "Copied")).to_be_visible()
    there = visit(address=page.evaluate("navigator.clipboard.readText()"))
    expect(there.locator(".part h2")).to_have_text("3 coins")
    there.get_by_label("Oddly", exact=True).check()
    expect(button(there, "Run it as AnyDice")).to_be_visible()


def test_one_click_tries_digits_in_anydice(visit):
    page = visit("X: d2 = 1 loop N over {1..40} { X: X & X } output X + (d3 = 1) > 0", anydice=True)
    button(page, "Try 9 proven digits").click()
    expect(page.locator(".part")).to_contain_text("~0.333333333")
    expect(page.get_by_label("9 proven digits")).to_be_checked()


def test_hostile_text_stays_text(visit):
    text = "<img src=x onerror=alert(1)></script>$\\\\href{javascript:x}{y}$"
    program = f"""# {text}
## {text}
def f(x) = x
d{{"{text}", "b"}}; {{"{text}": dist(d2), b: dist(d3)}}; tree(d{{"{text}", "b"}}); "{text}"
strategy(d2 if choose(["{text}", "b"]) == "b" else 5); f(1)"""
    page = visit(program)
    expect(page.locator(".part")).to_have_count(6)
    for place in (".legend", ".tree", "tbody", "thead", ".part h2", ".plot"):
        expect(page.locator(place).filter(has_text="<img src=x").first).to_be_visible()
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.insert_text(f'; P(d{{"{text}", "b"}} == 1)')
    expect(page.locator(".editor .remark")).to_contain_text("<img src=x")
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type("; f(")
    expect(page.locator(".call")).to_contain_text("<img src=x")
    button(page, "Drafts").click()
    expect(page.locator(".card")).to_contain_text("<img src=x")
    assert page.locator("img").count() == page.locator("script").count() == 1 and not page.locator("a").count()


def test_a_link_reproduces_the_page_on_another_server(visit):
    page = visit("")
    write(page, "# שלום 🎲\nd4")
    page.get_by_label("at most").check()
    button(page, "Copy link").click()
    expect(button(page, "Copied")).to_be_visible()
    link = page.evaluate("navigator.clipboard.readText()")
    expect(page).to_have_url(link)
    with Server() as other:
        there = visit(address=f"{other.address}#{link.partition('#')[2]}")
        expect(there.locator(".cm-line")).to_have_text(["# שלום 🎲", "d4"])
        expect(row(there, "3", "3/4", "75%")).to_be_visible()


def test_a_link_of_version_1_opens(visit, server):
    fragment = "#v1=eJyrViooyk8vSsxVslJKMYnJM0oxUtJRSssvAgkUpBYlp-aVAAVKEjNzgAKJJQo5qYnFYJH89NSSjNQiJauSotLUWgBP5hfi.z"
    page = visit(address=server.address + fragment)
    expect(row(page, "3", "50%", "75%")).to_be_visible()


def test_a_damaged_link_says_so_and_loses_nothing(visit, server):
    write(page := visit(""), "3d8")
    whole = server.link("4d6kh3 + 100")
    bomb = server.link(" " * 5_000_000)
    damaged = [whole[:-5], whole[:-9] + "AAAA" + whole[-5:], bomb, server.link(3), f"{server.address}#what"]
    for link, cause in [*((link, "is damaged") for link in damaged), (whole.replace("v1", "v2"), "a later Oddly")]:
        page.goto(link)
        expect(page.locator(".banner")).to_contain_text(cause)
        expect(editor(page)).to_have_text("3d8")
        button(page, "Dismiss").click()


def test_a_link_with_impossible_digits_opens_without_them(visit, server):
    page = visit("")
    for sides, digits in enumerate([0, 10_001, 1e21], 2):
        page.goto(server.link(f'output d{sides} named "{sides} sides"', anydice=True, digits=digits))
        expect(page.locator(".part h2")).to_have_text(f"{sides} sides")


def test_a_link_does_not_destroy_a_draft(visit, server):
    write(page := visit(""), "# Mine\n3d8")
    page.goto(server.link("# Theirs\nd4"))
    expect(editor(page)).to_contain_text("Theirs")
    write(page, "# Theirs\nd6")
    page.go_back()
    expect(editor(page)).to_contain_text("3d8")
    button(page, "Drafts").click()
    expect(page.locator(".card strong")).to_have_text(["Theirs", "Mine"])
    page.locator(".card").first.click()
    expect(editor(page)).to_contain_text("d6")


def test_a_new_tab_writes_over_no_draft(visit):
    write(first := visit(""), "d4")
    editor(second := visit()).press_sequentially("2")
    expect(editor(second)).to_have_text("2d4")
    first.reload()
    expect(editor(first)).to_have_text("d4")


def test_two_tabs_on_one_draft_keep_both_edits(visit):
    write(first := visit(""), "d4")
    button(second := visit(), "Drafts").click()
    second.locator(".card").click()
    editor(second).press_sequentially("2")
    eventually(lambda: "2d4" in first.evaluate("JSON.stringify(localStorage)"))
    editor(first).press_sequentially("0")
    button(first, "Drafts").click()
    expect(first.locator(".card strong")).to_have_text(["d40", "2d4"])


def stored(page):
    """This gives the programs of all drafts, in alphabetical order."""
    drafts = page.evaluate("Object.entries(localStorage).filter(([key]) => key.startsWith('oddly.v1.draft.'))")
    return sorted(json.loads(draft)["program"] for _, draft in drafts)


def expect_drafts(page, *programs):
    """This waits until the drafts are just these, and sees that they stay so."""
    eventually(lambda: stored(page) == sorted(programs), 10)
    page.wait_for_timeout(200)
    assert stored(page) == sorted(programs)


def resume(page):
    """This opens the latest draft in a tab, and gives the tab."""
    button(page, "Drafts").click()
    page.locator(".card").first.click()
    expect(editor(page)).to_be_focused()
    return page


def append(page, text):
    editor(page).press("ControlOrMeta+End")
    page.keyboard.type(text)


def duplicate(page):
    """This gives a new tab with the address, history state and session storage of another, as a browser's does."""
    with page.expect_popup() as popup:
        page.evaluate("void window.open(location.href)")
    expect(editor(popup.value)).to_be_visible()
    popup.value.evaluate("state => history.replaceState(state, '')", page.evaluate("history.state"))
    popup.value.reload()
    return popup.value


@pytest.mark.parametrize("then", ["reload", "close", "open another"])
@pytest.mark.parametrize("second_tab", ["resumed", "duplicated"])
def test_a_tab_keeps_its_text_when_another_edits_its_draft(visit, second_tab, then):
    write(first := visit(""), "d4")
    second = resume(visit("")) if second_tab == "resumed" else duplicate(first)
    append(second, "00")
    expect_drafts(second, "d4", "d400")
    if then == "close":
        first.close()
    else:
        if then == "reload":
            first.reload()
        else:
            button(first, "New").click()
            first.go_back()
        expect(editor(first)).to_have_text("d4")
    expect_drafts(second, "d4", "d400")


@pytest.mark.parametrize("ending", ["emptied", "deleted"])
def test_a_tab_keeps_its_text_when_another_does_away_with_its_draft(visit, ending):
    write(first := visit(""), "d4")
    second = resume(visit(""))
    if ending == "emptied":
        for key in ("ControlOrMeta+End", "Backspace", "Backspace"):
            editor(second).press(key)
    else:
        button(second, "Drafts").click()
        button(second, "Delete d4").click()
    expect_drafts(second, "d4")
    first.close()
    expect_drafts(second, "d4")


@pytest.mark.parametrize("away", ["other work", "another site"])
def test_back_returns_to_the_text_that_the_tab_had(visit, away):
    write(first := visit(""), "d4")
    expect_drafts(first, "d4")  # a browser forgets a history entry's state if the page is left within moments
    if away == "other work":
        button(first, "New").click()
    else:
        first.goto("about:blank")
    append(second := resume(visit("")), "0")
    expect_drafts(second, "d40")
    for _ in range(2):
        first.go_back()
        expect(editor(first)).to_have_text("d4")
        expect_drafts(second, "d4", "d40")
        first.go_forward()


def test_tabs_that_only_show_a_draft_keep_its_text_once(visit):
    write(first := visit(""), "d4")
    others = [visit(), visit(), resume(visit(""))]
    expect_drafts(first, "d4")
    append(first, "00")
    expect_drafts(first, "d4", "d400")
    for other in others:
        other.reload()
        expect(editor(other)).to_have_text("d4")
    expect_drafts(first, "d4", "d400")


def test_one_tab_at_a_time_makes_one_draft_and_can_delete_it(visit):
    write(first := visit(""), "d4")
    first.reload()
    append(first, "0")
    first.close()
    append(second := resume(visit("")), "0")
    append(resume(second), "0")
    second.go_back()
    expect_drafts(second, "d4000")
    button(second, "Drafts").click()
    button(second, "Delete d4000").click()
    second.reload()
    expect(editor(second)).to_be_focused()
    expect_drafts(second)


def test_a_deleted_draft_is_brought_back_as_it_last_was(visit):
    write(first := visit(""), "d4")
    button(second := visit(""), "Drafts").click()
    expect(second.locator(".card")).to_have_count(1)
    append(first, "0")
    expect_drafts(second, "d40")
    first.close()
    second.get_by_role("button", name="Delete").click()
    second.get_by_role("button", name="Bring back").click()
    expect_drafts(second, "d40")


def test_a_draft_and_a_history_entry_of_version_1_open(visit):
    page = visit("")
    draft = {"program": "output d4", "anydice": True, "tail": "at most", "file": "old.anydice", "saved": 1}
    page.evaluate("draft => localStorage.setItem('oddly.v1.draft.old', draft)", json.dumps(draft))
    page.evaluate("history.replaceState({draft: 'old'}, '')")
    page.reload()
    expect(row(page, "3", "3/4", "75%")).to_be_visible()
    append(page, "0")
    expect_drafts(page, "output d40")
    assert downloaded(page, button(page, "Save").click) == ("old.anydice", b"output d40")


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ([], "game.odds"),
        (["ControlOrMeta+a"], "d20.odds"),
        (["Backspace"] * 8, "d20.odds"),
        (["Shift+ArrowLeft"] * 6, "d4d20.odds"),
    ],
)
def test_only_the_program_of_a_file_is_saved_under_its_name(visit, keys, name):
    page = visit("")
    page.locator("[type=file]").set_input_files({"name": "game.odds", "mimeType": "text/plain", "buffer": b"d4 + d12"})
    expect(editor(page)).to_have_text("d4 + d12")
    for key in ["ControlOrMeta+End", *keys]:
        editor(page).press(key)
    page.keyboard.insert_text("d20")
    assert downloaded(page, button(page, "Save").click)[0] == name
    page.reload()
    assert downloaded(page, button(page, "Save").click)[0] == name


def test_a_program_that_is_typed_over_stays_a_draft(visit):
    write(page := visit(""), "# Precious\n2d6 + d8")
    write(page, "d20")
    button(page, "Drafts").click()
    expect(page.locator(".card strong")).to_have_text(["d20", "Precious"])


def test_a_block_can_be_typed_and_its_result_comes_into_view(visit):
    page = visit("d20; d12; d10\n")
    expect(page.locator(".part")).to_have_count(3)
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type("def f() {\nreturn d6\n}\nE(f())")
    expect(page.locator(".answer").filter(has_text="7/2")).to_be_in_viewport()
    assert page.locator(".cm-line").all_text_contents()[2:4] == ["    return d6", "}"]


def test_work_survives_a_reload_and_a_restart(visit):
    with Server() as server:
        page = visit(address=server.address)
        write(page, "E(d5)")
        page.reload()
        expect(page.locator(".answer .line")).to_have_text("3")
    expect(page.locator(".banner")).to_contain_text("The server has stopped")
    write(page, "E(d7)")
    page.get_by_label("decimal").check()
    with Server(port=server.port):
        expect(page.locator(".answer .line")).to_have_text("4")
        expect(page.locator(".banner")).to_have_count(0)
        expect(editor(visit(address=server.address))).to_have_text("E(d7)")


def test_files_and_downloads(visit):
    page = visit("")
    choose = page.locator("[type=file]").set_input_files
    choose({"name": "old.odds", "mimeType": "text/plain", "buffer": "# café".encode("cp1252")})
    expect(page.locator(".banner")).to_contain_text("old.odds is not UTF-8 text")
    choose({"name": "game.odds", "mimeType": "text/plain", "buffer": "# café\r\n\r\nd2\r\n".encode("utf-16")})
    expect(page.locator(".part")).to_have_count(1)
    assert downloaded(page, button(page, "Save").click) == ("game.odds", "# café\n\nd2\n".encode())
    for name, file, content in [
        ("CSV", "game.csv", b"2,0.5,1,2"),
        ("SVG", "game.svg", b"<svg"),
        ("PNG", "game.png", b"\x89PNG"),
        ("HTML handout", "game.html", "<h1>café</h1>".encode()),
    ]:
        saved, data = downloaded(page, button(page, f"Download {name}").click)
        assert saved == file and content in data


def test_examples_and_the_reference_by_keyboard_alone(visit):
    page = visit("")
    for _ in range(9):
        page.keyboard.press("Shift+Tab")
    expect(button(page, "Examples")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".card strong").first).to_have_text("Greedy Pig")
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".legend li")).to_have_count(3)
    expect(editor(page)).to_be_focused()
    button(page, "Reference").press("Enter")
    page.keyboard.type("keep highest")
    expect(page.locator(".reference .signature").first).to_contain_text("4d6kh3")
    page.get_by_label("Search the reference").fill("reroll")
    expect(page.locator(".reference .signature").first).to_contain_text("reroll(")
    button(page, "Try it").first.press("Enter")
    expect(page.locator(".answer .line")).to_contain_text("25/6")


def test_a_phone_in_the_dark(visit):
    page = visit("compare(3d6, 4d6kh3, d20); tree(pig(rolls=3) == 0); 2^400")
    page.set_viewport_size({"width": 340, "height": 700})
    expect(page.locator(".part")).to_have_count(3)
    eventually(lambda: page.evaluate("document.documentElement.scrollWidth") == 340)
    button(page, "Dark theme").click()
    page.reload()
    expect(page.locator(".top")).to_have_css("background-color", "rgb(29, 33, 40)")
