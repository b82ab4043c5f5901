"""Links, drafts and files keep a person's work, in a real browser."""

import json
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from browsing import append, button, copied_link, editor, row, write
from served import Server, eventually


def test_a_link_reproduces_the_page_on_another_server(visit):
    page = visit("")
    write(page, "# שלום 🎲\nd4")
    page.get_by_label("at most").check()
    link = copied_link(page)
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


@pytest.mark.slow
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


def expect_text(page, text):
    """This waits for the editor's text, even in a page that Firefox had put by, where Playwright finds no element."""

    def has_text():
        with suppress(Error):  # the tab is between two pages
            return page.evaluate("document.querySelector('.cm-line:not(:has(.cm-placeholder))')?.textContent") == text

    eventually(has_text)


def resume(page):
    """This opens the latest draft in a tab, and gives the tab."""
    button(page, "Drafts").click()
    page.locator(".card").first.click()
    expect(editor(page)).to_be_focused()
    return page


def duplicate(page):
    """This gives a new tab with the address, history state and session storage of another, as a browser's does."""
    with page.expect_popup() as popup:
        page.evaluate("void window.open(location.href)")
    expect(editor(popup.value)).to_be_visible()
    popup.value.evaluate("state => history.replaceState(state, '')", page.evaluate("history.state"))
    popup.value.reload()
    return popup.value


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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
        first.evaluate("void setTimeout(() => history.back())")
        expect_text(first, "d4")
        expect_drafts(second, "d4", "d40")
        first.evaluate("void setTimeout(() => history.forward())")
        expect_text(first, None)


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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


def test_a_draft_and_a_history_entry_of_version_1_open(visit, downloaded):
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
def test_only_the_program_of_a_file_is_saved_under_its_name(visit, downloaded, keys, name):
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


def test_drafts_of_one_title_are_folded_and_show_where_they_differ(visit):
    page = visit("")
    for n, target in enumerate([7, 8, 9]):
        draft = json.dumps({"program": f"# Dice\ntarget = {target}\nP(2d6 > target)", "saved": n})
        page.evaluate("([key, draft]) => localStorage.setItem(key, draft)", [f"oddly.v1.draft.{n}", draft])
    button(page, "Drafts").click()
    expect(page.locator(".card:visible code")).to_have_text(["target = 9"])
    page.get_by_text("2 earlier").click()
    expect(page.locator(".card:visible code")).to_have_text(["target = 9", "target = 8", "target = 7"])
    expect(page.get_by_role("dialog")).to_contain_text("Safari may clear")


def test_the_browser_is_asked_once_to_keep_drafts(visit):
    page = visit("")
    page.evaluate("() => { window.asked = 0; navigator.storage.persist = async () => ++window.asked }")
    page.keyboard.type("d20")
    assert page.evaluate("window.asked") == 1


def test_a_link_is_copied_without_clipboard_items(visit):
    page = visit("d4")
    page.evaluate("delete window.ClipboardItem")
    expect(editor(visit(address=copied_link(page)))).to_have_text("d4")
