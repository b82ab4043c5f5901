"""The journal keeps every line that `oddly test --update` has replaced.

No rule can tell an old output from a person's line that looks like one. So nothing is taken out of a document until it
is on the disk here, and nothing is ever taken out of the journal.
"""

import os
from collections.abc import Sequence
from datetime import datetime
from functools import partial

from oddly.base import OddlyError
from oddly.base.folders import history_folder


def journal_path() -> str:
    return os.path.join(history_folder(), "replaced.txt")


def keep_replaced(document: str, stretches: Sequence[tuple[int, list[str]]]) -> None:
    """These stretches of a document are added to the journal. Each is its first line's number, from 0, and text."""
    lines = [f"{number}: {line}" for first, text in stretches for number, line in enumerate(text, first + 1)]
    if not lines:
        return
    heading = f"# {datetime.now():%Y-%m-%d %H:%M:%S} {os.path.abspath(document)}"
    try:
        os.makedirs(history_folder(), mode=0o700, exist_ok=True)
        with open(journal_path(), "ab", opener=partial(os.open, mode=0o600)) as journal:
            journal.write("\n".join([heading, *lines, "", ""]).encode(errors="backslashreplace"))
            journal.flush()
            os.fsync(journal.fileno())
    except OSError as error:
        message = f"Cannot keep the old lines in {journal_path()} ({error.strerror}), so the file was left as it was."
        raise OddlyError(message, "Set XDG_STATE_HOME to a folder that you can write to.") from None
