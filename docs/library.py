"""This writes the library reference from the `##` comments: python docs/library.py > docs/library.md"""

import itertools
import re

import oddly
from oddly.lower.library import library_index


def as_markdown(doc):
    return re.sub(r"(?ms)^(> .*?)(?=\n\n|\Z)", r"```oddly\n\1\n```", doc)


if __name__ == "__main__":
    names = oddly.Session().names()
    print("# The library\n\nThe functions under `stdlib/` are written in Oddly and need no `use`.")
    print("`docs/library.py` makes this page from their comments.")
    for file, group in itertools.groupby(library_index(), lambda name: library_index()[name].name):
        print(f"\n## {file}")
        for name in group:
            print(f"\n### `{names[name].signature}`\n\n{as_markdown(names[name].doc)}")
    print("\n## Built in\n\n| Function | Gives |\n|---|---|")
    built_in = {entry.signature: entry.doc.split("\n\n") for entry in names.values() if not entry.source}
    for signature, (summary, *_) in built_in.items():
        print(f"| `{signature}` | {summary} |")
    print("\n" + as_markdown("\n".join(example for _, *examples in built_in.values() for example in examples)))
