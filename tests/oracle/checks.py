"""Running the IR's checker on every graph, as lowered and after each pass."""

from unittest import mock

from oddly.base import setting
from oddly.ir.checker import faults
from oddly.ir.printer import printed
from oddly.passes.pipeline import PASSES
from oddly.values.assumptions import FACTS


class NoFacts:
    def __iter__(self):
        raise AssertionError("a pass asked about a symbol, but its graph will serve every case")


def checked(name, run):
    def checked_pass(graph):
        if name == next(iter(PASSES)):
            assert not (found := faults(graph)), f"as lowered: {found}\n{printed(graph)}"
        with setting(FACTS, NoFacts()):
            changed = run(graph)
        if changed is not graph:
            assert not (found := faults(changed, graph)), f"after {name}: {found}\n{printed(changed)}"
        return changed

    return checked_pass


def checking_passes():
    return mock.patch.dict(PASSES, {name: checked(name, run) for name, run in PASSES.items()})
