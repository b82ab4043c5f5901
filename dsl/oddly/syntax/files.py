"""Programs and documents are read from files in whatever encoding, and with whatever line ends, people save them."""

import codecs
import os
import re
from collections.abc import Mapping, Sequence
from contextvars import ContextVar

from oddly.base import OddlyError, Source, budget, did_you_mean, over_limit
from oddly.base.advice import GIVE_PATHS

LANGUAGES = ODDLY, ANYDICE = "oddly", "anydice"
FOLDERS: ContextVar[Sequence[str]] = ContextVar("folders", default=())  # those that the running program may read
# On the page, these texts stand in for files of the same names.
DROPPED: ContextVar[Mapping[str, str] | None] = ContextVar("dropped", default=None)
KINDS = {".odds": "a program", ".anydice": "a program", ".py": "a Python script", ".csv": "a CSV file"}
MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The pair is the text and its encoding. Any byte-order mark and the line ends stay, so it encodes to the same."""
    encoding = next((encoding for mark, encoding in MARKS if data.startswith(mark)), "utf-8")
    if encoding == "utf-8" and b"\0" in data[:2]:
        encoding = "utf-16-be" if data[0] == 0 else "utf-16-le"
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        message = f"{name} is not {encoding.upper()} text: line {line} has the byte 0x{data[error.start]:02X}."
        raise OddlyError(message, "It may be in an older encoding. Save it as UTF-8.") from None


def plain_lines(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: str | os.PathLike[str], most: int) -> bytes:
    """A file is read whole, unless it is longer than `most` characters could be in any encoding."""
    try:
        with open(path, "rb") as file:
            data = file.read(4 * most + 5)  # the widest encoding, after its mark
    except (OSError, ValueError) as error:
        raise OddlyError(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None
    if len(data) > 4 * most + 4:
        raise over_limit("source", f"{path} is longer than {most:,} bytes.")
    return data


def read_program(path: str | os.PathLike[str]) -> Source:
    data = read_bytes(path, int(budget().limits.source))
    return Source(plain_lines(decode(data, str(path))[0]), str(path), python=is_python_file(str(path)))


def read_table(name: str, user: Source) -> str:
    """The result is the text of the CSV file that the program `user` names."""
    if (dropped := DROPPED.get()) is None:
        return read_program(find_program(name, user, FOLDERS.get(), ".csv")).text
    if name not in dropped:
        raise OddlyError(f"The page has no file {name!r}.", did_you_mean(name, dropped) or "Drop it on the page.")
    return dropped[name]


def find_program(name: str, user: Source, folders: Sequence[str], ending: str = ".odds") -> str:
    """The result is the real path of the file that `user` names, beside it or in the `folders`, and never outside them.

    An error would quote the file, so it must have this `ending`, also once links have been followed.
    """
    if not folders:
        raise OddlyError("This session may not read files.", GIVE_PATHS)
    beside = [os.path.dirname(os.path.abspath(user.name))] if user.name else []
    named = [os.path.join(folder, name) for folder in (*beside, *folders) if "\0" not in name]
    # On Windows, even resolving a path on another machine's share sends that machine the user's credentials.
    drives = {_drive(folder) for folder in (*beside, *folders)}
    places = [os.path.realpath(place) for place in named if _drive(place) in drives]
    allowed = [place for place in places if place.startswith(tuple(os.path.join(folder, "") for folder in folders))]
    if not allowed:
        raise OddlyError(f"{name!r} is outside the folders that this program may read.", "Move the file beside it.")
    if not (programs := [place for place in allowed if place.lower().endswith(ending)]):
        raise OddlyError(f"{name!r} is not {KINDS[ending]}.", f"Only a file whose name ends in `{ending}` can be read.")
    for place in programs:
        if os.path.isfile(place):
            return place
    raise OddlyError(f"There is no file {name!r}.")


def _drive(path: str) -> str:
    return os.path.normcase(os.path.splitdrive(os.path.abspath(path))[0])


def is_anydice_file(name: str) -> bool:
    return name.lower().endswith(".anydice")


def is_python_file(name: str) -> bool:
    return name.lower().endswith(".py")


def is_file(argument: str) -> bool:
    """An argument of the command line names a file if it has a program's ending, or is a path that exists."""
    has_ending = argument.endswith((".odds", ".anydice", ".py"))
    return has_ending or (bool(re.search(r"[./]", argument)) and os.path.isfile(argument))
