"""The reference has entries for notation as well as for names. They are written in `notation.md`."""

from oddly.base.folders import help_sections
from oddly.lower.names import Entry


def notation() -> list[Entry]:
    """Each section of the file is an entry. Three spaces part the forms in its signature."""
    sections = help_sections("api", "notation.md").items()
    return [Entry("notation", heading.replace("`, `", "   ").strip("`"), doc) for heading, doc in sections]
