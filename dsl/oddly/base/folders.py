"""Where the grammar and the library are kept, and where a person's own files go."""

import os
import sys


def data_folder(name: str) -> str:
    """The folder `grammar` or `stdlib`: inside the package when installed, beside `dsl/` in a checkout."""
    package = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
    installed = os.path.join(package, name)
    return installed if os.path.isdir(installed) else os.path.normpath(os.path.join(package, "..", "..", name))


def cache_folder() -> str:
    return _user_folder("XDG_CACHE_HOME", "~/.cache")


def history_folder() -> str:
    return _user_folder("XDG_STATE_HOME", "~/.local/state")


def _user_folder(variable: str, usual: str) -> str:
    root = os.environ.get(variable) or (os.environ.get("LOCALAPPDATA") if sys.platform == "win32" else None)
    return os.path.join(root or os.path.expanduser(usual), "oddly")
