"""These are the steps that the tests of the page share."""

from served import eventually


def editor(page):
    return page.get_by_role("textbox", name="Program")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def write(page, program):
    editor(page).focus()
    page.keyboard.press("ControlOrMeta+a")
    paste(page, program)


def row(page, *cells):
    return page.get_by_role("row", name=" ".join(cells), exact=True)


def append(page, text):
    editor(page).press("ControlOrMeta+End")
    page.keyboard.type(text)


def paste(page, text):
    script = """(element, text) => {
        const event = new Event("paste", {bubbles: true, cancelable: true});
        element.dispatchEvent(Object.assign(event, {clipboardData: {getData: () => text}}));
    }"""
    editor(page).evaluate(script, text)


def copied_link(page):
    """The link is copied, and is then pasted where it can be read."""
    button(page, "Copy link").click()
    button(page, "Copied").wait_for()
    button(page, "Reference").click()
    page.keyboard.press("ControlOrMeta+v")
    link = eventually(page.get_by_label("Search the reference").input_value)
    button(page, "Close").click()
    return link
