"""The guide is what the page knows before any program: the names, colours, keywords and examples."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import PurePath

from oddly.anydice import lexer as anydice
from oddly.api.notation import notation
from oddly.api.session import Session
from oddly.lower.library import library_index, method_names
from oddly.lower.names import Entry, parameters_in
from oddly.syntax.colours import PIECES
from oddly.syntax.files import ANYDICE
from oddly.syntax.habits import MODULES
from oddly.syntax.lexer import KEYWORDS
from oddly.web.parts import Json
from oddly.web.problems import for_the_page


def guide() -> Json:
    names = described(Session().names())
    for name in names:
        file = library_index().get(name["name"])
        name["group"] = PurePath(str(file.name)).stem if file else "built in"
    names += [{**name, "group": "AnyDice"} for name in described(Session(language=ANYDICE).names())]
    words = {
        "oddly": {"keywords": sorted(KEYWORDS), "colours": PIECES.pattern},
        "anydice": {"keywords": anydice.KEYWORDS, "colours": anydice.PIECES.pattern},
    }
    forms = described({entry.signature: entry for entry in notation()})
    methods = sorted(name for name in method_names() if name.partition("_")[0] not in ("", *MODULES))
    return {"names": names, **words, "methods": methods, "notation": forms, "examples": examples()}


def described(names: Mapping[str, Entry]) -> list[Json]:
    return [
        {"name": name, "signature": x.signature, "parameters": parameters_in(x.signature), "doc": for_the_page(x.doc)}
        for name, x in names.items()
    ]


def examples() -> list[Json]:
    """The examples come in the order of their files' names. Their first two comments are a title and a summary."""
    listed = []
    for file in sorted((files("oddly.web") / "examples").iterdir(), key=lambda file: file.name):
        program = file.read_text("utf-8")
        title, summary, *_ = (line[2:] for line in program.splitlines() if line.startswith("# "))
        listed.append({"title": title, "summary": summary, "program": program})
    return listed
