"""A person's file is written in such a way that what it holds is never at risk."""

import os
import tempfile
from pathlib import Path

from oddly.base.errors import OddlyError


def save_bytes(path: str | os.PathLike[str], data: bytes) -> None:
    """A file that exists is written in place, so that it keeps its links, owner and permissions."""
    try:
        if os.path.isfile(path):
            _replace(Path(path), data)
        else:
            Path(path).write_bytes(data)
    except OSError as error:
        raise OddlyError(f"Cannot write {os.fspath(path)}: {error.strerror}.") from None


def _replace(path: Path, data: bytes) -> None:
    """Until the new bytes are on the disk, a spare file holds the old ones. A failed write puts those back."""
    if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):  # the mode binds the superuser too
        raise OddlyError(f"{path} is read-only, so it was left alone.")
    old, folder = path.read_bytes(), path.parent if os.access(path.parent, os.W_OK) else None
    handle, spare = tempfile.mkstemp(dir=folder, prefix=".oddly-")
    os.close(handle)
    try:
        _overwrite(spare, old)
        _overwrite(path, data)
    except BaseException:
        try:
            if path.read_bytes() != old:
                _overwrite(path, old)
        except OSError as error:
            raise OddlyError(f"Cannot write {path}: {error.strerror}.", f"What it held is in {spare}.") from None
        os.remove(spare)
        raise
    os.remove(spare)


def _overwrite(path: str | Path, data: bytes) -> None:
    """The file is cut to length only after it is written, so that on a full disk it keeps the room that it had."""
    with open(path, "r+b") as file:
        file.write(data)
        file.truncate()
        os.fsync(file.fileno())
