"""This writes the library reference from the texts of the help: python docs/library.py > docs/library.md"""

import re

import oddly
from oddly.api.notation import notation
from oddly.lower.library import library_index


def write(heading, entries, language="oddly"):
    print(f"\n## {heading}")
    for entry in entries:
        doc = re.sub(r"(?ms)^(> .*?)(?=\n\n|\Z)", rf"```{language}\n\1\n```", entry.doc)
        print(f"\n### `{entry.signature.replace('   ', '`, `')}`\n\n{doc}")


if __name__ == "__main__":
    groups = {}
    for name, entry in oddly.Session().names().items():
        groups.setdefault(library_index()[name].name if entry.source else "Built in", []).append(entry)
    print("# The library\n\nThe built-in functions come first. Those under `stdlib/` are written in Oddly, and need no")
    print("`use`. `docs/library.py` makes this page from the texts that `:help` and the page's reference show.")
    for group, entries in groups.items():
        write(group, entries)
    write("Built into AnyDice's language", oddly.Session(language="anydice").names().values(), "anydice")
    write("Notation", notation())
