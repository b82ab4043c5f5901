"""This runs in Pyodide as the site is built. It turns wheels into packs, which are archives of compiled modules.

A browser would otherwise compile each module on every visit, which takes longer than all the rest of starting. The
same wheels give the same bytes, so a pack that a release leaves alone is not downloaded again.
"""

import gzip
import json
import marshal
import os
import re
import sys
import tarfile
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from compression import zstd

UNUSED = re.compile(r"(^|/)(tests?|benchmarks|include|f2py|web/static|oddly/shell)/|\.(pyi|pxd|pyx|a|h|c)$")
LATE = ["csv", "difflib", "oddly.display.html", "oddly.web.browser"]  # which an everyday question may come to need
HOME = Path("/packs")  # as in the worker, since Lark knows a grammar's cached tables by the grammar's path


def compiled(archive, optimize=0):
    """This yields the name and the bytes of each file that is needed, with bytecode in place of source."""
    with ZipFile(archive) as files:
        for name in sorted(name for name in files.namelist() if not (name.endswith("/") or UNUSED.search(name))):
            if name.endswith(".py"):
                code = compile(files.read(name), name, "exec", dont_inherit=True, optimize=optimize)
                yield f"{name}c", MAGIC_NUMBER + bytes(12) + marshal.dumps(code)
            else:
                yield name, files.read(name)


def standard_library():
    """The result is the part of Python's library that Oddly uses, and then a pack of the rest and the names in that.

    Oddly must have run by now. The first part is needed before Python can start, so it has a compression that the
    browser can undo.
    """
    for name in LATE:
        import_module(name)
    used, rest = {top_of(name) for name in sys.modules}, []
    with ZipFile(out := BytesIO(), "w") as archive:
        for name, data in compiled(next(x for x in sys.path if x.endswith(".zip")), optimize=2):
            archive.writestr(ZipInfo(name), data) if top_of(name) in used else rest.append((name, data))
    return gzip.compress(out.getvalue(), mtime=0), pack(rest), json.dumps(sorted({top_of(name) for name, _ in rest}))


def top_of(name):
    return re.split("[./]", name)[0]


def pack(files):
    with tarfile.open(fileobj=(out := BytesIO()), mode="w", format=tarfile.GNU_FORMAT) as archive:
        for name, data in files:
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, BytesIO(data))
    return zstd.compress(out.getvalue(), 19)


def library(*wheels):
    return pack(file for wheel in wheels for file in compiled(wheel))


def oddly(*wheels):
    """The result is Oddly's pack, and in JSON what the page shows until that arrives: the guide and a first answer."""
    for name, data in (file for wheel in wheels for file in compiled(wheel)):
        (HOME / name).parent.mkdir(parents=True, exist_ok=True)
        (HOME / name).write_bytes(data)
    sys.path.append(str(HOME))
    os.environ["XDG_CACHE_HOME"] = str(HOME / "cache")
    from oddly import Limits
    from oddly.web.answers import answer

    guide, notes = answer({"ask": "guide"}, Limits(), print), []
    first = answer({"ask": "results", "program": guide["examples"][0]["program"]}, Limits(), notes.append)
    in_anydice = answer({"ask": "results", "program": "output 1", "anydice": True}, Limits(), lambda _: None)
    assert not (first["error"] or in_anydice["error"])
    files = ((str(x.relative_to(HOME)), x.read_bytes()) for x in sorted(HOME.rglob("*")) if x.is_file())
    return pack(files), json.dumps({"guide": guide, "outline": notes[0]["outline"], "results": first})


def licences(*wheels):
    texts = []
    for wheel in wheels:
        with ZipFile(wheel) as files:
            names = [x for x in files.namelist() if re.search(r"\.dist-info/.*(LICEN[CS]E|COPYING)[^/]*$", x)]
            texts += [f"{name}\n\n{files.read(name).decode(errors='replace').strip()}\n" for name in names]
    return json.dumps(texts)
