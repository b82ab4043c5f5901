"""What `lint-imports` cannot see: the shape of the package, and what may be imported late."""

import ast
from pathlib import Path

import oddly

ROOT = Path(oddly.__file__).parent
TREES = {
    ".".join(path.relative_to(ROOT.parent).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in ROOT.rglob("*.py")
}
HEAVY = {"IPython", "flint", "markdown_it", "matplotlib", "numpy", "prompt_toolkit", "rich", "scipy", "sympy"}
HEAVY |= {"highspy", "starlette", "uvicorn"}
HEAVY |= {"argparse", "csv", "ctypes", "difflib", "importlib.metadata", "latex2mathml"}
HEAVY |= {"multiprocessing", "queue", "resource", "signal", "socket", "subprocess", "sysconfig"}
# Each of these is a measurable part of start-up, which most programs can do without.
SELDOM = ("oddly.api.anydice", "oddly.classroom.", "oddly.display.", "oddly.optimise.reductions.")
SELDOM += ("oddly.api.python", "oddly.python.")


def imported(nodes):
    for node in nodes:
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def is_heavy(name):
    """Whether importing it loads a heavy library."""
    names = [name]
    for name in names:
        parts = name.split(".")
        modules = [".".join(parts[:end]) for end in range(1, len(parts) + 1)]
        if not HEAVY.isdisjoint(modules):
            return True
        trees = [TREES[key] for module in modules for key in (module, f"{module}.__init__") if key in TREES]
        names += {other for tree in trees for other in imported(tree.body)}.difference(names)
    return False


def test_an_import_is_late_only_to_put_off_a_heavy_library():
    functions = [
        (module, node) for module, tree in TREES.items() for node in ast.walk(tree) if type(node) is ast.FunctionDef
    ]
    late = {(module, name) for module, function in functions for name in imported(ast.walk(function))}
    late -= {(module, name) for module, name in late if name.startswith(SELDOM)}
    assert is_heavy("oddly.engine.bulk.levels") and not is_heavy("oddly.api.session")
    assert not [(module, name) for module, name in late if not is_heavy(name)]


def test_no_file_is_loose():
    assert {path.name for path in ROOT.glob("*.py")} == {"__init__.py", "__main__.py"}


def test_each_package_opens_with_an_example():
    packages = [module for module in TREES if module.endswith("__init__") and module != "oddly.__init__"]
    assert packages and not [module for module in packages if "\n\n    " not in ast.get_docstring(TREES[module])]
