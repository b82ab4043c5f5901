"""A person's file is written in such a way that what it holds is never at risk."""

import os
import tempfile

from oddly.base.errors import OddlyError


def save_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """A file that exists is written in place, so that it keeps its links, owner and permissions."""
    try:
        if os.path.isfile(path):
            _replace(os.fspath(path), data)
        else:
            with open(path, "wb") as file:
                file.write(data)
    except OSError as error:
        raise OddlyError(f"Cannot write {os.fspath(path)}: {error.strerror}.") from None


def _replace(path: str, data: bytes) -> None:
    """Until the new bytes are on the disk, a spare file holds the old ones. A failed write puts those back."""
    if not os.stat(path).st_mode & 0o222 or not os.access(path, os.W_OK):  # the mode binds the superuser too
        raise OddlyError(f"{path} is read-only, so it was left alone.")
    old, folder = _contents(path), os.path.dirname(path) or os.curdir
    handle, spare = tempfile.mkstemp(dir=folder if os.access(folder, os.W_OK) else None, prefix=".oddly-")
    os.close(handle)
    try:
        _overwrite(spare, old)
        _overwrite(path, data)
    except BaseException:
        try:
            if _contents(path) != old:
                _overwrite(path, old)
        except OSError as error:
            raise OddlyError(f"Cannot write {path}: {error.strerror}.", f"What it held is in {spare}.") from None
        os.remove(spare)
        raise
    os.remove(spare)


def _contents(path: str) -> bytes:
    with open(path, "rb") as file:  # importing pathlib for this would add 4 ms to every start
        return file.read()


def _overwrite(path: str, data: bytes) -> None:
    """The file is cut to length only after it is written, so that on a full disk it keeps the room that it had."""
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
