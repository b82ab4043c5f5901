"""These tests do what a person does on the page, in a real browser. Any error in the console fails a test."""

import re
import signal
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from browsing import append, button, copied_link, editor, paste, row, write
from served import ENDLESS, Server, eventually, is_alive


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
    page.keyboard.type("(")
    expect(page.locator(".cm-tooltip .signature")).to_have_count(0)


def test_dragging_hold_changes_pig(visit):
    page = visit("hold = 20\npig(hold)")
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


@pytest.mark.served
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


@pytest.mark.served
def test_a_killed_worker_costs_one_answer(visit, server):
    page = visit(ENDLESS)
    server.busiest().kill()
    expect(page.locator(".problems")).to_contain_text("ended without an answer")
    write(page, "E(d3)")
    expect(page.locator(".answer .line")).to_have_text("2")


def test_one_click_tries_digits(visit):
    page = visit("# A count\n\nat = 0; while flip() { at += 1 }; P(isqrt(at) % 2 == 0)")
    button(page, "Try 9 proven digits").click()
    expect(page.locator(".answer")).to_contain_text("~0.56056210")
    expect(page.locator(".cm-line").nth(2)).to_have_text(":digits 9")


def test_one_click_estimates_what_is_refused(visit):
    page = visit("# 🎲\nat = 0; while flip() { at += 1 }\nP(isqrt(at) % 2 == 0)")
    button(page, "Estimate it").click()
    expect(page.locator(".answer")).to_contain_text(re.compile(r"5[56]\.\d+% ± "))
    expect(page.locator(".cm-line").nth(2)).to_have_text("estimate(P(isqrt(at) % 2 == 0))")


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


def test_one_click_runs_an_anydice_program_and_the_link_and_the_file_keep_the_language(visit, downloaded):
    write(page := visit(""), '\\ Two\ncoins \\\nN: 2\noutput Nd2 named "[N] coins"')
    button(page, "Run it as AnyDice").click()
    expect(row(page, "3", "1/2", "50%", "75%")).to_be_visible()
    expect(page.locator(".is-comment")).to_have_text(["\\ Two", "coins \\"])
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".part h2")).to_have_text("3 coins")
    assert downloaded(page, button(page, "Save").click)[0].endswith(".anydice")
    there = visit(address=copied_link(page))
    expect(there.locator(".part h2")).to_have_text("3 coins")
    there.get_by_label("Oddly", exact=True).check()
    expect(button(there, "Run it as AnyDice")).to_be_visible()


def test_one_click_translates_a_python_simulation_and_back_leads_to_the_script(visit):
    script = "import random\ndef trial():\n    return random.randrange(2) + {}\n"
    write(page := visit(""), script.format("random.gauss(0, 1)"))
    button(page, "Read it as Python").click()
    expect(page.locator(".problems")).to_contain_text("random.gauss gives a continuous value")
    write(page, script.format("round(2.5)"))
    button(page, "Read it as Python").click()
    expect(row(page, "3", "1/2", "50%", "50%")).to_be_visible()
    page.go_back()
    expect(editor(page)).to_contain_text("random.randrange(2) + round(2.5)")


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


def test_a_block_can_be_typed_and_its_result_comes_into_view(visit):
    page = visit("d20; d12; d10\n")
    expect(page.locator(".part")).to_have_count(3)
    page.keyboard.press("ControlOrMeta+End")
    page.keyboard.type("def f() {\nreturn d6\n}\nE(f())")
    expect(page.locator(".answer").filter(has_text="7/2")).to_be_in_viewport()
    assert page.locator(".cm-line").all_text_contents()[2:4] == ["    return d6", "}"]


@pytest.mark.served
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


def test_files_and_downloads(visit, downloaded):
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
        ("Worksheet", "game-worksheet.html", b"Name: "),
        ("Answers without code", "game-answers.html", b"<math>"),
    ]:
        saved, data = downloaded(page, button(page, f"Download {name}").click)
        assert saved == file and content in data


def test_examples_and_the_reference_by_keyboard_alone(visit):
    page = visit("")
    for _ in range(9):
        page.keyboard.press("Shift+Tab")
    expect(button(page, "Examples")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".card strong").first).to_have_text("Two dice")
    eventually(lambda: page.keyboard.press("Tab") or page.locator(".card:focus", has_text="Advantage").count(), 10)
    page.keyboard.press("Enter")
    expect(page.locator(".legend li")).to_have_count(3)
    expect(editor(page)).to_be_focused()
    button(page, "Reference").press("Enter")
    page.keyboard.type("keep highest")
    expect(page.locator(".reference .signature").first).to_contain_text("highest(")
    page.get_by_label("Search the reference").fill("reroll")
    expect(page.locator(".reference .signature").first).to_contain_text("reroll(")
    button(page, "Try it").first.press("Enter")
    expect(page.locator(".answer .line")).to_contain_text("25/6")


def test_a_phone_in_the_dark(visit):
    page = visit("compare(3d6, 4d6kh3, d20); tree(pig(rolls=3) == 0); 2^400")
    page.set_viewport_size({"width": 340, "height": 700})
    expect(page.locator(".part")).to_have_count(3)
    eventually(lambda: page.evaluate("document.documentElement.scrollWidth") <= 340)
    button(page, "Dark theme").click()
    page.reload()
    expect(page.locator(".top")).to_have_css("background-color", "rgb(29, 33, 40)")


def test_a_dot_is_followed_by_fields_and_methods(visit):
    page = visit("game = dreidel(players=2, coins=1, limit=2)\n1\n")
    expect(page.locator(".part")).to_have_count(1)
    append(page, "game.wi")
    expect(page.get_by_role("option")).to_have_text(["winner"])
    append(page, "nner; [1].ap")
    expect(page.get_by_role("option")).to_have_text(["append"])
    append(page, "pend(2); 1..witho")
    expect(page.get_by_role("option")).to_have_text(["without"])


def test_a_bad_line_leaves_the_other_answers(visit):
    page = visit("E(d3)\nP(d6 >\nE(d5)")
    expect(page.locator(".answer .line")).to_have_text(["2", "3"])
    expect(page.locator(".problems")).to_contain_text("Error on line 2")


@pytest.mark.parametrize("width", [1280, 390])
def test_a_problem_stays_in_view_when_the_results_scroll(visit, width):
    page = visit("d20; d20; d20; d20\nat = 0; while flip() { at += 1 }; P(isqrt(at) % 2 == 0)")
    page.set_viewport_size({"width": width, "height": 700})
    page.locator(".part").nth(2).evaluate("part => part.scrollIntoView()")
    expect(button(page, "Try 9 proven digits")).to_be_in_viewport(ratio=1)


def test_a_late_result_comes_into_view(visit):
    page = visit("for n in 1..14 { d(n + 5) }\n")
    expect(page.locator(".part")).to_have_count(12)
    append(page, "E(d8)")
    expect(page.locator(".answer").filter(has_text="9/2")).to_be_in_viewport()


def test_progress_is_whole_in_a_narrow_window(visit):
    page = visit(ENDLESS)
    page.set_viewport_size({"width": 840, "height": 700})
    expect(page.locator(".phase")).to_be_in_viewport(ratio=1)
    assert page.locator(".activity").evaluate("x => x.scrollWidth <= x.clientWidth && x.clientWidth > 200")
    # The bar is drawn afresh as the phases go by, so it is found and measured in one go.
    page.wait_for_function("() => document.querySelector('progress')?.clientWidth > 200")


@pytest.mark.served
@pytest.mark.slow
def test_a_suspended_server_gets_a_banner_with_its_port(visit):
    with Server() as server:
        page = visit(address=server.address)
        server.process.send_signal(signal.SIGSTOP)
        try:
            expect(page.locator(".banner")).to_contain_text(f"oddly serve --port {server.port}")
        finally:
            server.process.send_signal(signal.SIGCONT)
        expect(page.locator(".banner")).to_have_count(0)


def test_the_digits_button_changes_only_the_setting_that_holds(visit):
    endless = "at = 0; while flip() { at += 1 }; P(isqrt(at) % 2 == 0)"
    page = visit(f"{endless}\n:digits off\n1/3")
    button(page, "Try 9 proven digits").click()
    expect(page.locator(".cm-line")).to_have_text([":digits 9", endless, ":digits off", "1/3"])
    write(page, f":digits 3\n1/3\n:digits off\n{endless}")
    expect(page.locator(".problems")).to_contain_text("on line 4")
    button(page, "Try 9 proven digits").click()
    expect(page.locator(".cm-line")).to_have_text([":digits 3", "1/3", ":digits 9", endless])


def test_search_goes_by_meaning_and_starts_at_the_top(visit):
    button(page := visit(""), "Reference").click()
    for query, first in [("expected value", "E("), ("exploding dice", "explode("), ("draw()", "draw("), ("//", "//")]:
        page.locator(".reference").evaluate("x => x.scrollTop = 500")
        page.get_by_label("Search the reference").fill(query)
        expect(page.locator(".reference .signature").first).to_contain_text(first)
        assert page.locator(".reference").evaluate("x => x.scrollTop") == 0


def test_right_to_left_tokens_keep_their_order(visit):
    page = visit('קוביה = 2d6\n["א", "ב", 3] if קוביה > 4 else [1]')
    lefts = """line => [...line.querySelectorAll("span, bdi")].map((x) => x.getBoundingClientRect().left)"""
    for line in [page.locator(".cm-line").nth(0), page.locator(".cm-line").nth(1), page.locator(".part h2")]:
        places = line.evaluate(lefts)
        assert len(places) > 1 and places == sorted(places)


@pytest.mark.parametrize("key", ["S", "ד"])
def test_control_s_saves_on_any_keyboard(visit, downloaded, key):
    page, event = visit("d4"), {"key": key, "code": "KeyS", "ctrlKey": True}
    assert downloaded(page, lambda: editor(page).dispatch_event("keydown", event)) == ("d4.odds", b"d4")


def test_a_table_beside_its_chart_is_whole(visit):
    page = visit("compare(d20, advantage(d20), disadvantage(d20))")
    for width in (1280, 1400):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.locator(".scroller").evaluate("x => x.scrollWidth <= x.clientWidth")


def test_a_slider_keeps_its_range_and_heeds_asserts(visit):
    page = visit("hold = 20; n = 3; hold + n; E(pig(sides=n, hold=2 * 1))")
    expect(page.get_by_role("slider", name="n", exact=True)).to_have_attribute("min", "2")
    page.get_by_role("slider", name="hold").fill("4")
    expect(page.locator(".answer .line").first).to_have_text("7")
    page.reload()
    expect(page.get_by_role("slider", name="hold")).to_have_attribute("max", "40")


def test_a_phone_shows_a_slider_with_its_answer(visit):
    page = visit("n = 3\nd20\nd20\nP(d6 > n)")
    page.set_viewport_size({"width": 390, "height": 660})
    page.locator(".answer").scroll_into_view_if_needed()
    expect(page.get_by_role("slider")).to_be_in_viewport(ratio=1)


def test_a_first_paste_takes_the_place_of_the_example(visit):
    page = visit()
    expect(row(page, "7", "1/6", "16.67%", "58.33%")).to_be_visible()
    paste(page, "X: 3d6 output X")
    expect(editor(page)).to_have_text("X: 3d6 output X")
    button(page, "Run it as AnyDice").click()
    paste(page, " + 1")
    expect(page.get_by_role("rowheader", name="19")).to_be_visible()
    write(page, "E(d3)")
    button(page, "Run it as Oddly").click()
    expect(page.locator(".answer .line")).to_have_text("2")


def test_pictures_stand_alone_on_white_and_go_into_handouts(visit, downloaded):
    page = visit('plot({"<a>\x01": dist(d2), b: dist(d3)}); tree(d2 + d2)', tail="at most")
    button(page, "Dark theme").click()
    chart, tree = (downloaded(page, button(page, "Download SVG").nth(n).click)[1] for n in (0, 1))
    assert {"probability of at most this", "b"} <= set(ElementTree.XML(chart).itertext())
    assert b"rgb(68, 119, 170)" in chart and b"var(" not in chart and b"<a>" not in chart
    assert {"tree(d2 + d2)", "outcome", "total for 3: 1/4 + 1/4 = 2/4 = 1/2"} <= set(ElementTree.XML(tree).itertext())
    handout = downloaded(page, button(page, "Download HTML handout").click)[1].decode()
    assert len(re.findall("<figure [^>]*><svg", handout)) == 2
