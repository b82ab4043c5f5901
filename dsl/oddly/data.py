"""Where the grammar and the library are kept."""

from pathlib import Path


def data_folder(name: str) -> Path:
    """The folder `grammar` or `stdlib`: inside the package when installed, beside `dsl/` in a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / name
    return installed if installed.is_dir() else package.parent.parent / name
