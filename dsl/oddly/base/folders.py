"""These functions say where the grammar and the library are kept, and where a person's own files go.

A person's files follow the XDG variables on every system, as the manual promises. `platformdirs` would not find a
history that is saved there on macOS or Windows.
"""

import os
import re
import sys


def data_folder(name: str) -> str:
    """The folders `grammar` and `stdlib` are inside the package when it is installed, and beside `dsl/` otherwise."""
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    installed = os.path.join(package, name)
    return installed if os.path.isdir(installed) else os.path.normpath(os.path.join(package, "..", "..", name))


def help_sections(folder: str, name: str) -> dict[str, str]:
    """Each `##` heading of one of Oddly's own Markdown files is mapped to its text, without the fences of examples."""
    with open(os.path.join(data_folder(folder), name), encoding="utf-8") as file:
        _, *sections = re.sub("```.*\n", "", file.read()).split("\n## ")
    return {heading: text.strip() for heading, text in (section.split("\n", 1) for section in sections)}


def cache_folder() -> str:
    return _user_folder("XDG_CACHE_HOME", "~/.cache")


def history_folder() -> str:
    return _user_folder("XDG_STATE_HOME", "~/.local/state")


def _user_folder(variable: str, usual: str) -> str:
    root = os.environ.get(variable) or (os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None)
    return os.path.join(root or os.path.expanduser(usual), "oddly")
