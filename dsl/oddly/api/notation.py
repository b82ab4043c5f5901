"""The reference has entries for notation as well as for names. They are written in `notation.md`."""

import os
import re

from oddly.base.folders import data_folder
from oddly.lower.names import Entry


def notation() -> list[Entry]:
    """Each section of the file is an entry. Three spaces part the forms in its signature."""
    with open(os.path.join(data_folder("api"), "notation.md"), encoding="utf-8") as file:
        _, *sections = re.sub("```.*\n", "", file.read()).split("\n## ")
    parted = (section.split("\n", 1) for section in sections)
    return [Entry("notation", head.replace("`, `", "   ").strip("`"), doc.strip()) for head, doc in parted]
